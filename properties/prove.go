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
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
)

// customName is what reports call the code that a test supplies.
const customName = "custom"

func custom(newCommitter func() committer.Committer) jobcheck.Committer {
	return jobcheck.Committer{Name: customName, New: newCommitter}
}

// Explore searches every interleaving and fault of the setup, and judges the
// guarantees, or all if none is given. If ctx ends first, or the search comes to
// hold 4 GiB, what is not yet broken is Unknown. The error is for a bad argument.
func Explore(ctx context.Context, newCommitter func() committer.Committer, setup Setup, guarantees ...model.Guarantee) (*Report, error) {
	_, req, err := flatten([]Claim{Holds(guarantees...)}, setup)
	if err != nil {
		return nil, err
	}
	r, err := jobcheck.Run(ctx, custom(newCommitter), req)
	if err != nil {
		return nil, err
	}
	return &Report{r}, nil
}

// Prove searches as Explore does, and fails the test unless the search is
// exhaustive and establishes each claim. It gives up shortly before the test's deadline.
func Prove(t testing.TB, newCommitter func() committer.Committer, setup Setup, claims ...Claim) *Report {
	t.Helper()
	ctx, cancel := testContext(t)
	defer cancel()
	parts, req, err := flatten(claims, setup)
	var r *check.Report
	if err == nil {
		r, err = jobcheck.Run(ctx, custom(newCommitter), req)
	}
	if err != nil {
		t.Fatalf("bad setup: %s", escape.Message(err.Error()))
	}
	if r.SampledPower {
		t.Log(report.SampledPowerLimit)
	}
	requireProof(t, r, parts)
	return &Report{r}
}

// requireProof fails the test unless the report is exhaustive and establishes each claim.
func requireProof(t testing.TB, r *check.Report, claims []claim) {
	t.Helper()
	switch {
	case r.Refusal != "":
		t.Fatalf("the committer refuses this job: %s", escape.Message(r.Refusal))
	case r.Coverage != model.Exhaustive:
		t.Errorf("unknown, under %s, with coverage %s: %s", r.Bounds(), r.Coverage, escape.Message(fmt.Sprint(r.Incomplete)))
	case r.Verdict() == model.NotApplicable && claims[0].optional:
		t.Errorf("nothing was put to the test: %s", escape.Message(r.Results[0].Reason))
	}
	for _, c := range claims {
		if problem := c.against(r); problem != "" {
			t.Error(escape.Text(problem))
		}
	}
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
func (c claim) against(r *check.Report) string {
	result := r.Result(c.name)
	switch {
	case result.Verdict == model.NotApplicable && !c.optional:
		return fmt.Sprintf("%s was never put to the test: %s", c.name, result.Reason)
	case c.breaks:
		missing := slices.DeleteFunc(slices.Clone(c.phases), func(p model.Phase) bool { return slices.Contains(result.Phases, p) })
		if r.Incomplete == nil && (result.Verdict != model.Broken || len(missing) > 0) {
			return c.unbroken(missing) + ", under " + r.Bounds()
		}
		return ""
	case result.Verdict == model.Broken && result.Phases == nil:
		return failure(result.Counterexample, nil)
	}
	for _, phase := range result.Phases {
		if !slices.Contains(c.phases, phase) {
			return failure(result.In(context.Background(), phase))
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

// failure tells a counterexample, and how to keep it as a regression test.
func failure(c *check.Counterexample, err error) string {
	if err != nil {
		return "unknown: " + err.Error()
	}
	var b strings.Builder
	report.Counterexample(&b, c)
	if c.Subject.Kind == settings.Committer {
		fmt.Fprintf(&b, "\nTo replay it, save this as a file for properties.Replay or scenarios.Load:\n\n%s", report.Scenario(c))
	} else if len(c.Steps) > 0 {
		b.WriteString("\nTo replay it, add to the Crash:\n\nReplay: []string{\n")
		for _, step := range c.Steps {
			fmt.Fprintf(&b, "\t%q,\n", step)
		}
		b.WriteString("},")
	}
	return b.String()
}
