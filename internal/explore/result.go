package explore

import (
	"cmp"
	"context"

	"github.com/commitcheck/commitcheck/internal/sim"
)

// Result is what an exploration found.
type Result struct {
	// Incomplete says why some states may have been missed. It is nil only
	// after an exhaustive search of deterministic code.
	Incomplete error
	// States counts those that a search stored, or that a sampler passed through.
	// Views counts the distinct values of sim.Evaluation.View.
	States, Views int
	// Tested has the properties that applied to some state.
	Tested sim.PropertySet
	// Violations has, per property and phase, a counterexample: a run that ends
	// by breaking the property in that phase. It is nil where there is none.
	Violations [32][maxPhases][]sim.Transition
	// SampledPower says that some power loss had too many outcomes to try all.
	SampledPower bool
}

const maxPhases = 8

// Phases returns the phases in which the property was broken.
func (r *Result) Phases(property int) (phases []int) {
	for phase, run := range r.Violations[property] {
		if run != nil {
			phases = append(phases, phase)
		}
	}
	return phases
}

// ErrUnconfirmed says that real code did not reproduce a counterexample.
var ErrUnconfirmed error = sim.HarnessError("a counterexample did not happen again when it was replayed, so the code under test is not deterministic")

// findings gathers evaluations into a Result.
type findings struct {
	Result
	broken [maxPhases]sim.PropertySet
	views  hashSet
}

// newViolations returns the properties that e is the first to show broken in its phase.
func (f *findings) newViolations(e *sim.Evaluation) sim.PropertySet {
	return e.Broken &^ f.broken[e.Phase]
}

// record notes the evaluation of a state. The run to that state is needed only
// for a new violation.
func (f *findings) record(e *sim.Evaluation, run []sim.Transition) {
	f.Tested |= e.Tested
	f.views.add(e.View, 0)
	f.Views = f.views.size
	for property := range f.newViolations(e).All {
		f.Violations[property][e.Phase] = append([]sim.Transition{}, run...)
	}
	f.broken[e.Phase] |= e.Broken
}

func (f *findings) allBroken() (properties sim.PropertySet) {
	for _, b := range f.broken {
		properties |= b
	}
	return properties
}

// worthEvaluating reports whether the last transition can have changed any verdict.
func worthEvaluating(s *sim.State) bool {
	return s.Effect.Visible || s.Effect.Watched != 0 || s.System.Processes > sim.MaxSet || s.Ended()
}

// finish shrinks and confirms the violations of the properties in explain, and
// closes the memo.
func (f *findings) finish(ctx context.Context, sys *sim.System, memo *sim.Memo, explain sim.PropertySet, harnessErr error) {
	memo.Sealed = false
	memo.Witness = nil
	if harnessErr == nil {
		f.confirm(ctx, sys, memo, explain)
	}
	harnessErr = cmp.Or(harnessErr, memo.Close())
	if harnessErr != nil {
		f.Incomplete = harnessErr
		f.confirm(ctx, sys, nil, explain)
	}
}

// confirm drops the violations that real code does not reproduce. Given a memo
// that can be trusted, it shrinks and replays only the first of each property,
// since the audit vouches for the rest.
func (f *findings) confirm(ctx context.Context, sys *sim.System, memo *sim.Memo, explain sim.PropertySet) {
	for index, property := range explain.All {
		for _, phase := range f.Phases(index) {
			run := &f.Violations[index][phase]
			goal := Goal{property, phase}
			if memo != nil {
				_ = sim.Catch(func() { *run = shrink(sys, memo, goal, *run) }) // on an error the run stays as it is
			}
			if !goal.reproduces(ctx, sys, *run) {
				*run = nil
				f.Incomplete = cmp.Or(f.Incomplete, ErrUnconfirmed)
			}
			if memo != nil {
				break
			}
		}
	}
}
