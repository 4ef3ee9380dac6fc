package trace

import (
	"fmt"
	"path"
	"strings"

	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// Text tells the story briefly, with "!" before each fault, and then what is
// wrong with the checks at its end. A file written in one go takes one line,
// and a look that nobody could overtake takes none.
func (s *Trace) Text(properties sim.PropertySet) string {
	var b strings.Builder
	width := 0
	for _, step := range s.Steps {
		width = max(width, len(step.Who))
	}
	for i := 0; i < len(s.Steps); i++ {
		step, number := s.Steps[i], i+1
		text := step.brief()
		if n := wholeWrite(s.Steps[i:]); n > 0 {
			i += n - 1
			text, step.Outcome = "write "+step.Op.Path, s.Steps[i].Outcome
		} else if s.uneventful(i) {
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
	for ; properties != 0; properties &= properties - 1 {
		if why := s.Explanations[properties&-properties]; why != "" {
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
		} else if step.Op.Verb != store.Write {
			break
		}
	}
	return 0
}

// uneventful reports whether step i only looks, and its process then goes on at
// once without a fault.
func (s *Trace) uneventful(i int) bool {
	step := s.Steps[i]
	if !step.plain() || step.Op.Verb.Mutates() || step.Op.Verb == store.Sync || step.Source != "" || i+1 == len(s.Steps) {
		return false
	}
	return s.Steps[i+1].Who == step.Who
}
