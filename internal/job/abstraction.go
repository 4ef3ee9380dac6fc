package job

import (
	"maps"
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

var _ sim.Abstractor = (*world)(nil)

func (w *world) Observes(path string) bool { return w.observed(path) }

// powerIsFinal reports whether no process can run after a power loss.
func (w *world) powerIsFinal(s *sim.State) bool { return s.Budget == 1 || !w.Faults.Has(FaultRestart) }

func (w *world) Abstract(s *sim.State, v *store.Abstraction) (unborn sim.ProcessSet, followed []string) {
	v.Journal = w.powerIsFinal(s)
	for job := range w.Setup.Jobs {
		driver, phase := w.driver(job, w.jobs[job].run), w.machine.jobs[job].Phase
		next := driver + w.perRun()
		if phase == model.Setup && !s.Halted(driver) {
			unborn |= sim.Only(next) - sim.Only(driver)
		}
		if phase != model.Done && s.Can(FaultRestart) {
			unborn |= sim.Only(next+s.Budget*w.perRun()) - sim.Only(next)
		}
	}
	// Under the veil, old data that a committer's reader ignores would pass for litter.
	if w.observation.stowed > 0 || v.Orphans && w.reader != nil && !w.cleanup && w.Setup.Dest != "new" {
		followed = w.oldFilesIn(&s.Tree, "/")
	}
	if v.Orphans && w.reader != nil { // and so would what it uses
		followed = slices.AppendSeq(followed, maps.Keys(w.observation.read.used))
	}
	return unborn, followed
}

// PowerLosses leaves out changes to scratch when nothing can follow. It does not
// depend on which checks are wanted, so that a scenario replays under any.
func (w *world) PowerLosses(s *sim.State) (losses [][]int, every bool) {
	if !w.powerIsFinal(s) || w.glob {
		return s.Tree.PowerLosses()
	}
	spared := false
	losses, every = s.Tree.PowerLossesAt(func(path string) bool {
		matters := !w.inScratch(path) || store.Within(Dest, path) || isListed(path) || path == markerPath
		spared = spared || !matters
		return matters
	})
	if spared && w.reader != nil && slices.ContainsFunc(losses, func(lost []int) bool { return w.readsScratchAfter(s, lost) }) {
		return s.Tree.PowerLosses()
	}
	if w.shape.overwrite && (len(losses) > 1 || w.view().class() != model.New) && w.oldFilesIn(&s.Tree, w.Scratch...) != nil {
		return s.Tree.PowerLosses() // the only copy of old data may be at stake
	}
	return losses, every
}

// readsScratchAfter reports whether, after the loss, the committer's reader
// would look into scratch.
func (w *world) readsScratchAfter(s *sim.State, lost []int) bool {
	after := observation{read: w.observation.read}
	if len(lost) > 0 {
		tree := s.Tree.Lose(lost)
		w.readInto(&after, w.reader, &tree, "")
	}
	return after.read.entersScratch
}

func (j *Job) oldFilesIn(tree *store.Tree, roots ...string) (paths []string) {
	for _, root := range roots {
		tree.Walk(root, func(path, data string) {
			if data == oldContent(0) || data == oldContent(1) {
				paths = append(paths, path)
			}
		})
	}
	return paths
}

// StatesSuffice is false once Final asks which job's step changed the view.
func (w *world) StatesSuffice() bool {
	return !w.machine.jobs[0].Saw(model.Succeeded) && !w.machine.jobs[1].Saw(model.Succeeded)
}

// Retire marks the attempt's files "may be visible". They were judged under the
// stricter mark, and nobody will ever show or hide them.
func (w *world) Retire(p int) {
	if r := w.role(p); r.task >= 0 && !w.shape.sameBytes {
		w.machine.advance(w.attempt(r), model.Committing)
	}
}
