package gofunc

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

const (
	// replayTries is how often saved steps are tried, since it takes two runs to
	// learn a random name that they contain.
	replayTries = 4
	// learningRuns random walks look for random names before a random search.
	learningRuns = 1000
)

// Check tries the setup's Replay, and unless that breaks a property, searches
// every interleaving and fault of the writers. The error is for a bad argument.
func Check(ctx context.Context, setup Setup, writers []func(afero.Fs) error, o check.Options) (*check.Report, error) {
	started := time.Now()
	p, err := newProgram(setup, writers)
	if err != nil {
		return nil, err
	}
	p.unreduced = o.NoReduction
	r, err := p.check(ctx, o)
	if err != nil {
		r = check.Failed(p.subject(), p.wanted().Names(p.system.Properties), err)
	}
	r.Elapsed = time.Since(started)
	return r, nil
}

// Simulate prepares the writers for a random search, which cannot start again
// when it learns of a random name. The error is a sim.HarnessError, or else is
// for a bad argument.
func Simulate(ctx context.Context, setup Setup, writers []func(afero.Fs) error) (simulation *check.Simulation, err error) {
	p, err := newProgram(setup, writers)
	if err != nil {
		return nil, err
	}
	err = p.names.untilSettled(func() error {
		// The search itself meets any harness error that these runs do.
		explore.Sample(ctx, p.systemWith(nil, nil), explore.Options{}, 0, learningRuns)
		simulation, err = p.simulation(ctx, p.searched)
		return err
	})
	return simulation, err
}

func (p *program) subject() check.Subject {
	return check.Subject{Kind: settings.Function, Name: p.Name, Setup: p.normal}
}

// simulation is void once the random names have been revised.
func (p *program) simulation(ctx context.Context, invariant *invariant) (*check.Simulation, error) {
	output, err := p.newOutput(ctx)
	if err != nil {
		return nil, err
	}
	s := &check.Simulation{Subject: p.subject(), System: p.systemWith(invariant, output), Wanted: p.wanted(), Sources: true}
	if output != nil {
		s.View = func(state *sim.State) model.Class { return state.World.(*world).view.Class() }
	}
	return s, nil
}

func (p *program) check(ctx context.Context, o check.Options) (*check.Report, error) {
	var notes []string
	if len(p.Replay) > 0 {
		r, err := p.replay(ctx)
		if r != nil || err != nil && !errors.Is(err, check.ErrStale) {
			return r, err
		}
		notes = append(notes, check.SearchedInstead(err))
	}
	if err := p.stallEachWriter(ctx); err != nil {
		return nil, err
	}
	var r *check.Report
	err := p.names.untilSettled(func() (err error) {
		r, err = p.search(ctx, o)
		return err
	})
	if err != nil {
		return nil, err
	}
	r.Notes = append(notes, r.Notes...)
	return r, nil
}

// replay returns what check.Simulation.Follow does.
func (p *program) replay(ctx context.Context) (r *check.Report, err error) {
	follow := func() error {
		simulation, err := p.simulation(ctx, p.newInvariant())
		if err != nil {
			return err
		}
		r, err = simulation.Follow(ctx, p.Replay)
		if r != nil {
			p.illustrate(r, simulation)
		}
		return err
	}
	for range replayTries {
		err = p.names.untilSettled(follow)
		if !errors.Is(err, check.ErrStale) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// search deepens iteratively: it allows one more fault each time, so that a
// counterexample has the fewest.
func (p *program) search(ctx context.Context, o check.Options) (*check.Report, error) {
	revision := p.names.revision()
	simulation, err := p.simulation(ctx, p.searched)
	if err != nil {
		return nil, err
	}
	// One writer has no interleavings to leave out.
	o.NoReduction = o.NoReduction || len(p.writers) == 1
	system := *simulation.System
	round := *simulation
	round.System = &system
	round.Wanted = simulation.Applicable()
	var found explore.Result
	for budget := 0; ; budget++ {
		system.Budget = budget
		earlier := found.Violations
		found = *round.Explore(ctx, o, 0)
		for i, property := range simulation.Applicable().All {
			if round.Wanted&property == 0 {
				found.Violations[i] = earlier[i]
			} else if found.Phases(i) != nil {
				round.Wanted &^= property
			}
		}
		if budget == p.usableBudget() || round.Wanted == 0 || found.Incomplete != nil || p.names.revision() != revision {
			break
		}
	}

	// Counterexamples are confirmed with no cached answer, so that the invariant,
	// too, has to be deterministic.
	ctx = context.WithoutCancel(ctx)
	simulation, err = p.simulation(ctx, p.newInvariant())
	if err != nil {
		return nil, err
	}
	r := check.NewReport(ctx, p.subject(), simulation.Findings(&found, 0))
	r.Assumptions = p.assumptions(found.SampledPower)
	if round.Wanted == 0 && system.Budget < p.usableBudget() {
		r.Notes = append(r.Notes, fmt.Sprintf("Nothing was left to break, so the search covers only runs with up to %s other than kill.", english.Plural(system.Budget, "fault", "")))
	}
	if r.Verdict() == model.NotApplicable && !p.everyWriterSucceeds(found.Tested) {
		played, _ := trace.Replayer{System: simulation.System, Sources: true}.Replay(ctx, trace.InTurn)
		r.Notes = append(r.Notes, "A run without faults goes:\n"+played.Text(0))
	}
	p.illustrate(r, simulation)
	return r, nil
}

// usableBudget is 0 if the setup has no fault that could spend the budget.
func (p *program) usableBudget() int {
	if p.system.Faults&^sim.Kill.Set() == 0 && p.system.Store != store.S3Eventual {
		return 0
	}
	return p.system.Budget
}

func (p *program) assumptions(sampledPower bool) (list []string) {
	if p.Recover == nil || p.Output != "" {
		list = append(list, "a reader, or a crash, can come after any step")
	}
	if p.losesPower() {
		list = append(list, check.PowerAssumption(sampledPower))
	}
	return list
}

// stallEachWriter stops each writer at each step, and runs the others to their
// end. That shows at once a writer that spins on another's lock, which a search
// would follow for minutes before it came to the cap on steps.
func (p *program) stallEachWriter(ctx context.Context) error {
	if len(p.writers) == 1 {
		return nil
	}
	for stalled := range p.writers {
		unfinished := true
		for steps := 1; unfinished && ctx.Err() == nil; steps++ {
			err := explore.Play(ctx, p.systemWith(nil, nil), false, func(s *sim.State) { unfinished = p.stall(s, stalled, steps) })
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// stall reports whether the stalled writer has more steps to take.
func (p *program) stall(s *sim.State, stalled, steps int) bool {
	for range steps {
		if s.Enabled(stalled) {
			s.Apply(sim.Step(stalled))
		}
	}
	for other := range p.writers {
		if other != stalled {
			runToEnd(s, other)
		}
	}
	return s.Enabled(stalled)
}
