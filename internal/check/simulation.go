package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

// Simulation is a subject that runs in the simulator, and so must be deterministic.
type Simulation struct {
	Subject
	System *sim.System
	// Wanted are the System's properties that get a Result.
	Wanted sim.PropertySet
	// Sources makes stories name the line of code behind each step.
	Sources bool
	// View, if set, says what the reader sees in a state.
	View func(*sim.State) model.Class
}

// Options choose a strategy, and limit it.
type Options struct {
	// Random replaces the exhaustive search with Runs random walks, chosen by Seed.
	Random bool
	Runs   int
	Seed   uint64
	// Threads, MaxMemory, NoReduction and Progress are as in explore.Options.
	Threads     int
	MaxMemory   int64
	NoReduction bool
	Progress    func(states int)
}

// DefaultMaxMemory is Options.MaxMemory where users have no say.
const DefaultMaxMemory = 4 << 30

// Applicable returns the wanted properties that the setup can put to the test.
func (s *Simulation) Applicable() (set sim.PropertySet) {
	for i, property := range s.Wanted.All {
		if s.System.Properties[i].Inapplicable == "" {
			set |= property
		}
	}
	return set
}

// Explore runs the strategy. Side properties are evaluated besides the wanted
// ones, and their counterexamples are not shrunk.
func (s *Simulation) Explore(ctx context.Context, o Options, side sim.PropertySet) *explore.Result {
	search := explore.Options{
		Properties: s.Wanted &^ side, Side: side,
		Threads: o.Threads, MaxMemory: o.MaxMemory, NoReduction: o.NoReduction, Progress: o.Progress,
	}
	if o.Random {
		return explore.Sample(ctx, s.System, search, o.Seed, o.Runs)
	}
	return explore.Search(ctx, s.System, search)
}

// Findings puts the result of an exploration in the terms of NewReport. runs is
// the number of random walks, or 0 for an exhaustive search.
func (s *Simulation) Findings(found *explore.Result, runs int) Findings {
	f := Findings{
		Properties: s.System.Properties, Wanted: s.Wanted, Coverage: model.Exhaustive, Incomplete: found.Incomplete,
		States: found.States, Views: found.Views, Runs: runs, Tested: found.Tested, SampledPower: found.SampledPower,
		Broken: make([]sim.PropertySet, max(len(s.System.Phases), 1)),
	}
	if runs > 0 {
		f.Coverage = model.Sampled
	}
	for i, property := range s.Wanted.All {
		for _, phase := range found.Phases(i) {
			f.Broken[phase] |= property
		}
	}
	f.Explain = func(ctx context.Context, property sim.PropertySet, phase int) (*Counterexample, error) {
		i := property.Index()
		run := found.Violations[i][phase]
		if phase == found.Phases(i)[0] { // the exploration has shrunk this one
			return s.replay(ctx, property, run)
		}
		return s.Shrink(ctx, explore.Goal{Property: property, Phase: phase}, run)
	}
	return f
}

// Shrink makes a short counterexample of a run that meets the goal.
func (s *Simulation) Shrink(ctx context.Context, goal explore.Goal, run []sim.Transition) (*Counterexample, error) {
	run, err := explore.Shrink(ctx, s.System, goal, run)
	if err != nil {
		return nil, err
	}
	return s.replay(ctx, goal.Property, run)
}

// replay confirms on real code that the run ends by breaking the property.
func (s *Simulation) replay(ctx context.Context, property sim.PropertySet, run []sim.Transition) (*Counterexample, error) {
	c := new(Counterexample)
	seen := 0
	replayer := trace.Replayer{System: s.System, Properties: property, Sources: s.Sources, Watch: func(state *sim.State, _ *trace.Step) {
		seen++
		if seen <= len(run) {
			return
		}
		c.Files = sim.Files(&state.Tree)
		if s.View != nil {
			c.View = s.View(state)
		}
	}}
	played, err := replayer.Replay(ctx, trace.Transitions(run))
	if played.Last.Broken == 0 || len(played.Steps) != len(run) {
		return nil, cmp.Or(err, explore.ErrUnconfirmed)
	}
	c.Steps = played.Lines()
	c.Story = played.Text(property)
	if s.System.Phases != nil {
		c.Phase = s.System.Phases[played.Last.Phase]
	}
	c.complete(s.Subject, s.System.Properties[property.Index()].Name)
	return c, nil
}

// ErrStale is wrapped by the error of saved steps that can no longer happen.
var ErrStale = errors.New("the saved steps no longer fit the code")

// Follow tries saved steps before a search. It returns a report on that one run
// if the run breaks a wanted property, even if later steps cannot happen, and
// otherwise nil. The error wraps ErrStale, or is a sim.HarnessError.
func (s *Simulation) Follow(ctx context.Context, steps []string) (*Report, error) {
	var first sim.Evaluation
	replayer := trace.Replayer{System: s.System, Properties: s.Wanted, Watch: func(state *sim.State, step *trace.Step) {
		if step == nil {
			first = state.World.Evaluate(state, s.Wanted)
		}
	}}
	played, err := replayer.Replay(ctx, trace.Follow(steps))
	if stale, ok := errors.AsType[*trace.LineError](err); ok {
		err = fmt.Errorf("%w: %w", ErrStale, stale)
	}
	found := &explore.Result{States: len(played.Steps) + 1, Tested: played.Tested}
	run := []sim.Transition{}
	note := func(e sim.Evaluation) {
		for i := range e.Broken.All {
			if found.Phases(i) == nil {
				found.Violations[i][e.Phase] = slices.Clip(run)
			}
		}
	}
	note(first)
	for _, step := range played.Steps {
		run = append(run, step.Transition)
		note(step.Evaluation)
	}
	if r := NewReport(ctx, s.Subject, s.Findings(found, 1)); r.Any(model.Broken) {
		return r, nil
	}
	return nil, err
}

// SearchedInstead words why a search followed saved steps, given the error of Follow.
func SearchedInstead(stale error) string {
	if stale == nil {
		return "The saved steps break nothing, so every run was searched."
	}
	return fmt.Sprintf("Every run was searched, since %v", stale)
}
