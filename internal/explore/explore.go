// Package explore chooses the simulator's moves: all of them (Search), by
// chance (Sampler), or one process after another (Finish). It shrinks the runs
// that break a check.
package explore

import (
	"cmp"
	"context"
	"errors"
	"math/bits"

	"github.com/commitcheck/commitcheck/internal/sim"
)

// Result is what an exploration found.
type Result struct {
	// Incomplete says why some states may have been missed. It is nil only
	// after a whole search of deterministic code.
	Incomplete error
	// States counts those stored by a search, or those judged by a sampler.
	States, Views int
	Tested        sim.PropertySet
	// Violations has, per check and phase, a run that ends by breaking the
	// check in that phase, or nil.
	Violations [32][maxPhases][]sim.Transition
	// SampledPower says that some power loss had too many outcomes to try all.
	SampledPower bool
}

const maxPhases = 8

// Phases returns the phases in which the check was broken.
func (r *Result) Phases(property int) (phases []int) {
	for phase, run := range r.Violations[property] {
		if run != nil {
			phases = append(phases, phase)
		}
	}
	return phases
}

// findings gathers judgements into a Result.
type findings struct {
	Result
	broken [maxPhases]sim.PropertySet
	views  hashSet
}

// newViolations returns the checks that j is the first to show broken in its phase.
func (f *findings) newViolations(j *sim.Evaluation) sim.PropertySet {
	return j.Broken &^ f.broken[j.Phase]
}

// record notes a judgement. moves is needed only if it brings news.
func (f *findings) record(j *sim.Evaluation, transitions []sim.Transition) {
	f.Tested |= j.Tested
	f.views.add(j.View, 0)
	f.Views = f.views.size
	for isNew := f.newViolations(j); isNew != 0; isNew &= isNew - 1 {
		f.Violations[bits.TrailingZeros32(uint32(isNew))][j.Phase] = append([]sim.Transition{}, transitions...)
	}
	f.broken[j.Phase] |= j.Broken
}

func (f *findings) allBroken() (properties sim.PropertySet) {
	for _, b := range f.broken {
		properties |= b
	}
	return properties
}

// worthEvaluating reports whether the last move can have changed any verdict.
func worthEvaluating(s *sim.State) bool {
	return s.Effect.Visible || s.Effect.Watched != 0 || s.System.Processes > sim.MaxSet || s.Ended()
}

// Play calls f with the first state of a run of real code.
func Play(ctx context.Context, sys *sim.System, sources bool, f func(*sim.State)) error {
	executor := sim.NewExecutor(ctx, sys)
	executor.Sources = sources
	err := executor.Guard(func() { f(sim.NewState(sys, executor)) })
	if closing := executor.Close(); err == nil {
		err = closing
	}
	return err
}

// Finish runs each process in turn for as long as it can go, without faults,
// and lands late steps last. move must apply the move; it returns false to stop.
func Finish(s *sim.State, take func(sim.Transition) bool) {
	n := s.System.Processes
	for p, idle := 0, 0; ; {
		var m sim.Transition
		if s.Enabled(p) {
			m = sim.Step(p)
		} else if idle < n {
			p, idle = (p+1)%n, idle+1
			continue
		} else if landings := s.Landings(nil); len(landings) > 0 {
			m = landings[0]
		} else {
			return
		}
		if idle = 0; !take(m) {
			return
		}
	}
}

// finish shrinks and confirms the violations, and closes the cache.
func (f *findings) finish(ctx context.Context, sys *sim.System, memo *sim.Memo, explain sim.PropertySet, harnessErr error) {
	memo.Sealed, memo.Witness = false, nil
	if harnessErr == nil {
		f.conclude(ctx, sys, memo, explain)
	}
	if harnessErr = cmp.Or(harnessErr, memo.Close()); harnessErr != nil {
		f.Incomplete = harnessErr
		f.conclude(ctx, sys, nil, explain)
	}
}

// conclude shrinks the first violation of each check in explain, and keeps
// only violations that real code reproduces from start to end.
func (f *findings) conclude(ctx context.Context, sys *sim.System, memo *sim.Memo, explain sim.PropertySet) {
	for property := range f.Violations {
		for i, phase := range f.Phases(property) {
			run := &f.Violations[property][phase]
			goal := Goal{1 << property, phase}
			if explain&goal.Property == 0 {
				break
			}
			if i == 0 && memo != nil {
				_ = sim.Catch(func() { *run = shrink(sys, memo, goal, *run) }) // else the run stays as it is
			}
			if memo != nil && i > 0 {
				continue // the audit vouches for these
			}
			if !confirm(ctx, sys, goal, *run) {
				*run = nil
				if f.Incomplete == nil {
					f.Incomplete = ErrUnconfirmed
				}
			}
		}
	}
}

// ErrUnconfirmed is the trouble of a counterexample that real code does not reproduce.
var ErrUnconfirmed error = sim.HarnessError("a counterexample did not happen again when it was replayed, so the code under test is not deterministic")

func confirm(ctx context.Context, sys *sim.System, goal Goal, run []sim.Transition) (ok bool) {
	_ = Play(ctx, sys, false, func(s *sim.State) { _, ok = goal.follow(s, run, false) })
	return ok
}

// Shrink returns a run that meets the goal, from which no step can be dropped.
func Shrink(ctx context.Context, sys *sim.System, goal Goal, run []sim.Transition) ([]sim.Transition, error) {
	memo := sim.NewMemo(ctx, sys)
	err := sim.Catch(func() { run = shrink(sys, memo, goal, run) })
	return run, errors.Join(err, memo.Close())
}
