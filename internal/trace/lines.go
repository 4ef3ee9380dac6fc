package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// LineError is a line of a script that cannot happen.
type LineError struct {
	// Index counts the script's lines from 0.
	Index   int
	Problem string
}

func (e *LineError) Error() string { return fmt.Sprintf("step %d: %s", e.Index+1, e.Problem) }

// Lines returns the trace's steps as Follow reads them.
func (t *Trace) Lines() []string {
	lines := make([]string, len(t.Steps))
	for i, step := range t.Steps {
		lines[i] = step.Who + ": " + step.What
	}
	return lines
}

// Follow is the Script of lines of the form "who: what". what is a transition as
// State.Describe words it, or its first words; or "run", for as long as the
// process can; or "run until TEXT", up to a step that contains TEXT. "all: run"
// runs every process in turn. Its error is a *LineError.
func Follow(lines []string) Script {
	return func(s *sim.State, take func(sim.Transition)) error {
		processes := map[string]int{}
		for p := range s.System.Processes {
			processes[s.System.Name(p)] = p
		}
		for i, line := range lines {
			who, what, _ := strings.Cut(line, ":")
			who = strings.ToLower(strings.TrimSpace(who))
			what = singleSpaced(what)
			p, known := processes[who]
			if !known {
				p = -1
			}
			if problem := followLine(s, p, who, what, take); problem != "" {
				return &LineError{i, problem}
			}
		}
		return nil
	}
}

// followLine takes the transitions of one line. p is -1 if who names no process.
func followLine(s *sim.State, p int, who, what string, take func(sim.Transition)) (problem string) {
	run := strings.EqualFold(what, "run")
	if run && who == "all" {
		_ = InTurn(s, take)
		return ""
	}
	if until := startsWith(what, "run until"); p >= 0 && s.Enabled(p) && (run || until) {
		return runProcess(s, p, until, strings.TrimSpace(what[min(len(what), len("run until")):]), take)
	}

	var transitions []sim.Transition
	if p >= 0 && s.Enabled(p) {
		if singleSpaced(s.Node(p).String()) == what {
			take(sim.Step(p))
			return ""
		}
		transitions = s.TransitionsOf(p, nil)
		// An open for reading has no effect to keep, so losing its reply is a plain error.
		if op := &s.Node(p).Op; !store.LostAck.CanHit(op) && s.Can(sim.LostAck) && what == "lost-ack at "+op.String() {
			take(sim.Transition{Process: int32(p), Fault: sim.Error})
			return ""
		}
	}
	var own []sim.Transition
	var choices []string
	for _, t := range s.Interruptions(s.Landings(transitions)) {
		if name, text := s.Describe(t); name == who {
			own = append(own, t)
			choices = append(choices, singleSpaced(text))
		}
	}
	i := slices.Index(choices, what)
	if i < 0 {
		i = slices.IndexFunc(choices, func(c string) bool { return startsWith(c, what) })
	}
	switch {
	case i >= 0:
		take(own[i])
		return ""
	case len(own) > 0:
		return fmt.Sprintf("%s cannot %q here; the choices are:\n  %s", who, what, strings.Join(choices[:min(len(choices), 12)], "\n  "))
	}
	return fmt.Sprintf("%q cannot move here; %s", who, whoCanAct(s))
}

// runProcess runs p for as long as it can or, with until, up to a step that contains text.
func runProcess(s *sim.State, p int, until bool, text string, take func(sim.Transition)) (problem string) {
	for s.Enabled(p) {
		if until && strings.Contains(strings.ToLower(s.Node(p).String()), strings.ToLower(text)) {
			return ""
		}
		take(sim.Step(p))
	}
	if until {
		return fmt.Sprintf("%s stops before any step with %q", s.System.Name(p), text)
	}
	return ""
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// startsWith reports whether words are the first words of text, in any letter case.
func startsWith(text, words string) bool {
	return len(text) >= len(words) && strings.EqualFold(text[:len(words)], words) && (len(text) == len(words) || text[len(words)] == ' ')
}

func whoCanAct(s *sim.State) string {
	var names []string
	for _, t := range s.Transitions(nil) {
		if name, _ := s.Describe(t); !slices.Contains(names, name) && len(names) < 12 {
			names = append(names, name)
		}
	}
	if names == nil {
		return "the run is over"
	}
	return "choose from " + strings.Join(names, ", ")
}
