package sim

import (
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Fault is what goes wrong in a move.
type Fault uint8

// The faults that every System can have.
const (
	None Fault = iota
	Kill
	Error
	LostAck
	Late
	Power
	// Lag is a stale listing. The store decides whether it can happen.
	Lag
	// Land is the delayed effect of an earlier Late.
	Land
	// FirstCustom is System.CustomFaults[0], and the others follow it.
	FirstCustom
)

var faultNames = [...]string{"", "kill", "error", "lost-ack", "late", "power", "lag", "land"}

// failures are the faults that make one store step fail. Package store defines them.
var failures = [...]store.Failure{Error: store.Error, LostAck: store.LostAck, Late: store.Late}

// CustomFault is a fault that a World carries out in OnFault.
type CustomFault struct {
	Name string
	// Stops says that the process that it hits ends. Otherwise that stays where it is.
	Stops bool
}

// FaultName returns the fault's name, which is "" for None.
func (sys *System) FaultName(f Fault) string {
	if f >= FirstCustom {
		return sys.CustomFaults[f-FirstCustom].Name
	}
	return faultNames[f]
}

// FaultsNamed returns the set of the System's faults that have these names.
func (sys *System) FaultsNamed(names []string) (faults Faults) {
	for f := range FirstCustom + Fault(len(sys.CustomFaults)) {
		if slices.Contains(names, sys.FaultName(f)) {
			faults |= f.Set()
		}
	}
	return faults
}

// stops reports whether the fault ends the process that it hits.
func (sys *System) stops(f Fault) bool {
	return f == Kill || f >= FirstCustom && sys.CustomFaults[f-FirstCustom].Stops
}

// Faults is a set of faults.
type Faults uint16

// Set returns the set of f alone.
func (f Fault) Set() Faults { return 1 << f }

// Has reports whether f is in the set.
func (fs Faults) Has(f Fault) bool { return fs&f.Set() != 0 }

// Those who move and are not processes.
const (
	Machine  = -1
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
	// Interrupts marks a move that is no process's own step.
	Interrupts bool
}

// Step returns the move in which p just takes its next step.
func Step(p int) Transition { return Transition{Process: int32(p)} }

// IsFault reports whether something goes wrong in m.
func (m Transition) IsFault() bool { return m.Fault != None && m.Fault != Land }

// Can reports whether the fault is switched on and can still be paid for.
func (s *State) Can(f Fault) bool { return s.System.Faults.Has(f) && (f == Kill || s.Budget > 0) }

// Enabled reports whether p can take a step now.
func (s *State) Enabled(p int) bool {
	n := s.Node(p)
	return n != nil && n != halted && (n.Signal == "" || s.protocol().Ready(s, p, &n.Call))
}

// Transitions appends all that can happen next.
func (s *State) Transitions(transitions []Transition) []Transition {
	for p := range s.at {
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
		if faults.Has(f) && s.Can(f) {
			transitions = append(transitions, Transition{Process: int32(p), Fault: f})
			if Error <= f && f <= Late && call.Op.CanReturnFalse() {
				transitions = append(transitions, Transition{Process: int32(p), Fault: f, False: true})
			}
		}
	}
	return transitions
}

// Landings appends a move for each late step that has yet to take effect.
func (s *State) Landings(transitions []Transition) []Transition {
	for i, l := range s.late {
		transitions = append(transitions, Transition{Process: int32(l.process), Fault: Land, Arg: int32(i)})
	}
	return transitions
}

// Interruptions appends the faults that are no process's own step.
func (s *State) Interruptions(transitions []Transition) []Transition {
	transitions = s.World.Interruptions(s, transitions)
	if s.Can(Power) && s.journal {
		for i := range s.powerLosses() {
			transitions = append(transitions, Transition{Process: Machine, Fault: Power, Arg: int32(i), Interrupts: true})
		}
	}
	return transitions
}

// powerLosses is kept until the next move, since each outcome's copy of the
// state needs the list again.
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

// Describe words a move that can happen in s, as a scenario's line does. No
// two moves of one state read the same, unless they do the same.
func (s *State) Describe(m Transition) (who, what string) {
	what = s.System.FaultName(m.Fault)
	switch m.Process {
	case Machine:
		unsynced := s.Tree.Unsynced()
		lost := []string{}
		for _, i := range s.powerLosses()[m.Arg] {
			lost = append(lost, unsynced[i])
		}
		if len(lost) == 0 {
			return "machine", "power fails"
		}
		return "machine", "power fails and loses " + strings.Join(lost, "; ")
	case Observer:
		return "reader", what + " over " + s.protocol().Detail(s, m)
	}
	who = s.System.Name(int(m.Process))
	if m.Interrupts {
		return who, what
	}
	if m.Fault == Land {
		return who, what + " " + s.late[m.Arg].op.String()
	}
	call := &s.Node(int(m.Process)).Call
	switch {
	case m.Fault == None:
		return who, call.String()
	case m.Fault >= FirstCustom && s.System.stops(m.Fault):
		return who, what
	case m.Fault == Kill || m.Fault >= FirstCustom:
		return who, what + " before " + call.String()
	case m.Fault == Lag:
		what += " over " + s.Tree.Lags(&call.Op)[m.Arg]
	case m.False:
		what += " (false)"
	}
	return who, what + " at " + call.String()
}
