package properties

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

const maxMemory = 4 << 30

// Report is the result of a search.
type Report struct{ r *check.Report }

// Verdict returns the guarantee's verdict: Unknown if it was not judged.
func (r *Report) Verdict(g model.Guarantee) model.Verdict { return r.result(g).Verdict }

// Phases returns those in which some state breaks the guarantee.
func (r *Report) Phases(g model.Guarantee) []model.Phase { return r.result(g).Phases }

// Counterexample returns a shrunk run that breaks the guarantee, or nil.
func (r *Report) Counterexample(g model.Guarantee) *scenarios.Scenario { return r.result(g).Scenario }

// Views returns the number of distinct sets of files that the reader saw.
func (r *Report) Views() int { return r.r.Views }

// Rule returns the strictest rule that all views fit, or "".
func (r *Report) Rule() model.Rule { return r.r.Rule }

// String returns the report as the check command prints it.
func (r *Report) String() string {
	var b strings.Builder
	report.Check(&b, r.r)
	return b.String()
}

func (r *Report) result(g model.Guarantee) *check.Result {
	if result := r.r.Result(string(g)); result != nil {
		return result
	}
	return &check.Result{Verdict: model.Unknown}
}

func subject(newCommitter func() committer.Committer) check.Subject {
	return check.Subject{Name: "custom", New: newCommitter}
}

// Explore searches every ordering and fault of the setup, and judges the
// guarantees, or all if none is given. If ctx ends first, or the search comes to
// hold 4 GiB, what is not yet broken is Unknown. The error is for a bad argument.
func Explore(ctx context.Context, newCommitter func() committer.Committer, setup Setup, guarantees ...model.Guarantee) (*Report, error) {
	_, req, err := flatten([]Claim{Holds(guarantees...)}, setup)
	if err != nil {
		return nil, err
	}
	r, err := check.Run(ctx, subject(newCommitter), req)
	if err != nil {
		return nil, err
	}
	return &Report{r}, nil
}

// Prove searches as Explore does, and fails the test unless the search
// establishes each claim. It gives up shortly before the test's deadline.
func Prove(t testing.TB, newCommitter func() committer.Committer, setup Setup, claims ...Claim) *Report {
	t.Helper()
	ctx, cancel := testContext(t)
	defer cancel()
	parts, req, err := flatten(claims, setup)
	var r *check.Report
	if err == nil {
		r, err = check.Run(ctx, subject(newCommitter), req)
	}
	switch {
	case err != nil:
		t.Fatalf("bad setup: %s", escape.Message(err.Error()))
	case r.Refusal != "":
		t.Fatalf("the committer refuses this job: %s", escape.Message(r.Refusal))
	case r.Incomplete != nil:
		t.Errorf("unknown, under %s: %s", settings.Committer.Describe(r.Setup), escape.Message(r.Incomplete.Error()))
	case !r.Any(model.Holds) && !r.Any(model.Broken) && parts[0].optional:
		t.Errorf("nothing was put to the test: %s", escape.Message(r.Results[0].Reason))
	}
	for _, c := range parts {
		if problem := c.against(context.WithoutCancel(ctx), r); problem != "" {
			t.Error(escape.Text(problem))
		}
	}
	return &Report{r}
}

func testContext(t testing.TB) (context.Context, context.CancelFunc) {
	if test, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if deadline, ok := test.Deadline(); ok {
			return context.WithTimeoutCause(context.Background(), time.Until(deadline)*9/10, errors.New("the test's deadline was near"))
		}
	}
	return context.WithCancel(context.Background())
}

// against says how the report contradicts the claim, or returns "".
func (c claim) against(ctx context.Context, r *check.Report) string {
	result := r.Result(c.name)
	if result.Verdict == model.NotApplicable && !c.optional {
		return fmt.Sprintf("%s was never put to the test: %s", c.name, result.Reason)
	}
	if c.breaks {
		missing := slices.DeleteFunc(slices.Clone(c.phases), func(p model.Phase) bool { return slices.Contains(result.Phases, p) })
		if r.Incomplete == nil && (result.Verdict != model.Broken || len(missing) > 0) {
			return c.unbroken(missing) + ", under " + settings.Committer.Describe(r.Setup)
		}
		return ""
	}
	for _, phase := range result.Phases {
		if !slices.Contains(c.phases, phase) {
			return failure(result.In(ctx, r.Subject, phase))
		}
	}
	return ""
}

func (c claim) unbroken(phases []model.Phase) string {
	if len(phases) == 0 {
		return "no run breaks " + c.name
	}
	return fmt.Sprintf("no run breaks %s in %v", c.name, phases)
}

func failure(c check.Counterexample, err error) string {
	if err != nil {
		return "unknown: " + err.Error()
	}
	var b strings.Builder
	report.Counterexample(&b, c)
	return fmt.Sprintf("%s\nTo replay it, save this as a file for scenarios.Load:\n\n%s", b.String(), c.Scenario)
}
