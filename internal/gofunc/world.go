package gofunc

import (
	"fmt"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// The checks. The last two are never broken: that they were tested shows that
// the writers did something for the invariant to speak of.
const (
	invariantHolds sim.PropertySet = 1 << iota
	recoveryWorks
	storeChanged
	writerSucceeded // shifted left by the writer's number
)

// stage is how far the latest run of recovery has come.
type stage uint8

const (
	notStarted stage = iota
	running
	runningHit // by a fault, which excuses it if it fails
	recovered
	failed
)

// world is who has returned what.
type world struct {
	*program
	returned, succeeded uint8 // sets of writers
	recoveries          uint8 // runs started
	stage               stage
	recoveryCrashed     bool

	changed bool   // the last step changed the store
	failure string // recovery's error
}

func (p *program) start(s *sim.State) sim.World {
	s.Tree = p.firstTree.Snapshot()
	for writer := range p.writers {
		s.Spawn(writer)
	}
	return &world{program: p}
}

func (w *world) CopyTo(dst sim.World) sim.World {
	c, _ := dst.(*world)
	if c == nil {
		c = new(world)
	}
	*c = *w
	return c
}

func (w *world) AppendKey(key []byte, _ sim.PropertySet) []byte {
	stage := byte(w.stage)
	if w.recoveryCrashed {
		stage |= 0x80
	}
	return append(key, w.returned, w.succeeded, w.recoveries, stage)
}

func (w *world) Answer(s *sim.State, p int, c *sim.Call) store.Result {
	s.Effect.Visible = true
	switch ok := c.Signal == sigSuccess; {
	case p < len(w.writers):
		if w.returned |= 1 << p; ok {
			w.succeeded |= 1 << p
		}
		if int(w.returned) == 1<<len(w.writers)-1 {
			w.startRecovery(s)
		}
	case ok:
		w.stage = recovered
	case w.stage == runningHit:
		w.startRecovery(s)
	default:
		w.stage, w.failure = failed, c.Aside
	}
	return store.Result{}
}

func (w *world) startRecovery(s *sim.State) {
	if w.returned = 0; w.Recover != nil {
		s.Spawn(len(w.writers) + int(w.recoveries))
		w.recoveries, w.stage = w.recoveries+1, running
	}
}

func (w *world) Apply(s *sim.State, _, owner int, op *store.Op) store.Result {
	r := s.Tree.Apply(owner, op)
	w.changed = r.Changed
	s.Effect.Visible = s.Effect.Visible || r.Changed
	return r
}

// Interruptions has a crash only if recovery follows. Otherwise it would leave
// the state as it is, and that has been judged.
func (w *world) Interruptions(s *sim.State, transitions []sim.Transition) []sim.Transition {
	if w.Recover == nil || !s.Can(sim.Kill) || w.recoveryCrashed || w.stage >= recovered {
		return transitions
	}
	return append(transitions, sim.Transition{Process: int32(w.everyone()), Fault: sim.Kill, Interrupts: true})
}

func (w *world) OnFault(s *sim.State, m sim.Transition) {
	if !m.Interrupts {
		if w.stage == running {
			w.stage = runningHit
		}
		return
	}
	s.Effect.Visible = true
	w.recoveryCrashed = w.recoveryCrashed || m.Fault == sim.Kill && w.stage != notStarted
	// A late step outlives the program that asked for it, so this is not StopAll.
	for p := range w.Processes {
		s.Stop(p)
	}
	w.startRecovery(s)
}

func (w *world) Evaluate(s *sim.State, wanted sim.PropertySet) sim.Evaluation {
	found := sim.Evaluation{Tested: sim.PropertySet(w.succeeded) * writerSucceeded}
	if w.changed && w.stage == notStarted {
		found.Tested |= storeChanged
	}
	switch {
	case w.stage == failed:
		found.Broken = recoveryWorks & wanted
	case wanted&invariantHolds != 0 && (w.Recover == nil || w.stage == recovered):
		if w.oracle.invariant(&s.Tree, w.succeeded) != nil {
			found.Broken = invariantHolds
		}
	}
	return found
}

func (w *world) Explain(s *sim.State, property sim.PropertySet) string {
	if property == recoveryWorks {
		return fmt.Sprintf("%sRecovery fails, though no fault hit it: %s", listFiles(&s.Tree), w.failure)
	}
	return fmt.Sprintf("%sThe invariant says: %v", listFiles(&s.Tree), w.oracle.invariant(&s.Tree, w.succeeded))
}
