package record

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/model"
)

const maxShownRanges = 20

// WriteText writes the ranges of states for people.
func (d *Details) WriteText(w io.Writer) {
	fmt.Fprintf(w, "\nDirectory  %s\nReader     %s\nStates     %d: %s\n", escape.Line(d.Dir), escape.Line(d.Reader), d.States, d.Views)
	if d.Ranges != nil {
		fmt.Fprintln(w, "\nIf the job dies, the reader gets:")
		writeRanges(w, d.Ranges)
	}
	d.Power.writeText(w, d.States)
	d.Cleanup.writeText(w, "After --cleanup")
	d.Retry.writeText(w, "After --retry")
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
		if Outcome(r.Result).class() == model.Partial {
			line += " opened by " + escape.Line(cmp.Or(r.OpenedBy, "the start"))
			line += fmt.Sprintf("\n%24sclosed by %s", "", escape.Line(cmp.Or(r.ClosedBy, "nothing")))
		} else if r.OpenedBy != "" && len(ranges) == 2 { // the commit point
			line += " from " + escape.Line(r.OpenedBy)
		}
		fmt.Fprintln(w, strings.TrimRight(line, " "))
	}
	if len(ranges) > maxShownRanges {
		fmt.Fprintf(w, "  and %d more ranges, which --json has\n", len(ranges)-maxShownRanges)
	}
}

func (p *Power) writeText(w io.Writer, states int) {
	if p == nil {
		return
	}
	fmt.Fprintln(w, "\nIf power fails, the reader can also get:")
	if p.States == 0 {
		fmt.Fprintln(w, "  no further states")
	} else {
		fmt.Fprintf(w, "  %-11s %s\n", fmt.Sprintf("%d-%d", states-p.States, states-1), p.Views)
	}
	for _, loss := range p.Examples {
		fmt.Fprintf(w, "  %-11d partial   after %s\n%24slost: %s\n", loss.State, escape.Line(loss.After), "", escape.Line(loss.Lost))
	}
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
