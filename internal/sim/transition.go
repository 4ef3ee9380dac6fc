package sim

// The values of Transition.Process that are no process.
const (
	// Machine loses power.
	Machine = -1
	// Observer is the oracle's own look at the store, which a fault can hit too.
	Observer = -2
)

// Transition is one thing that can happen next.
type Transition struct {
	Process int32
	// Arg picks the late step that lands, the path that lags or the changes lost.
	Arg   int32
	Fault Fault
	// False makes a failing step return false instead of an error.
	False bool
	// Interrupts marks a transition that is no process's own step.
	Interrupts bool
}

// Step returns the transition in which p just takes its next step.
func Step(p int) Transition { return Transition{Process: int32(p)} }

// IsFault reports whether something goes wrong in t.
func (t Transition) IsFault() bool { return t.Fault != None && t.Fault != Land }

// Can reports whether the fault is switched on and can still be paid for.
func (s *State) Can(f Fault) bool { return s.System.Faults.Has(f) && (f == Kill || s.Budget > 0) }

// Enabled reports whether p can take a step now.
func (s *State) Enabled(p int) bool {
	n := s.Node(p)
	return n != nil && n != halted && (n.Signal == "" || s.protocol().Ready(s, p, &n.Call))
}

// Transitions appends all that can happen next.
func (s *State) Transitions(transitions []Transition) []Transition {
	for p := range s.nodes {
		if s.Enabled(p) {
			transitions = s.TransitionsOf(p, transitions)
		}
	}
	return s.Interruptions(s.Landings(transitions))
}

// TransitionsOf appends the next step of the enabled process p, then each fault that
// can take its place.
func (s *State) TransitionsOf(p int, transitions []Transition) []Transition {
	transitions = append(transitions, Step(p))
	call := &s.Node(p).Call
	faults := s.protocol().Permits(p, call)
	if op := &call.Op; call.Signal == "" && s.Budget > 0 {
		for f := Error; f <= Late; f++ {
			if failures[f].CanHit(op) {
				faults |= f.Set()
			}
		}
		for i := range s.Tree.Lags(op) {
			transitions = append(transitions, Transition{Process: int32(p), Fault: Lag, Arg: int32(i)})
		}
	}
	for f := Kill; faults>>f != 0; f++ {
		if !faults.Has(f) || !s.Can(f) {
			continue
		}
		transitions = append(transitions, Transition{Process: int32(p), Fault: f})
		if Error <= f && f <= Late && call.Op.CanReturnFalse() {
			transitions = append(transitions, Transition{Process: int32(p), Fault: f, False: true})
		}
	}
	return transitions
}

// Landings appends a transition for each late step that has yet to take effect.
func (s *State) Landings(transitions []Transition) []Transition {
	for i, l := range s.late {
		transitions = append(transitions, Transition{Process: int32(l.process), Fault: Land, Arg: int32(i)})
	}
	return transitions
}

// Interruptions appends the faults that are no process's own step.
func (s *State) Interruptions(transitions []Transition) []Transition {
	transitions = s.World.Interruptions(s, transitions)
	if s.Can(Power) && s.journaled {
		for i := range s.powerLosses() {
			transitions = append(transitions, Transition{Process: Machine, Fault: Power, Arg: int32(i), Interrupts: true})
		}
	}
	return transitions
}

// powerLosses returns the sets of unsynced changes that can be lost. It keeps
// the list until the next transition, since each outcome's copy of s needs it again.
func (s *State) powerLosses() [][]int {
	if s.losses == nil {
		var every bool
		if w, ok := s.World.(Abstractor); ok {
			s.losses, every = w.PowerLosses(s)
		} else {
			s.losses, every = s.Tree.PowerLosses()
		}
		s.SampledPower = !every
	}
	return s.losses
}

// powerLoss returns the changes that t loses. A world may list the losses by what
// its oracle reads, so t may not fit if it comes from another run.
func (s *State) powerLoss(t Transition) []int {
	losses := s.powerLosses()
	if int(t.Arg) >= len(losses) {
		panic(HarnessError("the oracle read other files when a run was repeated, so it is not deterministic"))
	}
	return losses[t.Arg]
}
