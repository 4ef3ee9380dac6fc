package job

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/readset"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

var _ sim.Abstractor = (*world)(nil)

func (w *world) Observes(path string) bool { return w.observed(path) }

// powerIsFinal reports whether no process can run after a power loss.
func (w *world) powerIsFinal(s *sim.State) bool { return s.Budget == 1 || !w.Faults.Has(FaultRestart) }

func (w *world) Abstract(s *sim.State, a *store.Abstraction) (notStarted sim.ProcessSet, followed []string) {
	a.Journal = w.powerIsFinal(s)
	for job := range w.Setup.Jobs {
		driver := w.currentDriver(job)
		nextDriver := driver + w.perRun()
		if w.phaseOf(job) == model.Setup && !s.Halted(driver) {
			notStarted |= processRange(driver, nextDriver)
		}
		if w.phaseOf(job) != model.Done && s.Can(FaultRestart) {
			notStarted |= processRange(nextDriver, nextDriver+s.Budget*w.perRun())
		}
	}
	// Keep in the state's hash the old files, and those that a committer's reader
	// uses, or tidy would mistake them for orphans.
	tidyWithOwnReader := a.Orphans && w.ownReader != nil
	if w.tally.oldUnobserved > 0 || tidyWithOwnReader && !w.tracksCleanup && w.Setup.Dest != "new" {
		followed = oldFilesIn(&s.Tree, "/")
	}
	if tidyWithOwnReader {
		followed = append(followed, w.tally.read.used...)
	}
	return notStarted, followed
}

// PowerLosses leaves out changes to scratch that nothing reads, when no process
// can follow. It does not depend on which guarantees are wanted, so that a scenario
// replays under any.
func (w *world) PowerLosses(s *sim.State) (losses [][]int, every bool) {
	if !w.powerIsFinal(s) || w.reader == model.Glob {
		return s.Tree.PowerLosses()
	}
	losses, every, leftOut := w.observablePowerLosses(s)
	if leftOut && w.ownReader != nil && slices.ContainsFunc(losses, func(lost []int) bool { return w.readsScratchAfter(s, lost) }) {
		return s.Tree.PowerLosses()
	}
	if w.shape.overwrite && (len(losses) > 1 || w.view().class() != model.New) && oldFilesIn(&s.Tree, w.Scratch...) != nil {
		return s.Tree.PowerLosses() // the only copy of old data may be at stake
	}
	return losses, every
}

// observablePowerLosses loses only changes outside hidden scratch, and those that
// the invariants read. A loss can make them read more, so it repeats until no loss
// does. Any other loss then agrees with one of these on all that they read.
func (w *world) observablePowerLosses(s *sim.State) (losses [][]int, every, leftOut bool) {
	var reads readset.Set
	for {
		leftOut = false
		losses, every = s.Tree.PowerLossesAt(func(path string) bool {
			matters := !w.inScratch(path) || w.couldTake(path) || path == markerPath || reads.DependsOn(&s.Tree, path)
			leftOut = leftOut || !matters
			return matters
		})
		if w.invariants == nil || !leftOut {
			return losses, every, leftOut
		}
		known := reads.ID()
		for _, lost := range losses {
			tree := s.Tree.Lose(lost)
			w.invariants.run(&reads, &tree, w.machine.allJobs())
		}
		if reads.ID() == known {
			return losses, every, leftOut
		}
	}
}

// readsScratchAfter reports whether, after the loss, the committer's reader
// would look into scratch.
func (w *world) readsScratchAfter(s *sim.State, lost []int) bool {
	after := tally{read: w.tally.read}
	if len(lost) > 0 {
		tree := s.Tree.Lose(lost)
		w.runReader(&after, w.ownReader, &tree, "")
	}
	return after.read.entersScratch
}

func oldFilesIn(tree *store.Tree, roots ...string) (paths []string) {
	for _, root := range roots {
		tree.Walk(root, func(path, data string) {
			if data == oldContent(0) || data == oldContent(1) {
				paths = append(paths, path)
			}
		})
	}
	return paths
}

// StatesSuffice is false once final asks which job's step changed the view.
func (w *world) StatesSuffice() bool {
	return !w.machine.jobs[0].Saw(model.Succeeded) && !w.machine.jobs[1].Saw(model.Succeeded)
}

// Retire marks the attempt's files "may be visible". They were evaluated under the
// stricter mark, and nobody will ever show or hide them.
func (w *world) Retire(p int) {
	if !w.IsDriver(p) && !w.shape.sameBytes {
		w.machine.advance(w.attempt(w.roles[p]), model.Committing)
	}
}
