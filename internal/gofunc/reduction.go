package gofunc

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/readset"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// The search reduces on two facts. The reader of the Output depends on that
// directory alone. The invariant is deterministic, so it depends only on its read
// set, which the world reports as sim.Effect.Reads whenever it asks again.
var (
	_ sim.Reducible  = (*world)(nil)
	_ sim.Abstractor = (*world)(nil)
)

// affects reports whether the step, if it changes the store, can alter what has been read.
func (w *world) affects(s *sim.State, owner int, op *store.Op, reads *readset.Set) bool {
	name := op.Path
	if op.FollowsHandle() {
		name = s.Tree.Resolve(owner, op)
	}
	return w.unreduced || reads.DependsOn(&s.Tree, name) || reads.DependsOn(&s.Tree, op.To)
}

// Blockers says that recovery waits for all that runs now. A crash can start it
// sooner, which Threatens accounts for.
func (w *world) Blockers(s *sim.State, p int) (each, bypass sim.ProcessSet) {
	switch {
	case w.unstartedRecoveries()&sim.Only(p) == 0:
		return 0, 0
	case w.stage == notStarted:
		return w.runningWriters(s), 0
	case w.stage < recovered:
		return sim.Only(len(w.writers) + w.recoveries - 1), 0
	}
	return 0, 0
}

func (w *world) unstartedRecoveries() sim.ProcessSet {
	if w.Recover == nil {
		return 0
	}
	return sim.Only(int(w.crash().Process)) - sim.Only(len(w.writers)+w.recoveries)
}

// Threatens counts a panic of another writer as a crash, since recovery then
// meets what p has done so far. Any fault may bring one about.
func (w *world) Threatens(s *sim.State, p int) (threatened, doomed bool) {
	mayPanic := w.isWriter(p) && len(w.writers) > 1 && s.System.Budget > 0
	return w.canCrash(s) || w.Recover != nil && mayPanic, true
}

func (w *world) Observes(name string) bool { return w.output != nil && w.output.reads.Contains(name) }

func (w *world) Abstract(_ *sim.State, v *store.Abstraction) (notStarted sim.ProcessSet, followed []string) {
	v.Journal = w.Recover == nil
	return w.unstartedRecoveries(), nil
}

// PowerLosses leaves out the changes that no oracle can notice, if no recovery
// follows. What the invariant reads can depend on what is lost, so the set of
// paths that matter grows until no loss at those paths makes it read another.
func (w *world) PowerLosses(s *sim.State) (losses [][]int, every bool) {
	if w.Recover != nil || w.unreduced {
		return s.Tree.PowerLosses()
	}
	if w.answer == nil {
		return s.Tree.PowerLossesAt(w.Observes)
	}
	readSets := []*readset.Set{w.searched.ask(&s.Tree, w.succeeded, w.histories).reads}
	matters := func(name string) bool {
		return w.Observes(name) || slices.ContainsFunc(readSets, func(set *readset.Set) bool { return set.Contains(name) })
	}
	for {
		known := len(readSets)
		losses, every = s.Tree.PowerLossesAt(matters)
		for _, lost := range losses[1:] { // the first is empty
			tree := s.Tree.Lose(lost)
			if reads := w.searched.ask(&tree, w.succeeded, w.histories).reads; !slices.Contains(readSets, reads) {
				readSets = append(readSets, reads)
			}
		}
		if len(readSets) == known {
			return losses, every
		}
	}
}

// StatesSuffice turns sleep sets off. They are unsound where the oracle's reads
// depend on the order of transitions, as an invariant's do.
func (*world) StatesSuffice() bool { return false }

func (*world) Retire(int) {}
