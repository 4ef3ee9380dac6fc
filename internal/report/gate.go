package report

import (
	"fmt"
	"io"

	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/gate"
)

// Gate writes what differs from the baseline at path, and the counterexamples
// of what is worse.
func Gate(w io.Writer, path string, o *gate.Outcome) {
	for _, c := range o.Changes {
		paragraph(w, "%-6s %s %s: %s", c.Direction, c.Entry, c.Item, c.Text)
	}
	worse := o.Worse()
	for _, c := range worse {
		if c.Counterexample != nil {
			fmt.Fprintln(w)
			Counterexample(w, c.Counterexample)
		}
	}
	if len(o.Changes) > 0 {
		fmt.Fprintln(w)
	}
	path = escape.Line(path)
	switch {
	case len(worse) > 0:
		fmt.Fprintf(w, "Worse than %s.\n", path)
	case o.Incomplete != nil:
		fmt.Fprintf(w, "Not known to be as good as %s.\n", path)
	case len(o.Changes) > 0:
		fmt.Fprintf(w, "No worse than %s. Save it again to guard what has changed.\n", path)
	default:
		fmt.Fprintf(w, "The same as %s.\n", path)
	}
	if o.Incomplete != nil {
		paragraph(w, "%v.", o.Incomplete)
	}
}
