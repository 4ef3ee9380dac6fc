package job

import (
	"cmp"
	"math/bits"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

func (w *world) Evaluate(s *sim.State, wanted sim.PropertySet) sim.Evaluation {
	found := sim.Evaluation{Phase: int(w.machine.phase()), View: w.viewID()}
	if w.marked {
		found.Tested = markerWritten
	}
	var buffer [maxJobs]model.JobView
	facts := w.facts(s, buffer[:0])
	if facts.Ended && wanted&tidyProperty != 0 {
		facts.Orphans = len(w.orphans(&s.Tree)) > 0
	}
	for rest := wanted &^ markerWritten; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros32(uint32(rest))
		applies, holds := w.evaluate(i, &facts)
		if applies {
			found.Tested |= 1 << i
		}
		if applies && !holds {
			found.Broken |= 1 << i
		}
	}
	return found
}

// evaluate decides the property with index i.
func (w *world) evaluate(i int, facts *model.Observation) (applies, holds bool) {
	if i < len(guarantees) {
		return guarantees[i].Evaluate(facts)
	}
	rule := rules[i-len(guarantees)]
	return true, rule.Allows(facts) && w.machine.mismatches(rule, w.view()) == nil
}

// facts gathers what the model asks about a state, but for orphans, which cost a
// walk of the tree.
func (w *world) facts(s *sim.State, buffer []model.JobView) model.Observation {
	facts := w.view().describe(w.machine.allJobs(), buffer)
	for job := range facts.Jobs {
		facts.Jobs[job].Changed = w.changed[job]
	}
	facts.PowerLost = w.powerOff
	// A run that a fault has cut short never gets to clean up.
	facts.Ended = w.machine.phase() == model.Done && s.Ended() && !w.lagged && !w.powerOff
	if w.cleanup {
		facts.Cleaned = w.cleanedClass()
	}
	for i, replaced := range w.shape.replaced {
		lost := w.guardsOld && w.observation.stored[i] == 0
		facts.KeptLost = facts.KeptLost || lost && !replaced
		facts.ReplacedLost = facts.ReplacedLost || lost && replaced
	}
	return facts
}

// cleanedClass says what deleting scratch would leave.
func (w *world) cleanedClass() model.Class {
	o := w.observation
	if o.tree == w.oldTree {
		return model.Old
	}
	allUsed := o.useless == 0
	if w.reader != nil {
		allUsed = o.useless == o.read.useful && !o.read.usesScratch
	}
	if allUsed && cmp.Or(o.cleaned, o.seen).isNew() {
		return model.New
	}
	return model.Partial
}

// orphans lists the files and uploads that are of no use to anyone.
func (w *world) orphans(tree *store.Tree) (paths []string) {
	tree.Walk("/", func(path, data string) {
		f, listed := w.identify(path, data)
		used := listed && f.kind == outputFile
		if w.reader != nil {
			used = w.observation.read.used[path]
		}
		if !used && needsUse(path, f, listed) {
			paths = append(paths, path)
		}
	})
	for _, path := range tree.Uploads() {
		paths = append(paths, path+" (pending upload)")
	}
	return paths
}
