package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
)

// Check writes one subject's verdicts, then its counterexamples.
func Check(w io.Writer, r *check.Report) {
	Verdicts(w, r)
	for _, result := range r.Results {
		if result.Counterexample != nil {
			fmt.Fprintln(w)
			Counterexample(w, result.Counterexample)
		}
	}
}

// Counterexample writes a counterexample's story.
func Counterexample(w io.Writer, c *check.Counterexample) {
	fmt.Fprintf(w, "%s\n%s", escape.Line(c.About), c.Story)
}

// Verdicts writes one subject's verdicts, with their bounds, assumptions and coverage.
func Verdicts(w io.Writer, r *check.Report) {
	heading(w, "Bounds:", r.Subject)
	if len(r.Assumptions) > 0 {
		paragraph(w, "Assumes: %s.", strings.Join(r.Assumptions, "; "))
	}
	if r.Details != nil {
		r.Details.WriteText(w)
	}
	t := newTable(2, "guarantee", "verdict", "where, or why")
	t.SetColumnConfigs([]table.ColumnConfig{wrapColumn(3, 70)})
	for _, result := range r.Results {
		verdict := string(result.Verdict)
		detail := result.Reason
		switch {
		case result.Verdict == model.Broken:
			verdict = "BROKEN"
			detail = where(result)
		case result.Verdict == model.Unknown && !r.Random():
			detail = "not broken in the states reached"
		}
		t.AppendRow(table.Row{result.Name, verdict, escape.Line(detail)})
	}
	fmt.Fprintf(w, "\n%s\n\n", t.Render())
	for _, note := range r.Notes {
		paragraph(w, "Note: %v", errors.New(note)) // as an error, it may have several lines
	}
	if r.Refusal == "" {
		paragraph(w, "Coverage: %s. %v", r.Coverage, errors.New(extent(r)))
	}
	if r.Kind == settings.Committer && r.Refusal == "" && r.Incomplete == nil {
		paragraph(w, "Strictest rule that fits: %s.", cmp.Or(string(r.Rule), "none"))
	}
}

// where names the phases in which a result is broken, if the subject has phases.
func where(result check.Result) string {
	if result.Phases == nil {
		return ""
	}
	return "in " + strings.Join(result.PhaseNames(), ", ")
}

// extent says how much was searched, and so how far the verdicts can be trusted.
func extent(r *check.Report) string {
	if r.SampledPower && r.Incomplete == nil {
		return statesReached(r) + " " + SampledPowerLimit
	}
	return statesReached(r)
}

// SampledPowerLimit qualifies the coverage of a report with SampledPower.
const SampledPowerLimit = "Where more than 8 changes were unsynced, only some losses of power were tried, so a violation may need another."

func statesReached(r *check.Report) string {
	reached := check.Count(r.States, "state")
	if r.Views > 1 || r.Kind == settings.Committer {
		reached += ", with " + check.Count(r.Views, "distinct view")
	}
	switch {
	case r.Incomplete != nil:
		return fmt.Sprintf("Not a proof: %v. Reached %s.", r.Incomplete, reached)
	case r.Coverage == model.Recorded:
		return fmt.Sprintf("Checked all %s of one run; another run may differ.", reached)
	case r.Coverage == model.Systematic:
		return fmt.Sprintf("Made all %s, which is no proof.", check.Count(r.Runs, "planned run"))
	}
	return fmt.Sprintf("Searched all %s.", reached)
}

// heading names the subject, and gives its setup under a label.
func heading(w io.Writer, label string, s check.Subject) {
	paragraph(w, "%s: %s", strings.ToUpper(string(s.Kind[:1]))+string(s.Kind[1:]), named(s))
	bounds(w, label, s)
}

func named(s check.Subject) string {
	if s.Why == "" {
		return s.Name
	}
	return s.Name + " (" + s.Why + ")"
}
