package record

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/model"
)

const maxShownRanges = 20

// WriteText writes the report for people.
func (r *Report) WriteText(out io.Writer) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, "Directory  %s\nReader     %s\nStates     %d: %s\n\n", report.Printable(r.Dir), report.Printable(r.Reader), r.States, r.Views)
	fmt.Fprintln(w, "If the job dies, the reader gets:")
	writeRanges(w, r.Ranges)
	if r.Power != nil {
		r.Power.writeText(w, r.States)
	}
	r.Cleanup.writeText(w, "After --cleanup")
	r.Retry.writeText(w, "After --retry")
	fmt.Fprintln(w)
	for _, note := range slices.Concat(r.Doubts, r.Notes) {
		fmt.Fprintln(w, "Note:", report.Printable(note))
	}
	fmt.Fprintln(w, r.verdictLine())
	return w.Flush()
}

func (r *Report) verdictLine() string {
	if r.Verdict == model.Unknown {
		return "Verdict: unknown. Nothing wrong was found, but see the notes."
	}
	parts := []string{fmt.Sprintf("Partial in %d of the %d states of this run", r.Views.Partial, r.States)}
	if r.Cleanup != nil {
		parts = append(parts, fmt.Sprintf("not cleaned up in %d", r.Cleanup.failures()))
	}
	if r.Retry != nil {
		parts = append(parts, fmt.Sprintf("not exactly once in %d", r.Retry.failures()))
	}
	return fmt.Sprintf("Verdict: %s. %s.", r.Verdict, strings.Join(parts, ", "))
}

func (v Views) String() string {
	return fmt.Sprintf("%d old, %d partial, %d new", v.Old, v.Partial, v.New)
}

func writeRanges(w io.Writer, ranges []Range) {
	for _, r := range ranges[:min(len(ranges), maxShownRanges)] {
		span := strconv.Itoa(r.First)
		if r.Last > r.First {
			span += "-" + strconv.Itoa(r.Last)
		}
		line := fmt.Sprintf("  %-11s %-9s", span, r.Result)
		if Outcome(r.Result).bad() {
			line += " opened by " + report.Printable(cmp.Or(r.OpenedBy, "the start"))
			line += fmt.Sprintf("\n%24sclosed by %s", "", report.Printable(cmp.Or(r.ClosedBy, "nothing")))
		} else if r.OpenedBy != "" && len(ranges) == 2 { // the commit point
			line += " from " + report.Printable(r.OpenedBy)
		}
		fmt.Fprintln(w, strings.TrimRight(line, " "))
	}
	if len(ranges) > maxShownRanges {
		fmt.Fprintf(w, "  and %d more ranges, which --json has\n", len(ranges)-maxShownRanges)
	}
}

func (p *Power) writeText(w io.Writer, states int) {
	lost := "every subset of the unsynced changes"
	if !p.EverySubset {
		lost = "any suffix of the unsynced changes plus at most one earlier"
	}
	fmt.Fprintf(w, "\nIf power fails, losing %s:\n", lost)
	if p.States == 0 {
		fmt.Fprintln(w, "  no further states")
	} else {
		fmt.Fprintf(w, "  %-11s %s\n", fmt.Sprintf("%d-%d", states-p.States, states-1), p.Views)
	}
	for _, loss := range p.Examples {
		fmt.Fprintf(w, "  %-11d partial   after %s\n%24slost: %s\n", loss.State, report.Printable(loss.After), "", report.Printable(loss.Lost))
	}
	if p.Durable != nil && *p.Durable {
		fmt.Fprintln(w, "  Durable: once the job has ended, its output survives.")
	} else if p.Durable != nil {
		fmt.Fprintln(w, "  Not durable: even after the job has ended, its output can be lost.")
	}
}

func (t *Recovery) failures() (n int) {
	for outcome, states := range t.Outcomes {
		if outcome.bad() {
			n += states
		}
	}
	return n
}

func (t *Recovery) writeText(w io.Writer, title string) {
	if t == nil {
		return
	}
	var counts []string
	for _, outcome := range slices.Sorted(maps.Keys(t.Outcomes)) {
		counts = append(counts, fmt.Sprintf("%d %s", t.Outcomes[outcome], outcome))
	}
	fmt.Fprintf(w, "\n%s (%s):\n", title, strings.Join(counts, ", "))
	writeRanges(w, t.Ranges)
}
