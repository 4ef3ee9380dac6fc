package sim

import (
	"cmp"
	"strings"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Describe words a transition that can happen in s, as a scenario's line does. No
// two transitions of one state read the same, unless they do the same.
func (s *State) Describe(t Transition) (who, what string) {
	fault := s.System.FaultName(t.Fault)
	switch t.Process {
	case Machine:
		return "machine", s.describePowerLoss(s.powerLoss(t))
	case Observer:
		return cmp.Or(s.System.ObserverName, "observer"), fault + " over " + s.protocol().Detail(s, t)
	}
	who = s.System.Name(int(t.Process))
	if t.Interrupts {
		return who, fault
	}
	if t.Fault == Land {
		return who, fault + " " + s.late[t.Arg].op.String()
	}
	call := &s.Node(int(t.Process)).Call
	switch {
	case t.Fault == None:
		return who, call.String()
	case t.Fault >= FirstCustom && s.System.stops(t.Fault):
		return who, fault
	case t.Fault == Kill || t.Fault >= FirstCustom:
		return who, fault + " before " + call.String()
	case t.Fault == Lag:
		fault += " over " + s.Tree.Lags(&call.Op)[t.Arg]
	case t.False:
		fault += " (false)"
	}
	return who, fault + " at " + call.String()
}

func (s *State) describePowerLoss(lost []int) string {
	if len(lost) == 0 {
		return "power fails"
	}
	unsynced := s.Tree.Unsynced()
	var changes []string
	for _, i := range lost {
		changes = append(changes, unsynced[i])
	}
	return "power fails and loses " + strings.Join(changes, "; ")
}

// Outcome words the answer to a signal.
func (s *State) Outcome(signal string, answer *store.Result) string {
	return s.protocol().Outcome(signal, answer)
}
