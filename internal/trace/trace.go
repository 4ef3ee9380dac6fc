// Package trace plays one run of any System on real code, and puts it in words.
package trace

import (
	"context"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// Trace is a run, step by step.
type Trace struct {
	Steps []Step
	// Tested has the checks that spoke of any state, and Broken those that any broke.
	Tested, Broken sim.PropertySet
	// Last is the judgement of the last state.
	Last sim.Evaluation
	// Explanations says what is wrong, for each check that the last state breaks.
	Explanations map[sim.PropertySet]string
}

// Step is one move and what came of it.
type Step struct {
	Transition sim.Transition
	// Who and What make a scenario's line.
	Who, What string
	// Fault names the transition's fault, or is "".
	Fault string
	// Op is the store step that the move makes or spoils, if any.
	Op *store.Op
	// Outcome is the answer in a few words, and "" for plain success.
	Outcome string
	// Source is the line of code that asked for Op, if that was wanted.
	Source string
	// Changed says that the store changed.
	Changed bool
	// Evaluation is that of the state after the move.
	Evaluation sim.Evaluation
}

// Script chooses a run's moves: it calls move with each in turn.
type Script func(s *sim.State, take func(sim.Transition)) error

// Transitions is the Script of a run that is known to be possible.
func Transitions(transitions []sim.Transition) Script {
	return func(_ *sim.State, take func(sim.Transition)) error {
		for _, m := range transitions {
			take(m)
		}
		return nil
	}
}

// InTurn is the Script that runs each process for as long as it can go.
func InTurn(s *sim.State, take func(sim.Transition)) error {
	explore.Finish(s, func(m sim.Transition) bool { take(m); return true })
	return nil
}

// Replayer plays runs of one System.
type Replayer struct {
	System     *sim.System
	Properties sim.PropertySet
	// Sources fills in Step.Source.
	Sources bool
	// Watch, if set, sees the first state with a nil step, then each later one.
	Watch func(*sim.State, *Step)
}

// Replay plays the script. On an error, the story is what there is so far.
func (t Replayer) Replay(ctx context.Context, script Script) (*Trace, error) {
	trace := &Trace{Explanations: map[sim.PropertySet]string{}}
	var scriptErr error
	err := explore.Play(ctx, t.System, t.Sources, func(s *sim.State) {
		judge := func(step *Step) {
			trace.Last = s.World.Evaluate(s, t.Properties)
			trace.Tested, trace.Broken = trace.Tested|trace.Last.Tested, trace.Broken|trace.Last.Broken
			if step != nil {
				step.Evaluation = trace.Last
				trace.Steps = append(trace.Steps, *step)
			}
			if t.Watch != nil {
				t.Watch(s, step)
			}
		}
		judge(nil)
		scriptErr = script(s, func(m sim.Transition) { judge(take(s, m)) })
		for broken := trace.Last.Broken; broken != 0; broken &= broken - 1 {
			trace.Explanations[broken&-broken] = s.World.Explain(s, broken&-broken)
		}
	})
	if err == nil {
		err = scriptErr
	}
	return trace, err
}

func take(s *sim.State, m sim.Transition) *Step {
	step := &Step{Transition: m, Fault: s.System.FaultName(m.Fault)}
	step.Who, step.What = s.Describe(m)
	var call sim.Call
	if !m.Interrupts && m.Fault != sim.Land {
		call = s.Node(int(m.Process)).Call
	}
	s.Apply(m)
	step.Changed = s.Result.Changed
	answered := m.Fault == sim.None || m.Fault == sim.Lag
	if call.Op.Path != "" {
		if step.Op, step.Source = &call.Op, call.Aside; answered {
			step.Outcome = call.Op.Describe(&s.Result)
		}
	} else if answered && call.Signal != "" {
		step.Outcome = s.Outcome(call.Signal, &s.Result)
	}
	if s.Aside != "" {
		if step.Outcome != "" {
			step.Outcome += "; "
		}
		if step.Op != nil {
			step.Outcome += "gives up: "
		}
		step.Outcome += s.Aside
	}
	return step
}
