package record

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

var outcomeWords = map[Outcome]string{
	Orphans:   "After --cleanup the reader gets the old data, but other files differ from the old tree.",
	Partial:   "After --cleanup the reader gets neither the old data nor the whole new output.",
	Failed:    "Run again, the job fails, and the output is not that of a clean run.",
	Different: "Run again, the job succeeds, but data is doubled or missing.",
}

// counterexample tells how the run comes to a state that breaks the guarantee.
func (a *analysis) counterexample(s state, broken model.Guarantee) *check.Counterexample {
	c := &check.Counterexample{View: s.view, About: fmt.Sprintf("%s breaks %s in state %d.", a.Subject().Name, broken, s.number)}
	var story strings.Builder
	for _, step := range a.stepsTo(s.fault) {
		c.Steps = append(c.Steps, step.line)
		label := ""
		if number, ok := a.stateAfter(step.change); ok && step.change >= 0 {
			label = strconv.Itoa(number)
		}
		who, what, _ := strings.Cut(step.line, ": ")
		fmt.Fprintf(&story, "%4s   %-7s  %s\n", label, who, what)
	}
	fmt.Fprintf(&story, "That leaves state %d, in which the reader's view is %s.\n", s.number, s.view)
	switch broken {
	case model.Cleanable:
		fmt.Fprintln(&story, outcomeWords[s.cleanup])
	case model.ExactlyOnce:
		fmt.Fprintln(&story, outcomeWords[s.retry])
	default:
		a.listDifferences(&story, s)
	}
	properties := a.Properties()
	fmt.Fprintln(&story, "Allowed:", check.Meaning(properties[sim.PropertiesNamed(properties, string(broken)).Index()]))
	c.Story = story.String()
	return c
}

// stateAfter returns the number of the latest crash state once the change has been
// made, and whether that change led to it.
func (a *analysis) stateAfter(change int) (number int, ok bool) {
	number, ok = slices.BinarySearchFunc(a.states[:a.crashes], change, func(s state, change int) int { return cmp.Compare(s.change, change) })
	if !ok {
		number--
	}
	return number, ok
}

// listDifferences lists how the visible files differ from those that the job left.
// It cannot for --read, since what that command opens is not known.
func (a *analysis) listDifferences(w io.Writer, s state) {
	if a.Read != "" {
		return
	}
	got := filesOf(s.tree)
	want := a.reader.new
	var lines []string
	for rel, content := range got {
		wanted, ok := want[rel]
		if a.reader.Sees(rel) && (!ok || !a.reader.same(content, wanted)) {
			lines = append(lines, fmt.Sprintf("%s  (%s)", rel, a.describeFile(rel, content)))
		}
	}
	for rel := range want {
		awaited := a.Reader == model.Marker && rel == model.MarkerName
		if _, ok := got[rel]; !ok && (a.reader.Sees(rel) || awaited) {
			lines = append(lines, rel+"  (missing)")
		}
	}
	slices.Sort(lines)
	fmt.Fprint(w, trace.List("It differs from the finished output in", lines))
}
