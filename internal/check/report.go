// Package check turns what any strategy has found about any subject into one
// Report. It is the only place where a verdict is decided.
//
// A strategy hands [Findings] to [NewReport], and needs no determinism for that.
// [Simulation] does so for the subjects that run in the simulator.
package check

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// Subject says what was checked, and within which bounds.
type Subject struct {
	Kind settings.Kind
	// Name is what reports and baselines call it; Why says how it was chosen, if that needs saying.
	Name, Why string
	// Class and Conf are what a scenario needs to build a committer again.
	Class string
	Conf  map[string]string
	// Setup is normal.
	Setup settings.Setup
}

// Bounds returns the setup as its user would type it.
func (s Subject) Bounds() string { return s.Kind.Describe(s.Setup) }

// Report is all that is known of one subject.
type Report struct {
	Subject
	// Refusal is why the subject does not run under this setup, if it does not.
	Refusal  string
	Coverage model.Coverage
	// Incomplete is why finding no violation shows nothing, if that is so.
	Incomplete error
	// SampledPower is the one bound that the setup does not state: some state had too
	// many unsynced changes for every subset of them to be lost.
	SampledPower bool
	// Runs is 0 unless the strategy counts runs.
	States, Views, Runs int
	Results             []Result

	// The rest is optional, and for the subject to fill in.

	Elapsed time.Duration
	// Rule is the strictest that fits all views of an exhaustive search of a committer.
	Rule model.Rule
	// Assumptions are clauses on which the verdicts rest; Notes are whole sentences.
	Assumptions, Notes []string
	Details            Details
	// Timeline draws a counterexample for the HTML page, and Overview what else that shows.
	Timeline func(context.Context, *Counterexample) (*page.Run, error)
	Overview func(context.Context) ([]page.Section, error)
	// Operations counts the store operations in each phase of a run without faults.
	Operations func(context.Context) ([model.Done]int, error)
}

// Details are what only one kind of subject has to report.
type Details interface {
	// WriteText writes paragraphs that go before the table of verdicts.
	WriteText(io.Writer)
	// Fields are added to the JSON object, in place of any of the same name.
	Fields() map[string]any
}

// Result is the verdict on one property.
type Result struct {
	// Meaning is what the property promises, or "" for a rule.
	Name, Meaning string
	Verdict       model.Verdict
	// Reason explains a verdict that is neither broken nor proved.
	Reason string
	// Tested says that some state put the property to the test.
	Tested bool
	// Phases are those with a state that breaks it, if the subject has phases.
	Phases []model.Phase
	// Counterexample ends in the first of them. It is nil unless the verdict is broken.
	Counterexample *Counterexample

	property sim.PropertySet
	explain  Explainer
}

// Counterexample is a run that breaks a property.
type Counterexample struct {
	// Subject is the report's, unless the run is that of a smaller job.
	Subject  Subject
	Property string
	// About is one sentence, and Story the run for people.
	About, Story string
	// Steps are the run as a scenario's lines.
	Steps []string
	// Phase, View and Files are those of the last state, where the subject has such.
	Phase string
	View  model.Class
	Files *faultfs.FS
}

// In returns a counterexample that ends in the given one of the result's phases.
func (r *Result) In(ctx context.Context, phase model.Phase) (*Counterexample, error) {
	if phase == r.Phases[0] {
		return r.Counterexample, nil
	}
	return r.explain(ctx, r.property, int(phase))
}

// PhaseNames returns the names of the result's phases.
func (r *Result) PhaseNames() []string {
	names := make([]string, len(r.Phases))
	for i, phase := range r.Phases {
		names[i] = phase.String()
	}
	return names
}

// Result returns that of the named property, or nil.
func (r *Report) Result(name string) *Result {
	if i := slices.IndexFunc(r.Results, func(result Result) bool { return result.Name == name }); i >= 0 {
		return &r.Results[i]
	}
	return nil
}

// Any reports whether some result has the verdict.
func (r *Report) Any(verdict model.Verdict) bool {
	return slices.ContainsFunc(r.Results, func(result Result) bool { return result.Verdict == verdict })
}

// Verdict sums up the results: the worst that any has, or else not applicable.
func (r *Report) Verdict() model.Verdict {
	for _, verdict := range []model.Verdict{model.Broken, model.Unknown, model.Holds} {
		if r.Any(verdict) {
			return verdict
		}
	}
	return model.NotApplicable
}

// PowerAssumption says which losses of power were tried, given whether some
// state had too many unsynced changes to lose every subset.
func PowerAssumption(sampled bool) string {
	if sampled {
		return "power loss drops any subset of a few unsynced changes; of many, any suffix and at most one earlier change"
	}
	return "power loss drops any subset of the unsynced changes"
}
