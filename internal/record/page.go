package record

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/model"
)

// draw gives the report its runs for the HTML page. It draws them at once, since
// the recording is closed by the time that the page is written.
func (a *analysis) draw(r *check.Report, counterexamples map[string]state, allStates bool) {
	runs := map[string]*page.Run{}
	for property, s := range counterexamples {
		runs[property] = a.drawCounterexample(s, allStates)
		runs[property].Ending = r.Result(property).Counterexample.About
	}
	r.Timeline = func(_ context.Context, c *check.Counterexample) (*page.Run, error) { return runs[c.Property], nil }
	if !allStates {
		return
	}
	sections := []page.Section{{Title: "If the job dies", Runs: []*page.Run{a.drawCrashes()}}}
	if len(a.states) > a.crashes {
		sections = append(sections, page.Section{
			Title: "If power fails", Text: "Each step is another loss of power, and does not follow from the one before.",
			Runs: []*page.Run{a.drawPowerLosses()},
		})
	}
	r.Overview = func(context.Context) ([]page.Section, error) { return sections, nil }
}

// newRun returns a run that has only state 0.
func (a *analysis) newRun(title, caption string) *page.Run {
	run := &page.Run{Title: title, Caption: caption, Readers: []string{a.Reader}}
	if a.Read != "" {
		run.Readers[0] = "--read"
	}
	if a.states[0].cleanup != "" {
		run.Cleanup = "After " + a.Cleanup
	}
	a.addStep(run, 0, a.states[0])
	return run
}

func (a *analysis) drawCrashes() *page.Run {
	states := a.states[:a.crashes]
	run := a.newRun("crash", strings.Join(a.rec.Command, " ")+": "+viewsOf(states).String())
	for i, keep := range page.Thin(len(states)-1, func(i int) bool { return states[i].view != states[i-1].view }) {
		if keep && i > 0 {
			a.addStep(run, i, states[i])
		}
	}
	return run
}

// drawPowerLosses numbers its steps from 1, since the page would take a gap for thinning.
func (a *analysis) drawPowerLosses() *page.Run {
	states := a.states[a.crashes:]
	run := a.newRun("power", viewsOf(states).String())
	for i, keep := range page.Thin(len(states)-1, func(int) bool { return false }) {
		if keep {
			a.addStep(run, i+1, states[i])
		}
	}
	return run
}

// drawCounterexample shows s, after the few states before it if those were checked.
func (a *analysis) drawCounterexample(s state, allStates bool) *page.Run {
	run := a.newRun("", a.Subject().Bounds())
	number, _ := a.stateAfter(s.change)
	if s.powerLost {
		number++
	}
	for i := max(number-speltOut, 1); i < number && allStates; i++ {
		a.addStep(run, i, a.states[i])
	}
	if number > 0 {
		a.addStep(run, number, s)
	}
	return run
}

func (a *analysis) addStep(run *page.Run, number int, s state) {
	_, broken := s.evaluate()
	step := page.Step{
		Number: number, Views: []page.View{{Class: string(s.view)}},
		Cleaned: page.View{Class: string(s.cleanup)}, Broken: broken.Names(a.Properties()),
	}
	if number > 0 {
		step.Lane = "job"
		step.Text = a.replay.Describe(s.change)
	}
	if s.powerLost {
		step.Text = fmt.Sprintf("state %d, after %s", s.number, step.Text)
		step.Fault = "power"
		step.Outcome = "lost: " + s.lost
	}
	if s.cleanup == Orphans {
		step.Cleaned = page.View{Class: string(model.Old), Note: "but other files differ"}
	}
	run.Add(step, a.files(s.tree))
}

// files leaves Seen unset for --read, since what that command opens is not known.
func (a *analysis) files(t *replay.Tree) map[string]page.File {
	hasMarker := false
	t.Each(func(e replay.Entry) { hasMarker = hasMarker || e.Path == model.MarkerName && !e.Dir })
	reads := a.Read == "" && !model.Reader(a.Reader).Waits(hasMarker)

	files := map[string]page.File{}
	hasChildren := map[string]bool{".": true}
	t.Each(func(e replay.Entry) {
		hasChildren[path.Dir(e.Path)] = true
		switch {
		case !e.Dir && reads && a.reader.Sees(e.Path):
			files[e.Path] = page.File{Label: a.describeFile(e.Path, e.Content), Seen: 1}
		case !e.Dir:
			files[e.Path] = page.File{Label: a.describeFile(e.Path, e.Content)}
		case !hasChildren[e.Path]:
			files[e.Path+"/"] = page.File{}
		}
	})
	return files
}

var originWords = map[model.Class]string{model.Old: "old", model.New: "new", model.Partial: "neither old nor new"}

func (a *analysis) describeFile(rel string, content replay.Content) string {
	size := fmt.Sprint(a.replay.Size(content), " bytes")
	if a.Read != "" || !a.reader.Sees(rel) {
		return size
	}
	return size + ", " + originWords[a.reader.Origin(rel, content)]
}
