package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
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
	bounds(w, "Bounds:", reports[0].Subject)
	for some := range slices.Chunk(reports, committersPerTable) {
		fmt.Fprintf(w, "\n%s\n", compareTable(some))
	}
	fmt.Fprintln(w, "\nPhases: S setup, T tasks, C commit-job, A abort-job, D done. A crash can come in any state.")
	paragraph(w, "Coverage: %s.", coverages(reports))
	if slices.ContainsFunc(reports, func(r *check.Report) bool { return r.SampledPower }) {
		paragraph(w, "%s", SampledPowerLimit)
	}
	for _, r := range reports {
		if r.Why != "" {
			paragraph(w, "%s: %s", r.Name, r.Why)
		}
		if r.Refusal != "" {
			paragraph(w, "%s is n/a: %s.", r.Name, r.Refusal)
		} else if r.Incomplete != nil {
			paragraph(w, "%s is not proved: %v.", r.Name, r.Incomplete)
		} else if !r.Any(model.Holds) && !r.Any(model.Broken) {
			paragraph(w, "%s is n/a: %s.", r.Name, r.Results[0].Reason)
		}
	}
	fmt.Fprintln(w, "For assumptions and counterexamples: commitcheck check COMMITTER, with the same flags.")
	fmt.Fprintln(w)
	paragraph(w, "Keeps %s on %s, for reader %s and destination %s: %s.", judged(reports[0]), setup.Store, setup.Reader, setup.Dest, keepers(reports))
}

// coverages names the reports' coverage, and whose is which if they differ.
func coverages(reports []*check.Report) string {
	names := map[model.Coverage][]string{}
	for _, r := range reports {
		names[r.Coverage] = append(names[r.Coverage], r.Name)
	}
	if len(names) == 1 {
		return string(reports[0].Coverage)
	}
	var parts []string
	for _, coverage := range slices.Sorted(maps.Keys(names)) {
		parts = append(parts, fmt.Sprintf("%s for %s", coverage, strings.Join(names[coverage], ", ")))
	}
	return strings.Join(parts, "; ")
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
	header := table.Row{"guarantee"}
	rule := table.Row{"output appears"}
	var columns []table.ColumnConfig
	room := (width - len(model.AllOrNothing)) / len(reports)
	gap := min(room-8, 2)
	for i, r := range reports {
		header = append(header, escape.Line(r.Name))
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
	none := "none"
	fewest := -1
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
			best = nil
			fewest = len(broken)
		}
		if name := r.Name; len(broken) == 0 {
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
