package record

import (
	"context"
	"errors"
	"strings"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/publisher"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// exactlyOnce follows the properties of every publisher.
const exactlyOnce = publisher.Durable << 1

// Properties lists what a recording is checked for, and why some do not apply
// under these options.
func (o *Options) Properties() []sim.Property {
	list := append(publisher.Properties(o.Cleanup != "", o.Power), sim.Property{
		Name: string(model.ExactlyOnce), Meaning: "After a crash, running the job again leaves its output once.",
	})
	needs := func(property sim.PropertySet, given bool, flag string) {
		if !given {
			list[property.Index()].Inapplicable = "needs " + flag
		}
	}
	needs(publisher.Cleanable, o.Cleanup != "", "--cleanup")
	needs(publisher.Durable, o.Power, "--faults power")
	needs(exactlyOnce, o.Retry, "--retry")
	return list
}

// report hands what the states show to package check, which decides the verdicts.
func (a *analysis) report(ctx context.Context, states []state, details *Details) (*check.Report, error) {
	properties := a.Properties()
	findings := check.Findings{
		Properties: properties, Wanted: 1<<len(properties) - 1, Coverage: model.Recorded,
		States: details.States, Broken: []sim.PropertySet{0}, SampledPower: a.Power && !a.bounds.Every,
	}
	if len(a.limitations) > 0 {
		findings.Incomplete = errors.New(strings.Join(a.limitations, "; "))
	}
	if len(states) < len(a.states) || a.bounds.Stopped != "" {
		findings.Coverage = model.Sampled
	}
	firstToBreak := map[string]state{}
	for _, s := range states {
		tested, broken := s.evaluate()
		for i := range (broken &^ findings.Broken[0]).All {
			firstToBreak[properties[i].Name] = s
		}
		findings.Tested |= tested
		findings.Broken[0] |= broken
	}
	findings.Explain = func(_ context.Context, property sim.PropertySet, _ int) (*check.Counterexample, error) {
		name := properties[property.Index()].Name
		return a.counterexample(firstToBreak[name], model.Guarantee(name)), nil
	}

	r := check.NewReport(ctx, a.Subject(), findings)
	r.Notes = a.notes
	r.Details = details
	if a.Power {
		r.Assumptions = []string{check.PowerAssumption(!a.bounds.Every)}
	}
	if details.Power != nil {
		details.Power.Durable = a.durable(r)
	}
	if a.Page {
		a.draw(r, firstToBreak, details.Ranges != nil)
	}
	return r, a.reader.failure()
}

// durable returns nil if the search for losses of power ended too early to tell.
func (a *analysis) durable(r *check.Report) *bool {
	if r.Result(string(model.Durable)).Verdict == model.Broken {
		return new(false)
	}
	if a.bounds.Stopped == "" {
		return new(true)
	}
	return nil
}
