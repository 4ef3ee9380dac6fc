package inspect

import (
	"cmp"
	"slices"
)

// markConflicts corrects the evidence of dead jobs that wrote to the same place.
// Taken alone, each would take the others' files for those of finished jobs.
func markConflicts(jobs []*evidence) {
	committing := map[string][]*evidence{} // by the place's full path
	partial := map[string]bool{}           // a job that has published only some of its files wrote here
	for _, e := range jobs {
		if !e.holdsOutput() || !e.touched && !e.mayBeReplacing() {
			continue
		}
		unfinished := e.touched && e.unpublished(e.output) > 0
		for place := range e.places {
			place = e.dest.prefix + place
			committing[place] = append(committing[place], e)
			partial[place] = partial[place] || unfinished
		}
	}
	for _, writers := range committing {
		markContested(writers)
	}
	for _, e := range jobs {
		for place := range e.places {
			e.superseded = e.superseded && !partial[e.dest.prefix+place]
		}
	}
}

// markContested marks all the jobs of one place, except one that began after the others had ended.
func markContested(writers []*evidence) {
	slices.SortFunc(writers, func(a, b *evidence) int { return cmp.Compare(b.lifetime().newest, a.lifetime().newest) })
	if len(writers) == 1 || before(writers[1].lifetime().newest, writers[0].lifetime().oldest) {
		writers = writers[1:]
	}
	for _, e := range writers {
		e.contested = true
	}
}
