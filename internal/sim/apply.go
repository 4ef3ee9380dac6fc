package sim

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Apply takes a transition that s has listed.
func (s *State) Apply(t Transition) {
	s.Effect = Effect{Reads: s.Effect.Reads[:0]}
	s.Result = store.Result{}
	s.Aside = ""
	var lost []int
	if t.Fault == Power {
		lost = s.powerLoss(t) // the list depends on the budget before this fault
	}
	if t.IsFault() && t.Fault != Kill {
		s.Budget--
	}
	switch p := int(t.Process); {
	case t.Fault == Power:
		s.losePower(lost)
		s.World.OnFault(s, t)
	case t.Fault == Land:
		s.land(int(t.Arg))
	case t.Interrupts:
		s.World.OnFault(s, t)
	case t.Fault == Kill || t.Fault >= FirstCustom:
		s.World.OnFault(s, t)
		if s.System.stops(t.Fault) {
			s.Stop(p)
			s.Lost |= Only(p)
		}
	default:
		s.step(p, t)
	}
	s.losses = nil
	if t.IsFault() {
		s.updateJournal()
	}
}

// losePower undoes some unsynced changes, and ends every process.
func (s *State) losePower(lost []int) {
	s.Tree = s.Tree.Lose(lost)
	s.Tree.DropJournal()
	s.journaled = false
	s.Result.Changed = len(lost) > 0
	s.StopAll()
}

// step answers the next call of p, and any automatic signals that follow.
func (s *State) step(p int, t Transition) {
	n := s.Node(p)
	if n.Signal != "" {
		s.Result = s.World.Answer(s, p, &n.Call)
	} else {
		s.Result = s.perform(p, &n.Op, t)
	}
	answer := &s.Result
	for !n.Last {
		n = s.Runner.next(p, n, answer)
		s.nodes[p] = n
		if n.Signal == "" || !s.protocol().Automatic(p, &n.Call) {
			return
		}
		reply := s.World.Answer(s, p, &n.Call)
		if !n.Last {
			answer = new(reply) // a copy, so that the last reply costs no allocation
		}
	}
	s.Aside = n.Aside
	s.Stop(p)
}

// perform takes the store step of p, under the transition's fault if it has one.
func (s *State) perform(p int, op *store.Op, t Transition) store.Result {
	if t.Fault == None {
		return s.World.Apply(s, p, p, op)
	}
	s.World.OnFault(s, t)
	if t.Fault == Lag {
		stale := *op
		stale.Lag = s.Tree.Lags(op)[t.Arg]
		return s.World.Apply(s, p, p, &stale)
	}
	answer, late := s.Tree.Fail(p, op, failures[t.Fault], t.False, s.applierFor(p))
	if late != nil {
		s.delay(lateStep{process: p, site: s.Node(p).Site, op: *late})
	}
	return answer
}

// delay adds a late step, after those of its own and of earlier processes.
func (s *State) delay(step lateStep) {
	i := 0
	for i < len(s.late) && s.late[i].process <= step.process {
		i++
	}
	s.late = slices.Insert(slices.Clone(s.late), i, step)
}

// land lets late step i take effect.
func (s *State) land(i int) {
	step := s.late[i]
	s.late = slices.Delete(slices.Clone(s.late), i, i+1)
	s.Result = s.Tree.Land(&step.op, s.applierFor(step.process))
}

func (s *State) applierFor(p int) store.Applier {
	return func(owner int, op *store.Op) store.Result { return s.World.Apply(s, p, owner, op) }
}
