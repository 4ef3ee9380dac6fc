package job

import (
	"math/bits"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

func (w *world) Evaluate(s *sim.State, wanted sim.PropertySet) sim.Evaluation {
	found := sim.Evaluation{Phase: int(w.machine.Phase()), View: w.viewID()}
	if w.marked {
		found.Tested = markerWritten
	}
	facts := w.facts(s)
	if facts.Ended && wanted&tidyProperty != 0 {
		facts.Orphans = len(w.orphans(&s.Tree)) > 0
	}
	for rest := wanted &^ markerWritten; rest != 0; rest &= rest - 1 {
		var holds bool
		i, applies := bits.TrailingZeros32(uint32(rest)), true
		if i < len(guarantees) {
			applies, holds = w.machine.Evaluate(guarantees[i], &facts)
		} else {
			holds = w.machine.Misfits(rules[i-len(guarantees)], facts.View, func(model.Attempt, model.Mark) {})
		}
		if applies {
			found.Tested |= 1 << i
			found.Broken |= sim.PropertySet(bit(!holds)) << i
		}
	}
	return found
}

func (w *world) facts(s *sim.State) model.Observation {
	observation := w.observation
	facts := model.Observation{
		View: w.view(), Restores: observation.tree == w.oldTree, Changed: w.changed, PowerLost: w.powerOff,
		// A run that a fault has cut short never gets to clean up.
		Ended: s.Ended() && w.machine.Phase() == model.Done && !w.lagged && !w.powerOff,
	}
	switch r := observation.read; {
	case w.reader != nil:
		if observation.useless == r.useful && !r.usesScratch {
			facts.Cleaned = observation.seen
		}
	case observation.useless > 0:
	case observation.cleaned != nil:
		facts.Cleaned = observation.cleaned
	default:
		facts.Cleaned = observation.seen
	}
	for i, replaced := range w.shape.Replaced {
		if w.guardsOld && observation.stored[i] == 0 {
			facts.OldLost, facts.SparedLost = true, facts.SparedLost || !replaced
		}
	}
	return facts
}

// orphans lists the files and uploads that are of no use to anyone.
func (w *world) orphans(tree *store.Tree) (paths []string) {
	tree.Walk("/", func(path, data string) {
		f, listed := w.identify(path, data)
		used := listed && f.Kind == model.Output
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
