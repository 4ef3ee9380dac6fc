package check

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// The findings come from no simulator, as those of a program that is not deterministic would.
func TestVerdictsFollowFromFindings(t *testing.T) {
	const safe, other, guard sim.PropertySet = 1, 2, 4
	breaks := func(f *Findings) { f.Broken[0] = safe }
	guardedBy := func(when sim.When) func(*Findings) {
		return func(f *Findings) { f.Properties = append(f.Properties, sim.Property{When: when, IfUntested: "idle"}) }
	}
	covers := func(c model.Coverage) func(*Findings) { return func(f *Findings) { f.Coverage = c } }
	stops := func(f *Findings) { f.Incomplete = errors.New("time") }
	unconfirmed := func(f *Findings) {
		f.Broken[0] = other
		f.Explain = func(context.Context, sim.PropertySet, int) (*Counterexample, error) { return nil, errors.New("flaky") }
	}
	for _, c := range []struct {
		want  string
		edits []func(*Findings)
	}{
		{"exhaustive holds ", nil},
		{"exhaustive broken ", []func(*Findings){breaks}},
		{"systematic holds no violation in 3 runs", []func(*Findings){covers(model.Systematic)}},
		{"recorded holds no violation in the 1,200 states of this run", []func(*Findings){covers(model.Recorded)}},
		{"sampled unknown no violation in 3 runs", []func(*Findings){covers(model.Sampled)}},
		{"sampled unknown time", []func(*Findings){stops}},
		{"sampled broken ", []func(*Findings){stops, breaks}},
		{"recorded unknown time", []func(*Findings){stops, covers(model.Recorded)}},
		{"sampled unknown flaky", []func(*Findings){unconfirmed}},
		{"exhaustive n/a never", []func(*Findings){func(f *Findings) { f.Tested = other }}},
		{"exhaustive n/a off", []func(*Findings){breaks, func(f *Findings) { f.Properties[0].Inapplicable = "off" }}},
		{"exhaustive n/a idle", []func(*Findings){guardedBy(sim.Sometimes)}},
		{"exhaustive holds ", []func(*Findings){guardedBy(sim.Sometimes), func(f *Findings) { f.Tested |= guard }}},
		{"exhaustive broken ", []func(*Findings){guardedBy(sim.Sometimes), breaks}},
		{"exhaustive n/a idle", []func(*Findings){guardedBy(sim.Premise), breaks}},
	} {
		f := Findings{
			Properties: []sim.Property{{Name: "safe", IfUntested: "never"}, {Name: "other"}}, Wanted: safe | other,
			Coverage: model.Exhaustive, States: 1200, Runs: 3, Tested: safe | other, Broken: make([]sim.PropertySet, 1),
			Explain: func(context.Context, sim.PropertySet, int) (*Counterexample, error) { return new(Counterexample), nil },
		}
		for _, edit := range c.edits {
			edit(&f)
		}
		r := NewReport(t.Context(), Subject{Kind: settings.Program, Name: "job"}, f)
		result := r.Result("safe")
		if got := fmt.Sprintf("%s %s %s", r.Coverage, result.Verdict, result.Reason); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		if example := result.Counterexample; (example != nil) != (result.Verdict == model.Broken) || example != nil && example.About != "job breaks safe." {
			t.Errorf("%s: counterexample %+v", c.want, example)
		}
	}
}
