// Package trace plays one run of any System on real code, and puts it in words.
package trace

import (
	"context"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// Story is a run, step by step.
type Story struct {
	Steps []Step
	// Tested has the checks that spoke of any state, and Broken those that any broke.
	Tested, Broken sim.Checks
	// Last is the judgement of the last state.
	Last sim.Judgement
	// Explanations says what is wrong, for each check that the last state breaks.
	Explanations map[sim.Checks]string
}

// Step is one move and what came of it.
type Step struct {
	Move sim.Move
	// Who and What make a scenario's line.
	Who, What string
	// Op is the store step that the move makes or spoils, if any.
	Op *store.Op
	// Outcome is the answer in a few words, and "" for plain success.
	Outcome string
	// Source is the line of code that asked for Op, if that was wanted.
	Source string
	// Changed says that the store changed.
	Changed bool
	// Judgement is that of the state after the move.
	Judgement sim.Judgement
}

// Script chooses a run's moves: it calls move with each in turn.
type Script func(s *sim.State, move func(sim.Move)) error

// Moves is the Script of a run that is known to be possible.
func Moves(moves []sim.Move) Script {
	return func(_ *sim.State, move func(sim.Move)) error {
		for _, m := range moves {
			move(m)
		}
		return nil
	}
}

// InTurn is the Script that runs each process for as long as it can go.
func InTurn(s *sim.State, move func(sim.Move)) error {
	explore.Finish(s, func(m sim.Move) bool { move(m); return true })
	return nil
}

// Teller plays runs of one System.
type Teller struct {
	System *sim.System
	Checks sim.Checks
	// Sources fills in Step.Source.
	Sources bool
	// Watch, if set, sees the first state with a nil step, then each later one.
	Watch func(*sim.State, *Step)
}

// Tell plays the script. On an error, the story is what there is so far.
func (t Teller) Tell(ctx context.Context, script Script) (*Story, error) {
	story := &Story{Explanations: map[sim.Checks]string{}}
	var scriptErr error
	err := explore.Play(ctx, t.System, t.Sources, func(s *sim.State) {
		judge := func(step *Step) {
			story.Last = s.World.Judge(s, t.Checks)
			story.Tested, story.Broken = story.Tested|story.Last.Tested, story.Broken|story.Last.Broken
			if step != nil {
				step.Judgement = story.Last
				story.Steps = append(story.Steps, *step)
			}
			if t.Watch != nil {
				t.Watch(s, step)
			}
		}
		judge(nil)
		scriptErr = script(s, func(m sim.Move) { judge(take(s, m)) })
		for broken := story.Last.Broken; broken != 0; broken &= broken - 1 {
			story.Explanations[broken&-broken] = s.World.Explain(s, broken&-broken)
		}
	})
	if err == nil {
		err = scriptErr
	}
	return story, err
}

func take(s *sim.State, m sim.Move) *Step {
	step := &Step{Move: m}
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
		step.Outcome = s.World.Outcome(call.Signal, &s.Result)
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
