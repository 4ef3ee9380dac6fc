package job

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

func (w *world) Explain(s *sim.State, property sim.PropertySet) string {
	i := property.Index()
	switch {
	case property == invariantProperty:
		return w.explainInvariant(s)
	case property&ruleProperties != 0:
		return w.explainRule(s, rules[i-len(guarantees)])
	}
	var found string
	switch guarantees[i] {
	case model.Cleanable:
		left := w.labelFiles(s, func(path string) bool { return !w.inScratch(path) })
		found = trace.List("Deleting "+strings.Join(w.Scratch, " and ")+" leaves", left)
	case model.Tidy:
		found = trace.List("Left behind", w.orphans(&s.Tree))
	case model.Finishes:
		found = "The job has ended without success.\n"
	case model.KeepsOld:
		found = "Old data is gone from the store.\n" + w.listSeen(s)
	case model.Final:
		found = "The last step changed the view.\n" + w.listSeen(s)
	default:
		found = w.listSeen(s)
	}
	return found + "Allowed: " + guarantees[i].Meaning()
}

func (w *world) listSeen(s *sim.State) string {
	if w.waiting() {
		return "The reader is still waiting for " + model.MarkerName + ".\n"
	}
	if r := w.tally.read; r != nil && r.err != nil {
		return fmt.Sprintf("The reader fails: %s.\n", escape.Message(r.err.Error()))
	}
	var lines []string
	for _, path := range w.seenPaths(s) {
		if file := s.Tree.Apply(-1, &store.Op{Verb: store.Read, Path: path}); file.Err != 0 {
			lines = append(lines, path+"  (does not exist)")
		} else {
			lines = append(lines, w.label(path, file.Data))
		}
	}
	wholeJob := english.Plural(w.Setup.Files*(w.Setup.Tasks-w.Setup.EmptyTasks), "new file", "")
	return trace.List(fmt.Sprintf("The reader's view is %s (a whole job is %s)", w.view().class(), wholeJob), lines)
}

// labelFiles labels the files of the store whose paths are wanted.
func (w *world) labelFiles(s *sim.State, wanted func(path string) bool) (lines []string) {
	s.Tree.Walk("/", func(path, data string) {
		if wanted(path) {
			lines = append(lines, w.label(path, data))
		}
	})
	return lines
}

// label is a file's path and what its content shows it to be.
func (j *Job) label(path, data string) string {
	f := j.identifyInView(path, data)
	what := map[fileKind]string{strayFile: "not data", tornFile: "half-written", oldFile: "old data"}[f.kind]
	switch {
	case path == markerPath:
		what = "the marker"
	case f.kind == outputFile:
		what = fmt.Sprintf("file %d of %s", f.index, j.name(j.process(f.attempt)))
	}
	if f.misplaced {
		what += ", out of place"
	}
	return path + "  (" + what + ")"
}

func (w *world) explainInvariant(s *sim.State) string {
	files := w.labelFiles(s, func(string) bool { return true })
	return trace.List("The store holds", files) + escape.Message(w.invariant.violation)
}

func (w *world) explainRule(s *sim.State, rule model.Rule) string {
	want := map[string]int{}
	got := map[string]int{}
	for _, m := range w.machine.mismatches(rule, w.view()) {
		name := fmt.Sprintf("files of %s, which %s", w.name(w.process(m.attempt)), m.mark)
		got[name] = w.view().shows(m.attempt)
		want[name] = 0
		if m.mark == model.Must {
			want[name] = w.shape.filesOf(m.attempt.task)
		}
	}
	// cmp varies its spacing between builds on purpose; traces must not.
	diff := strings.ReplaceAll(cmp.Diff(want, got), "\u00a0", " ")
	if diff == "" {
		return w.listSeen(s) + fmt.Sprintf("Allowed: no such view, when output appears %s.", rule)
	}
	return w.listSeen(s) + fmt.Sprintf("Against the rule %q (-model +real):\n%s", rule, strings.TrimRight(diff, "\n"))
}
