package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/model"
)

// As many committers as fit the width, at 8 columns each.
const committersPerTable = 9

// Compare writes a table of committers against guarantees, and names those that keep them all.
func Compare(w io.Writer, reports []*check.Report) {
	setup := reports[0].Setup
	bounds(w, "Bounds:", setup)
	for some := range slices.Chunk(reports, committersPerTable) {
		fmt.Fprintf(w, "\n%s\n", compareTable(some))
	}
	fmt.Fprintln(w, "\nPhases: S setup, T tasks, C commit-job, A abort-job, D done. A crash can come in any state.")
	for _, r := range reports {
		if r.Subject.Why != "" {
			paragraph(w, "%s: %s", r.Subject.Name, r.Subject.Why)
		}
		if r.Refusal != "" {
			paragraph(w, "%s is n/a: %s.", r.Subject.Name, r.Refusal)
		} else if r.Incomplete != nil {
			paragraph(w, "%s is not proved: %v.", r.Subject.Name, r.Incomplete)
		} else if !r.Any(model.Holds) && !r.Any(model.Broken) {
			paragraph(w, "%s is n/a: %s.", r.Subject.Name, r.Results[0].Reason)
		}
	}
	fmt.Fprintln(w, "For assumptions and counterexamples: commitcheck check COMMITTER, with the same flags.")
	fmt.Fprintln(w)
	paragraph(w, "Keeps %s on %s, for reader %s and destination %s: %s.", judged(reports[0]), setup.Store, setup.Reader, setup.Dest, keepers(reports))
}

// judged names the guarantees that were asked about.
func judged(r *check.Report) string {
	if len(r.Results) == len(model.Guarantees()) {
		return "everything"
	}
	var names []string
	for _, result := range r.Results {
		names = append(names, result.Name)
	}
	return strings.Join(names, ", ")
}

func compareTable(reports []*check.Report) string {
	header, rule, columns := table.Row{"guarantee"}, table.Row{"output appears"}, []table.ColumnConfig{}
	room := (width - len(model.AllOrNothing)) / len(reports)
	gap := min(room-8, 2)
	for i, r := range reports {
		header = append(header, escape.Line(r.Subject.Name))
		rule = append(rule, ruleOf(r))
		columns = append(columns, wrapColumn(i+2, room-gap))
	}
	t := newTable(gap, header...)
	t.SetColumnConfigs(columns)
	for i, result := range reports[0].Results {
		row := table.Row{result.Name}
		for _, r := range reports {
			row = append(row, cell(r.Results[i]))
		}
		t.AppendRow(row)
	}
	t.AppendSeparator()
	t.AppendRow(rule)
	return t.Render()
}

// ruleOf says when a committer's output appears.
func ruleOf(r *check.Report) string {
	if r.Incomplete != nil || !r.Any(model.Holds) && !r.Any(model.Broken) {
		return "-"
	}
	return cmp.Or(string(r.Rule), "by no rule")
}

func cell(r check.Result) string {
	if r.Verdict != model.Broken {
		return string(r.Verdict)
	}
	letters := ""
	for _, phase := range r.PhaseNames() {
		letters += strings.ToUpper(phase[:1])
	}
	return "BROKEN\nin " + letters
}

// keepers names the committers that are proved to break nothing or, failing
// that, those that break least.
func keepers(reports []*check.Report) string {
	var best []string
	none, fewest := "none", -1
	for _, r := range reports {
		if r.Incomplete != nil {
			none = "none proved"
		}
		if r.Incomplete != nil || !r.Any(model.Holds) {
			continue
		}
		var broken []string
		for _, result := range r.Results {
			if result.Verdict == model.Broken {
				broken = append(broken, result.Name)
			}
		}
		if fewest < 0 || len(broken) < fewest {
			best, fewest = nil, len(broken)
		}
		if name := r.Subject.Name; len(broken) == 0 {
			best = append(best, name)
		} else if len(broken) == fewest {
			best = append(best, fmt.Sprintf("%s (all but %s)", name, strings.Join(broken, ", ")))
		}
	}
	switch fewest {
	case -1:
		return none
	case 0:
		return strings.Join(best, ", ")
	}
	return none + ". Closest: " + strings.Join(best, "; ")
}
