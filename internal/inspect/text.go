package inspect

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/report"
)

// A report shows a plan whole or not at all, since part of one does harm.
const maxShownPlan = 8 << 10

// WriteText writes the report for people.
func (r *Report) WriteText(w io.Writer) error {
	b := bufio.NewWriter(w)
	for _, f := range r.Findings {
		f.writeText(b)
	}
	if len(r.Findings) > 1 {
		fmt.Fprintf(b, "Deleting all %d scratch directories: %s\n\n", len(r.Findings), r.DeletingScratch)
	}
	for _, caveat := range r.Caveats {
		fmt.Fprintln(b, "Note:", caveat)
	}
	return b.Flush()
}

func (a Answer) String() string { return string(a.Is) + ": " + a.Because }

func (f *Finding) writeText(w io.Writer) {
	for _, row := range [][2]string{
		{"Destination", report.Printable(f.Destination)}, {"Scratch", report.Printable(f.Scratch)},
		{"Committer", f.Committer}, {"Progress", f.Progress},
		{"Partial output", f.Partial.String()}, {markerName, f.Marker.String()}, {"Deleting scratch", f.Deleting.String()},
	} {
		if row[1] != "" {
			fmt.Fprintf(w, "%-17s %s\n", row[0], row[1])
		}
	}
	for _, p := range f.Plans {
		fmt.Fprintf(w, "\nTo %s, if %s:\n", strings.ReplaceAll(p.Name, "-", " "), p.When)
		if text := strings.Join(p.Commands, " &&\n  "); len(text) <= maxShownPlan {
			fmt.Fprintf(w, "  %s\n", text)
		} else {
			fmt.Fprintf(w, "  (%s; print them with --script %s)\n", count(len(p.Commands), "command"), p.Name)
		}
	}
	if len(f.Plans) == 0 && f.Scratch != "" {
		fmt.Fprintln(w, "\nNo command is offered: none can be shown to be right. Keep scratch until the job's log settles it.")
	}
	fmt.Fprintln(w)
}

// WriteScript writes one plan as a shell script. The report must have a single
// finding, since the plans of several rest on different conditions.
func (r *Report) WriteScript(w io.Writer, name string) error {
	if len(r.Findings) > 1 {
		return fmt.Errorf("--script needs a listing with one scratch directory, and this has %d; --json has the commands for each", len(r.Findings))
	}
	plans := r.Findings[0].Plans
	names := r.Findings[0].planNames()
	i := slices.Index(names, name)
	if i < 0 {
		if names == nil {
			return errors.New("there is no plan for this listing; run without --script to see why")
		}
		return fmt.Errorf("there is no plan %q for this listing; choose from: %s", name, strings.Join(names, ", "))
	}
	comment := "# Run this only if " + plans[i].When + "."
	if r.precondition != "" {
		comment += "\n# " + r.precondition
	}
	_, err := fmt.Fprintf(w, "#!/bin/sh\n%s\nset -e\n%s\n", comment, strings.Join(plans[i].Commands, "\n"))
	return err
}
