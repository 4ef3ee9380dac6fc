package properties

import (
	"context"
	"io"
	"strings"

	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

// Report is the result of a search, of a committer or of functions.
type Report struct{ r *check.Report }

// Verdict returns the guarantee's verdict: Unknown if it was not judged.
func (r *Report) Verdict(g model.Guarantee) model.Verdict { return r.result(g).Verdict }

// Coverage says how much was searched. Only Exhaustive makes Holds a proof.
func (r *Report) Coverage() model.Coverage { return r.r.Coverage }

// Phases returns those of a job in which some state breaks the guarantee.
func (r *Report) Phases(g model.Guarantee) []model.Phase { return r.result(g).Phases }

// Counterexample returns a shrunk run that breaks the guarantee, or nil.
func (r *Report) Counterexample(g model.Guarantee) *scenarios.Scenario {
	return report.Scenario(r.result(g).Counterexample)
}

// Files returns a copy of the store as that run leaves it, on which to try a
// reader or a cleanup, or nil if the guarantee is not broken.
func (r *Report) Files(g model.Guarantee) *faultfs.FS {
	if c := r.result(g).Counterexample; c != nil {
		return c.Files.Snapshot()
	}
	return nil
}

// Views returns the number of distinct sets of files that the reader saw.
func (r *Report) Views() int { return r.r.Views }

// Rule returns the strictest rule that all views of a job fit, or "".
func (r *Report) Rule() model.Rule { return r.r.Rule }

// String returns the report as the check command prints it.
func (r *Report) String() string {
	var b strings.Builder
	report.Check(&b, r.r)
	return b.String()
}

// WriteJSON writes the report as check --json does.
func (r *Report) WriteJSON(w io.Writer) error { return report.CheckJSON(w, r.r) }

// WriteJUnit writes the report as check --junit does.
func (r *Report) WriteJUnit(w io.Writer) error { return report.JUnit(w, []*check.Report{r.r}, nil) }

// WriteHTML writes the page that check --html does. It runs the code under test again.
func (r *Report) WriteHTML(ctx context.Context, w io.Writer) error {
	return page.Write(w, report.VerdictsPage(ctx, "commitcheck: "+r.r.Name, []*check.Report{r.r}))
}

func (r *Report) result(g model.Guarantee) *check.Result {
	if result := r.r.Result(string(g)); result != nil {
		return result
	}
	return &check.Result{Verdict: model.Unknown}
}
