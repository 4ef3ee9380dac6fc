package job

import (
	"cmp"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

func (w *world) Evaluate(s *sim.State, wanted sim.PropertySet) sim.Evaluation {
	found := sim.Evaluation{Phase: int(w.machine.phase()), View: w.viewID()}
	if w.last.wroteMarker {
		found.Tested = markerWritten
	}
	var buffer [maxJobs]model.JobView
	facts := w.facts(s, buffer[:0])
	if facts.Ended && wanted&tidyProperty != 0 {
		facts.Orphans = len(w.orphans(&s.Tree)) > 0
	}
	for i, property := range (wanted &^ markerWritten).All {
		applies, holds := w.evaluate(i, &facts)
		if applies {
			found.Tested |= property
		}
		if applies && !holds {
			found.Broken |= property
		}
	}
	return found
}

// evaluate decides the property with index i.
func (w *world) evaluate(i int, facts *model.Observation) (applies, holds bool) {
	switch {
	case i < len(guarantees):
		return guarantees[i].Evaluate(facts)
	case i < invariantIndex:
		rule := rules[i-len(guarantees)]
		return true, rule.Allows(facts) && w.machine.mismatches(rule, w.view()) == nil
	case w.invariants == nil:
		return false, false
	}
	return true, w.invariant.violation == ""
}

// facts gathers what the model asks about a state, but for orphans, which cost a
// walk of the tree.
func (w *world) facts(s *sim.State, buffer []model.JobView) model.Observation {
	facts := w.view().describe(w.machine.allJobs(), buffer)
	for job := range facts.Jobs {
		facts.Jobs[job].Changed = w.last.changedView[job]
	}
	facts.PowerLost = w.powerOff
	// A run that a fault has cut short never gets to clean up.
	facts.Ended = w.machine.phase() == model.Done && s.Ended() && !w.lagged && !w.powerOff
	if w.tracksCleanup {
		facts.Cleaned = w.cleanedClass()
	}
	for i, replaced := range w.shape.replaced {
		lost := w.tracksOldData && w.tally.oldCopies[i] == 0
		facts.KeptLost = facts.KeptLost || lost && !replaced
		facts.ReplacedLost = facts.ReplacedLost || lost && replaced
	}
	return facts
}

// cleanedClass says what deleting scratch would leave.
func (w *world) cleanedClass() model.Class {
	t := w.tally
	if t.cleanedID == w.initialTreeID {
		return model.Old
	}
	allUsed := t.unseen == 0
	if w.ownReader != nil {
		allUsed = t.unseen == t.read.usedUnseen && !t.read.needsScratch
	}
	if allUsed && cmp.Or(t.cleanedView, t.view).isNew() {
		return model.New
	}
	return model.Partial
}

const pendingUpload = " (pending upload)"

// orphans lists the files and uploads that are of no use to anyone.
func (w *world) orphans(tree *store.Tree) (paths []string) {
	usedByOwnReader := map[string]bool{}
	if w.ownReader != nil {
		for _, path := range w.tally.read.used {
			usedByOwnReader[path] = true
		}
	}
	tree.Walk("/", func(path, data string) {
		f := w.identify(path, data)
		used := usedByOwnReader[path] || w.ownReader == nil && f.kind == outputFile && isListed(path)
		if !used && needsUser(path, f) {
			paths = append(paths, path)
		}
	})
	for _, path := range tree.Uploads() {
		paths = append(paths, path+pendingUpload)
	}
	return paths
}
