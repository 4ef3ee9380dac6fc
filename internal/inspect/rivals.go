package inspect

import (
	"cmp"
	"slices"
)

// weighRivals corrects the evidence of dead jobs that wrote to the same place.
// Judged alone, each would take the others' files for those of finished jobs.
func weighRivals(jobs []*evidence) {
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
	for _, rivals := range committing {
		contest(rivals)
	}
	for _, e := range jobs {
		for place := range e.places {
			e.superseded = e.superseded && !partial[e.dest.prefix+place]
		}
	}
}

// contest marks all the jobs of one place, except one that began after the others had ended.
func contest(rivals []*evidence) {
	slices.SortFunc(rivals, func(a, b *evidence) int { return cmp.Compare(b.lifetime().newest, a.lifetime().newest) })
	if len(rivals) == 1 || before(rivals[1].lifetime().newest, rivals[0].lifetime().oldest) {
		rivals = rivals[1:]
	}
	for _, e := range rivals {
		e.contested = true
	}
}
