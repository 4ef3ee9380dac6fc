package job

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// Summary sums up what the reader sees in one state.
type Summary struct {
	Phase    model.Phase
	Class    model.Class
	NewFiles int
	// Restored says that deleting scratch gives back the tree from before the
	// job. It needs Cleanable among the job's checks.
	Restored bool
}

// Summarize returns the Summary of a Job's state, in constant time.
func Summarize(s *sim.State) Summary {
	w := s.World.(*world)
	return Summary{w.machine.phase(), w.view().class(), w.view().newFiles(), w.observation.tree == w.oldTree}
}

func (w *world) Outcome(signal string, answer *store.Result) string {
	switch {
	case signal == sigAsk && answer.False:
		return "denied"
	case signal == sigAsk && w.coordinated:
		return "granted"
	case signal == sigAsk:
		return "needs nobody's permission"
	case signal == sigCollect && answer.False:
		return "a task has run out of attempts"
	case signal == sigCollect:
		return "job commit begins"
	}
	return ""
}

// maxListed keeps the explanation of a large job short.
const maxListed = 12

func (w *world) Explain(s *sim.State, property sim.PropertySet) string {
	i := bits.TrailingZeros32(uint32(property))
	if i >= len(guarantees) {
		return w.explainMisfit(s, rules[i-len(guarantees)])
	}
	var found string
	switch g := guarantees[i]; g {
	case model.Cleanable:
		var left []string
		s.Tree.Walk("/", func(path, data string) {
			if !w.inScratch(path) {
				left = append(left, w.label(path, data))
			}
		})
		found = list("Deleting "+strings.Join(w.Scratch, " and ")+" leaves", left)
	case model.Tidy:
		found = list("Left behind", w.orphans(&s.Tree))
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

func list(heading string, lines []string) string {
	if len(lines) == 0 {
		return heading + ": nothing.\n"
	}
	if len(lines) > maxListed {
		lines = append(lines[:maxListed:maxListed], fmt.Sprintf("and %d more", len(lines)-maxListed))
	}
	text := heading + ":\n"
	for _, line := range lines {
		text += "  " + escape.Line(line) + "\n"
	}
	return text
}

// Seen returns the paths of the files that the reader gets in a Job's state.
func Seen(s *sim.State) (paths []string) {
	w := s.World.(*world)
	switch {
	case w.waiting():
	case w.observation.read != nil:
		paths = slices.Sorted(slices.Values(w.observation.read.data))
	default:
		s.Tree.Walk(Dest, func(path, data string) {
			if f, listed := w.identify(path, data); listed || w.glob && globs(path, data, f) {
				paths = append(paths, path)
			}
		})
	}
	return paths
}

func (w *world) listSeen(s *sim.State) string {
	if w.waiting() {
		return "The reader is still waiting for " + model.MarkerName + ".\n"
	}
	if r := w.observation.read; r != nil && r.err != nil {
		return fmt.Sprintf("The reader fails: %s.\n", escape.Message(r.err.Error()))
	}
	var lines []string
	for _, path := range Seen(s) {
		if file := s.Tree.Apply(-1, &store.Op{Verb: store.Read, Path: path}); file.Err != 0 {
			lines = append(lines, path+"  (does not exist)")
		} else {
			lines = append(lines, w.label(path, file.Data))
		}
	}
	return list(fmt.Sprintf("The reader's view is %s (a whole job is %s)", w.view().class(), english.Plural(w.Setup.Files*(w.Setup.Tasks-w.Setup.EmptyTasks), "new file", "")), lines)
}

// label is a file's path and what its content shows it to be.
func (j *Job) label(path, data string) string {
	f := j.identifyRead(path, data)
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

func (w *world) explainMisfit(s *sim.State, rule model.Rule) string {
	want, got := map[string]int{}, map[string]int{}
	for _, m := range w.machine.mismatches(rule, w.view()) {
		name := fmt.Sprintf("files of %s, which %s", w.name(w.process(m.attempt)), m.mark)
		got[name] = w.view().shows(m.attempt)
		want[name] = 0
		if m.mark == model.Must {
			want[name] = w.shape.filesOf(m.attempt.task)
		}
	}
	// cmp varies its spacing between builds on purpose; stories must not.
	diff := strings.ReplaceAll(cmp.Diff(want, got), "\u00a0", " ")
	if diff == "" {
		return w.listSeen(s) + fmt.Sprintf("Allowed: no such view, when output appears %s.", rule)
	}
	return w.listSeen(s) + fmt.Sprintf("Against the rule %q (-model +real):\n%s", rule, strings.TrimRight(diff, "\n"))
}
