package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/model"
)

// Check writes one committer's verdicts, then its counterexamples.
func Check(w io.Writer, r *check.Report) {
	Verdicts(w, r)
	for _, result := range r.Results {
		if result.Verdict == model.Broken {
			fmt.Fprintln(w)
			Counterexample(w, result.Counterexample)
		}
	}
}

// Counterexample writes a counterexample's story.
func Counterexample(w io.Writer, c check.Counterexample) {
	fmt.Fprintf(w, "%s\n%s", escape.Line(c.Scenario.About), c.Story)
}

// Verdicts writes one committer's verdicts, with their bounds and assumptions.
func Verdicts(w io.Writer, r *check.Report) {
	subject(w, r.Subject)
	bounds(w, "Bounds:", r.Setup)
	if len(r.Assumptions) > 0 {
		paragraph(w, "Assumes: %s.", strings.Join(r.Assumptions, "; "))
	}
	t := newTable(2, "guarantee", "verdict", "where, or why")
	t.SetColumnConfigs([]table.ColumnConfig{wrapColumn(3, 70)})
	for _, result := range r.Results {
		verdict, detail := string(result.Verdict), result.Reason
		switch result.Verdict {
		case model.Broken:
			verdict, detail = "BROKEN", "in "+strings.Join(result.PhaseNames(), ", ")
		case model.Unknown:
			detail = "not broken in the states reached"
		}
		t.AppendRow(table.Row{result.Name, verdict, escape.Line(detail)})
	}
	fmt.Fprintf(w, "\n%s\n\n", t.Render())
	switch {
	case r.Refusal != "":
	case r.Incomplete == nil:
		paragraph(w, "Searched all %s states, with %s distinct views. Strictest rule that fits: %s.",
			humanize.Comma(int64(r.States)), humanize.Comma(int64(r.Views)), cmp.Or(string(r.Rule), "none"))
	default:
		paragraph(w, "Not a proof: %v. Reached %s states, with %s distinct views.", r.Incomplete, humanize.Comma(int64(r.States)), humanize.Comma(int64(r.Views)))
	}
}

func subject(w io.Writer, s check.Subject) {
	if s.Why != "" {
		paragraph(w, "Committer: %s (%s)", s.Name, s.Why)
	} else {
		paragraph(w, "Committer: %s", s.Name)
	}
}
