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

func (j *oracle) writeHTML(r *Report) error {
	sections := []page.Section{{Title: "If the job dies", Runs: []*page.Run{j.timeline("crash", 0, j.crashes)}}}
	sections[0].Runs[0].Ending = r.verdictLine()
	if len(j.states) > j.crashes {
		sections = append(sections, page.Section{
			Title: "If power fails", Text: "Each step is another loss of power, and does not follow from the one before.",
			Runs: []*page.Run{j.timeline("power", j.crashes, len(j.states))},
		})
	}
	// The page lists the files' names, which may be as private as their data.
	return page.Format.WritePrivate(j.HTML, func(w io.Writer) error {
		return page.Write(w, &page.Page{
			Title: "Crash states of " + path.Base(r.Dir), Subtitle: strings.Join(r.Command, " "),
			Notes: slices.Concat(r.Doubts, r.Notes), Sections: sections,
		})
	})
}

// timeline shows the states from first up to end, after state 0. Its steps are
// numbered without gaps, which the page would take for thinning.
func (j *oracle) timeline(title string, first, end int) *page.Run {
	states := j.states[first:end]
	run := &page.Run{Title: title, Caption: viewsOf(states).String(), Readers: []string{j.Reader}}
	if j.Read != "" {
		run.Readers[0] = "--read"
	}
	if j.Cleanup != "" {
		run.Cleanup = "After " + j.Cleanup
	}
	skipped := max(first-1, 0)
	if first > 0 {
		run.Add(j.step(0), j.files(j.states[0].tree))
	}
	for i, keep := range page.Thin(len(states)-1, func(i int) bool { return first == 0 && states[i].view != states[i-1].view }) {
		if keep {
			step := j.step(first + i)
			step.Number -= skipped
			run.Add(step, j.files(states[i].tree))
		}
	}
	return run
}

func (j *oracle) step(number int) page.Step {
	s := j.states[number]
	step := page.Step{Number: number, Views: []page.View{{Class: string(s.view)}}, Cleaned: page.View{Class: string(s.cleanup)}}
	if number > 0 {
		step.Lane, step.Text = "job", j.run.Describe(s.change)
	}
	if s.lost != "" {
		step.Text, step.Fault, step.Outcome = fmt.Sprintf("state %d, after %s", number, step.Text), "power", "lost: "+s.lost
	}
	if s.cleanup == Litter {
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
func (j *oracle) files(t *replay.Tree) map[string]page.File {
	files, filled := map[string]page.File{}, map[string]bool{".": true}
	waits := j.Reader == model.Marker
	t.Each(func(e replay.Entry) { waits = waits && e.Path != model.MarkerName })
	t.Each(func(e replay.Entry) {
		if filled[path.Dir(e.Path)] = true; e.Dir {
			if !filled[e.Path] {
				files[e.Path+"/"] = page.File{}
			}
			return
		}
		file := page.File{Label: fmt.Sprint(j.run.Size(e.Content), " bytes")}
		if j.reader.sees(e.Path, false) && j.Read == "" {
			file.Label += map[model.Class]string{model.Old: ", old", model.New: ", new", model.Partial: ", neither old nor new"}[j.reader.Origin(e.Path, e.Content)]
			if !waits {
				file.Seen = 1
			}
		}
		files[e.Path] = file
	})
	return files
}
