package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// Findings are what a strategy has seen of a subject's properties.
type Findings struct {
	// Properties gives the sets below their meaning. Those in Wanted get a Result.
	Properties []sim.Property
	Wanted     sim.PropertySet
	// Coverage is what the strategy has if it finishes. Incomplete says why it
	// did not, or why else it may have missed a violation.
	Coverage            model.Coverage
	Incomplete          error
	SampledPower        bool
	States, Views, Runs int
	// Tested has the properties that spoke of some state. Broken has those that
	// some state broke, by phase; a subject without phases has one entry.
	Tested sim.PropertySet
	Broken []sim.PropertySet
	// Explain is asked for one counterexample of each broken property, and later for more.
	Explain Explainer
}

// Explainer returns a run that breaks one property in a phase. The report fills
// in Subject, Property and About if they are left zero.
type Explainer func(ctx context.Context, property sim.PropertySet, phase int) (*Counterexample, error)

// NewReport decides the verdicts.
func NewReport(ctx context.Context, subject Subject, f Findings) *Report {
	r := &Report{
		Subject: subject, Coverage: f.Coverage, Incomplete: f.Incomplete,
		SampledPower: f.SampledPower, States: f.States, Views: f.Views, Runs: f.Runs,
	}
	if r.Coverage == model.Sampled {
		r.Incomplete = cmp.Or(r.Incomplete, explore.ErrRandom)
	}
	// Violations come first, since one that cannot be confirmed puts the other verdicts in doubt.
	for i, property := range f.Wanted.All {
		result := Result{Name: f.Properties[i].Name, Meaning: Meaning(f.Properties[i]), property: property, explain: f.explainer(subject, f.Properties[i].Name)}
		if f.Properties[i].Inapplicable == "" && f.unmet(sim.Premise) == nil {
			if err := result.confirm(ctx, f.Broken); err != nil {
				r.Incomplete = err
			}
		}
		r.Results = append(r.Results, result)
	}
	if r.Incomplete != nil && r.Coverage == model.Exhaustive {
		r.Coverage = model.Sampled
	}
	for n := range r.Results {
		r.decide(&r.Results[n], &f)
	}
	return r
}

// confirm gives the result its counterexample and phases, if it is broken in any.
func (r *Result) confirm(ctx context.Context, byPhase []sim.PropertySet) (err error) {
	for phase, broken := range byPhase {
		if broken&r.property == 0 {
			continue
		}
		if r.Counterexample == nil {
			r.Counterexample, err = r.explain(ctx, r.property, phase)
			if err != nil {
				return err
			}
		}
		if len(byPhase) > 1 {
			r.Phases = append(r.Phases, model.Phase(phase))
		}
	}
	return nil
}

func (r *Report) decide(result *Result, f *Findings) {
	property := f.Properties[result.property.Index()]
	vacuous := f.vacuous()
	result.Tested = f.Tests(result.property)
	result.Verdict = model.NotApplicable
	switch {
	case property.Inapplicable != "":
		result.Reason = property.Inapplicable
	case result.Counterexample != nil:
		result.Verdict = model.Broken
		result.Tested = true
	case r.Random():
		result.Verdict = model.Unknown
		result.Reason = r.noViolation()
	case r.Incomplete != nil:
		result.Verdict = model.Unknown
		result.Reason = r.Incomplete.Error()
	case vacuous != nil:
		result.Reason = vacuous.IfUntested
	case !result.Tested:
		result.Reason = cmp.Or(property.IfUntested, "no state puts it to the test")
	default:
		result.Verdict = model.Holds
		result.Reason = r.noViolation()
	}
}

// noViolation words a clean result, unless that is a proof.
func (r *Report) noViolation() string {
	switch r.Coverage {
	case model.Exhaustive:
		return ""
	case model.Recorded:
		return "no violation in the " + Count(r.States, "state") + " of this run"
	}
	return "no violation in " + Count(r.Runs, "run")
}

// Meaning returns what the property promises, in a sentence.
func Meaning(p sim.Property) string { return cmp.Or(p.Meaning, model.Guarantee(p.Name).Meaning()) }

// Count words a number of things, as in "1 state" and "1,200 states".
func Count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// Tests reports whether some state has put the property to the test, and not vacuously.
func (f *Findings) Tests(property sim.PropertySet) bool {
	return f.Tested&property != 0 && f.Properties[property.Index()].Inapplicable == "" && f.vacuous() == nil
}

// vacuous returns a property that some state must meet and none has, or nil.
func (f *Findings) vacuous() *sim.Property {
	return cmp.Or(f.unmet(sim.Premise), f.unmet(sim.Sometimes))
}

// unmet returns the first property of that kind which no state has met, or nil.
func (f *Findings) unmet(when sim.When) *sim.Property {
	for i := range f.Properties {
		if f.Properties[i].When == when && f.Tested&(1<<i) == 0 {
			return &f.Properties[i]
		}
	}
	return nil
}

// explainer is Explain, with the fields that it may leave zero filled in.
func (f *Findings) explainer(subject Subject, name string) Explainer {
	explain := f.Explain
	return func(ctx context.Context, property sim.PropertySet, phase int) (*Counterexample, error) {
		c, err := explain(ctx, property, phase)
		if err != nil {
			return nil, err
		}
		c.complete(subject, name)
		return c, nil
	}
}

func (c *Counterexample) complete(subject Subject, property string) {
	if c.Subject.Kind == "" {
		c.Subject = subject
	}
	c.Property = property
	if c.About != "" {
		return
	}
	c.About = subject.Name + " breaks " + property
	if c.IsMisfit() {
		c.About = fmt.Sprintf("%s does not fit the rule %q", subject.Name, property)
	}
	if c.Phase != "" {
		c.About += " in phase " + c.Phase
	}
	c.About += "."
}

// IsMisfit reports whether the property is a visibility rule, and no guarantee.
func (c *Counterexample) IsMisfit() bool {
	return slices.Contains(settings.Names(model.Rules()), c.Property)
}

// Random reports whether the only reason for unknown verdicts is that the runs
// were chosen by chance.
func (r *Report) Random() bool { return errors.Is(r.Incomplete, explore.ErrRandom) }

// Refused returns the report on a subject that will not run under its setup.
// No run is within those bounds, so none is left out.
func Refused(subject Subject, properties []string, why string) *Report {
	return withoutRuns(&Report{Subject: subject, Coverage: model.Exhaustive, Refusal: why}, properties, model.NotApplicable, why)
}

// Failed returns the report on a subject that could not be started.
func Failed(subject Subject, properties []string, why error) *Report {
	return withoutRuns(&Report{Subject: subject, Coverage: model.Sampled, Incomplete: why}, properties, model.Unknown, why.Error())
}

func withoutRuns(r *Report, properties []string, verdict model.Verdict, reason string) *Report {
	for _, name := range properties {
		r.Results = append(r.Results, Result{Name: name, Meaning: model.Guarantee(name).Meaning(), Verdict: verdict, Reason: reason})
	}
	return r
}
