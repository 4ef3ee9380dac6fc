// Package trace replays one run of any System on real code, and puts it in words.
package trace

import (
	"cmp"
	"context"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// Trace is a run, step by step.
type Trace struct {
	Steps []Step
	// Tested has the properties that applied to any state, and Broken those that any broke.
	Tested, Broken sim.PropertySet
	// Last is the evaluation of the last state.
	Last sim.Evaluation
	// Explanations says what is wrong, for each property that the last state breaks.
	Explanations map[sim.PropertySet]string
}

// Step is one transition and what came of it.
type Step struct {
	Transition sim.Transition
	// Who and What make a scenario's line.
	Who, What string
	// Fault names the transition's fault, or is "".
	Fault string
	// Op is the store step that the transition takes or fails, if any.
	Op *store.Op
	// Outcome is the answer in a few words, and "" for plain success.
	Outcome string
	// Source is the line of code that asked for Op, if that was wanted.
	Source string
	// Changed says that the store changed.
	Changed bool
	// Evaluation is that of the state after the transition.
	Evaluation sim.Evaluation
}

// Script chooses a run's transitions: it calls take with each in turn.
type Script func(s *sim.State, take func(sim.Transition)) error

// Transitions is the Script of a run that is known to be possible.
func Transitions(transitions []sim.Transition) Script {
	return func(_ *sim.State, take func(sim.Transition)) error {
		for _, t := range transitions {
			take(t)
		}
		return nil
	}
}

// InTurn is the Script that runs each process for as long as it can go.
func InTurn(s *sim.State, take func(sim.Transition)) error {
	explore.Finish(s, func(t sim.Transition) bool {
		take(t)
		return true
	})
	return nil
}

// Replayer plays runs of one System.
type Replayer struct {
	System     *sim.System
	Properties sim.PropertySet
	// Sources fills in Step.Source.
	Sources bool
	// Watch, if set, sees the initial state with a nil step, then each later one.
	Watch func(*sim.State, *Step)
}

// Replay plays the script. On an error, the trace is what there is so far.
func (r Replayer) Replay(ctx context.Context, script Script) (*Trace, error) {
	trace := &Trace{Explanations: map[sim.PropertySet]string{}}
	var scriptErr error
	err := explore.Play(ctx, r.System, r.Sources, func(s *sim.State) {
		evaluate := func(step *Step) {
			trace.Last = s.World.Evaluate(s, r.Properties)
			trace.Tested |= trace.Last.Tested
			trace.Broken |= trace.Last.Broken
			if step != nil {
				step.Evaluation = trace.Last
				trace.Steps = append(trace.Steps, *step)
			}
			if r.Watch != nil {
				r.Watch(s, step)
			}
		}
		evaluate(nil)
		scriptErr = script(s, func(t sim.Transition) { evaluate(apply(s, t)) })
		for _, property := range trace.Last.Broken.All {
			trace.Explanations[property] = s.World.Explain(s, property)
		}
	})
	return trace, cmp.Or(err, scriptErr)
}

// apply takes the transition, and describes it.
func apply(s *sim.State, t sim.Transition) *Step {
	step := &Step{Transition: t, Fault: s.System.FaultName(t.Fault)}
	step.Who, step.What = s.Describe(t)
	var call sim.Call
	if !t.Interrupts && t.Fault != sim.Land {
		call = s.Node(int(t.Process)).Call
	}
	s.Apply(t)
	step.Changed = s.Result.Changed
	answered := t.Fault == sim.None || t.Fault == sim.Lag
	if call.Op.Path != "" {
		step.Op = &call.Op
		step.Source = call.Aside
		if answered {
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
