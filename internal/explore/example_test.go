package explore_test

import (
	"context"
	"fmt"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/trace"
)

// race is the world of the package comment's worked search. It has no state of
// its own, and one property: /out never has b's directory.
type race struct{}

const aWins sim.PropertySet = 1

func (race) Apply(s *sim.State, _, owner int, op *store.Op) store.Result {
	s.Effect.Visible = op.To == "/out"
	return s.Tree.Apply(owner, op)
}

func (race) Evaluate(s *sim.State, _ sim.PropertySet) sim.Evaluation {
	if _, found := s.Tree.Peek("/out/b"); found {
		return sim.Evaluation{Tested: aWins, Broken: aWins}
	}
	return sim.Evaluation{Tested: aWins}
}

func (race) Explain(*sim.State, sim.PropertySet) string                       { return "b won" }
func (race) CopyTo(sim.World) sim.World                                       { return race{} }
func (race) AppendKey(key []byte, _ sim.PropertySet) []byte                   { return key }
func (race) Answer(*sim.State, int, *sim.Call) store.Result                   { return store.Result{} }
func (race) Interruptions(_ *sim.State, ts []sim.Transition) []sim.Transition { return ts }
func (race) OnFault(*sim.State, sim.Transition)                               {}

// As a sim.Protocol, it ends a process within its last step.
func (race) Automatic(int, *sim.Call) bool            { return true }
func (race) Ready(*sim.State, int, *sim.Call) bool    { return true }
func (race) Permits(int, *sim.Call) sim.Faults        { return 0 }
func (race) Outcome(string, *store.Result) string     { return "" }
func (race) Detail(*sim.State, sim.Transition) string { return "" }

// As a sim.Reducible, it says that no process waits, and none is interrupted.
func (race) Blockers(*sim.State, int) (each, bypass sim.ProcessSet) { return 0, 0 }
func (race) Threatens(*sim.State, int) (threatened, doomed bool)    { return false, false }

func ExampleSearch() {
	names := []string{"a", "b"}
	sys := &sim.System{
		Store: store.Local, Processes: 2, MaxSteps: 10,
		Name: func(p int) string { return names[p] },
		Run: func(p int, handle *sim.Handle) sim.Call {
			fsys := handle.FS()
			dir := "/" + names[p]
			_ = fsys.Mkdir(dir, 0o777)
			_ = fsys.Mkdir(dir+dir, 0o777)
			_ = fsys.Rename(dir, "/out") // fails for the second to come
			return sim.Call{Signal: "done"}
		},
		Start: func(s *sim.State) sim.World {
			s.Spawn(0)
			s.Spawn(1)
			return race{}
		},
	}
	ctx := context.Background()
	full := explore.Search(ctx, sys, explore.Options{Properties: aWins, NoReduction: true})
	reduced := explore.Search(ctx, sys, explore.Options{Properties: aWins})
	fmt.Println("without reduction:", full.States, "states, incomplete:", full.Incomplete)
	fmt.Println("with reduction:", reduced.States, "states, incomplete:", reduced.Incomplete)

	counterexample, err := trace.Replayer{System: sys, Properties: aWins}.Replay(ctx, trace.Transitions(reduced.Violations[0][0]))
	if err != nil {
		fmt.Println(err)
	}
	fmt.Print(counterexample.Text(aWins))
	// Output:
	// without reduction: 15 states, incomplete: <nil>
	// with reduction: 5 states, incomplete: <nil>
	//    1   b  mkdir /b
	//    2   b  mkdir /b/b
	//    3   b  rename /b to /out
	// b won
}
