package sim_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// plainWorld only takes steps.
type plainWorld struct{ sim.World }

func (plainWorld) Apply(s *sim.State, _, owner int, op *store.Op) store.Result {
	return s.Tree.Apply(owner, op)
}
func (plainWorld) OnFault(*sim.State, sim.Transition)                               {}
func (plainWorld) Interruptions(_ *sim.State, ts []sim.Transition) []sim.Transition { return ts }
func (plainWorld) AppendKey(key []byte, _ sim.PropertySet) []byte                   { return key }

// keyAfter creates a file, fails the first write to it with the fault, ends the
// run with stop, and returns the key of the state that is left.
func keyAfter(t *testing.T, fault sim.Fault, stop func(*sim.State)) []byte {
	sys := &sim.System{
		Store: store.Local, Faults: fault.Set() | sim.Power.Set(), Budget: 2, Processes: 1, MaxSteps: 10,
		Name: func(int) string { return "writer" },
		Run: func(_ int, handle *sim.Handle) sim.Call {
			_ = afero.WriteFile(handle.FS(), "/f", []byte("data"), 0o666)
			return sim.Call{Signal: "done"}
		},
		Start: func(s *sim.State) sim.World {
			s.Spawn(0)
			return plainWorld{}
		},
	}
	memo := sim.NewMemo(t.Context(), sys)
	s := sim.NewState(sys, memo)
	s.Tree.EnableHash()
	s.Apply(sim.Step(0))
	s.Apply(sim.Transition{Fault: fault})
	if pending := s.Late() != 0; pending != (fault == sim.Late) {
		t.Fatalf("after %s, a late step is pending: %v", sys.FaultName(fault), pending)
	}
	stop(s)
	testenv.Must(t, memo.Close())
	if !s.Ended() || len(s.Landings(nil)) > 0 {
		t.Error("the run has not ended")
	}
	return s.Key(nil, s.Tree.Hash(), 0)
}

func TestACancelledLateWriteLeavesNothingBehind(t *testing.T) {
	for name, stop := range map[string]func(*sim.State){
		"StopAll":    (*sim.State).StopAll,
		"power loss": func(s *sim.State) { s.Apply(s.Interruptions(nil)[0]) },
	} {
		if diff := cmp.Diff(keyAfter(t, sim.Error, stop), keyAfter(t, sim.Late, stop)); diff != "" {
			t.Errorf("%s leaves another state than if the write had only failed:\n%s", name, diff)
		}
	}
}
