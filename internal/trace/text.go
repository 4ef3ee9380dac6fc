package trace

import (
	"fmt"
	"path"
	"strings"

	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// Text prints the trace briefly, with "!" before each fault, and then how its
// last state breaks the properties. A file written in one go takes one line, and
// a read takes none if its process also takes the next step.
func (t *Trace) Text(properties sim.PropertySet) string {
	var b strings.Builder
	width := 0
	for _, step := range t.Steps {
		width = max(width, len(step.Who))
	}
	for i := 0; i < len(t.Steps); i++ {
		step := t.Steps[i]
		number := i + 1
		text := step.brief()
		if n := wholeWrite(t.Steps[i:]); n > 0 {
			i += n - 1
			text = "write " + step.Op.Path
			step.Outcome = t.Steps[i].Outcome
		} else if t.uneventful(i) {
			continue
		}
		mark := ' '
		if step.Transition.Fault != sim.None {
			mark = '!'
		}
		fmt.Fprintf(&b, "%4d %c %-*s  %s", number, mark, width, step.Who, escape.Line(text))
		if step.Outcome != "" {
			fmt.Fprintf(&b, "  (%s)", escape.Line(strings.ReplaceAll(step.Outcome, "\n", "; ")))
		}
		if step.Source != "" {
			fmt.Fprintf(&b, "  [%s]", escape.Line(step.Source))
		}
		b.WriteByte('\n')
	}
	for _, property := range properties.All {
		if why := t.Explanations[property]; why != "" {
			b.WriteString(escape.Text(why) + "\n")
		}
	}
	return b.String()
}

// brief leaves out a target's name where it is the source's.
func (s *Step) brief() string {
	if s.Op == nil || s.Op.To == "" {
		return s.What
	}
	target := s.Op.To
	if dir, name := path.Split(target); name == path.Base(s.Op.Path) {
		target = dir
	}
	return strings.TrimSuffix(s.What, s.Op.To) + "to " + target
}

func (s *Step) plain() bool { return s.Op != nil && s.Transition.Fault == sim.None }

// wholeWrite returns how many leading steps create, write and close one file
// with nothing in between, or 0.
func wholeWrite(steps []Step) int {
	first := steps[0]
	if !first.plain() || first.Op.Verb != store.Open || first.Op.Flags&store.Create == 0 {
		return 0
	}
	for i, step := range steps[1:] {
		if !step.plain() || step.Who != first.Who || step.Op.Path != first.Op.Path || steps[i].Outcome != "" {
			break
		}
		if step.Op.Verb == store.Close && i > 0 {
			return i + 2
		}
		if step.Op.Verb != store.Write {
			break
		}
	}
	return 0
}

// uneventful reports whether step i only reads, without a fault, and its
// process also takes the next step.
func (t *Trace) uneventful(i int) bool {
	step := t.Steps[i]
	if !step.plain() || step.Op.Verb.Mutates() || step.Op.Verb == store.Sync || step.Source != "" || i+1 == len(t.Steps) {
		return false
	}
	return t.Steps[i+1].Who == step.Who
}
