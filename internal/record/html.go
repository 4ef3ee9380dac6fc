package record

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/model"
)

func (a *analysis) writeHTML(r *Report) error {
	sections := []page.Section{{Title: "If the job dies", Runs: []*page.Run{a.timeline("crash", 0, a.crashes)}}}
	sections[0].Runs[0].Ending = r.verdictLine()
	if len(a.states) > a.crashes {
		sections = append(sections, page.Section{
			Title: "If power fails", Text: "Each step is another loss of power, and does not follow from the one before.",
			Runs: []*page.Run{a.timeline("power", a.crashes, len(a.states))},
		})
	}
	// The page lists the files' names, which may be as private as their data.
	return page.Format.WritePrivate(a.HTML, func(w io.Writer) error {
		return page.Write(w, &page.Page{
			Title: "Crash states of " + path.Base(r.Dir), Subtitle: strings.Join(r.Command, " "),
			Notes: slices.Concat(r.Doubts, r.Notes), Sections: sections,
		})
	})
}

// timeline shows the states from first up to end, after state 0. Its steps are
// numbered without gaps, which the page would take for thinning.
func (a *analysis) timeline(title string, first, end int) *page.Run {
	states := a.states[first:end]
	run := &page.Run{Title: title, Caption: viewsOf(states).String(), Readers: []string{a.Reader}}
	if a.Read != "" {
		run.Readers[0] = "--read"
	}
	if a.Cleanup != "" {
		run.Cleanup = "After " + a.Cleanup
	}
	skipped := max(first-1, 0)
	if first > 0 {
		run.Add(a.step(0), a.files(a.states[0].tree))
	}
	for i, keep := range page.Thin(len(states)-1, func(i int) bool { return first == 0 && states[i].view != states[i-1].view }) {
		if keep {
			step := a.step(first + i)
			step.Number -= skipped
			run.Add(step, a.files(states[i].tree))
		}
	}
	return run
}

func (a *analysis) step(number int) page.Step {
	s := a.states[number]
	step := page.Step{Number: number, Views: []page.View{{Class: string(s.view)}}, Cleaned: page.View{Class: string(s.cleanup)}}
	if number > 0 {
		step.Lane = "job"
		step.Text = a.replay.Describe(s.change)
	}
	if s.lost != "" {
		step.Text = fmt.Sprintf("state %d, after %s", number, step.Text)
		step.Fault = "power"
		step.Outcome = "lost: " + s.lost
	}
	if s.cleanup == Orphans {
		step.Cleaned = page.View{Class: string(model.Old), Note: "but other files differ"}
	}
	breaks := func(broken bool, g model.Guarantee) {
		if broken {
			step.Broken = append(step.Broken, string(g))
		}
	}
	breaks(s.view == model.Partial, model.AllOrNothing)
	breaks(s.cleanup.bad(), model.Cleanable)
	breaks(s.retry.bad(), model.ExactlyOnce)
	return step
}

// files leaves Seen unset for --read, since what that command opens is not known.
func (a *analysis) files(t *replay.Tree) map[string]page.File {
	files := map[string]page.File{}
	filled := map[string]bool{".": true}
	waits := a.Reader == model.Marker
	t.Each(func(e replay.Entry) { waits = waits && e.Path != model.MarkerName })
	t.Each(func(e replay.Entry) {
		filled[path.Dir(e.Path)] = true
		if e.Dir {
			if !filled[e.Path] {
				files[e.Path+"/"] = page.File{}
			}
			return
		}
		file := page.File{Label: fmt.Sprint(a.replay.Size(e.Content), " bytes")}
		if a.reader.sees(e.Path, false) && a.Read == "" {
			file.Label += map[model.Class]string{model.Old: ", old", model.New: ", new", model.Partial: ", neither old nor new"}[a.reader.Origin(e.Path, e.Content)]
			if !waits {
				file.Seen = 1
			}
		}
		files[e.Path] = file
	})
	return files
}
