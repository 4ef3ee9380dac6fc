package jobcheck

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

// maxPageFiles bounds the time to build a page, which looks at every file at every step.
const maxPageFiles = 2000

// FitsPage returns an error if the job is too large for the explorer.
func FitsPage(setup settings.Setup) error {
	setup, _ = settings.Committer.Normal(setup) // whoever runs the job reports a bad setting
	if files := setup.Jobs * setup.Tasks * setup.Files; files > maxPageFiles {
		return fmt.Errorf("a page shows jobs of up to %d files, and this one has %d", maxPageFiles, files)
	}
	return nil
}

// Illustrate lets a report on the committer be drawn as a page.
func Illustrate(r *check.Report, c Committer, req Request) {
	r.Timeline = func(ctx context.Context, example *check.Counterexample) (*page.Run, error) {
		own := req
		own.Setup = example.Subject.Setup
		return Timeline(ctx, c, own, trace.Follow(example.Steps), example.Property)
	}
	if r.Refusal == "" {
		r.Overview = func(ctx context.Context) ([]page.Section, error) {
			section, err := SweepSection(ctx, []Committer{c}, r.Setup)
			return []page.Section{section}, err
		}
	}
}

// SweepSection puts a run without faults of each committer side by side.
func SweepSection(ctx context.Context, committers []Committer, setup settings.Setup) (page.Section, error) {
	section := page.Section{
		Title: "What a crash leaves, step by step",
		Text:  "One run without faults, task after task (coverage recorded). A bar shows what the reader sees if everything stops there.",
	}
	for _, c := range committers {
		run, err := Timeline(ctx, c, Request{Setup: SingleRun(setup)}, trace.InTurn)
		if err != nil {
			return section, fmt.Errorf("%s: %w", c.Name, err)
		}
		run.Title = c.Name
		section.Runs = append(section.Runs, run)
	}
	return section, nil
}

// Timeline plays the script under the request's setup, for the page. Its end
// says what is wrong with the explained properties.
func Timeline(ctx context.Context, c Committer, req Request, script trace.Script, explained ...string) (*page.Run, error) {
	if err := FitsPage(req.Setup); err != nil {
		return nil, err
	}
	req.Guarantees = model.Guarantees()
	if req.Invariants != nil {
		req.Guarantees = append(req.Guarantees, model.Invariant)
	}
	req.Rules = nil
	simulation, j, err := Simulate(c, req)
	if err != nil {
		return nil, err
	}
	return simulation.Timeline(ctx, illustrator{j}, script, sim.PropertiesNamed(j.Properties, explained...))
}

type illustrator struct{ *job.Job }

func (j illustrator) NewRun() *page.Run {
	return &page.Run{Readers: j.Readers(), Cleanup: "After deleting " + cmp.Or(strings.Join(j.Scratch, " and "), "nothing"), MarksScratch: true}
}

func (illustrator) Files(s *sim.State) (views []page.View, files map[string]page.File) {
	observed := job.Observe(s)
	for _, v := range observed.Views {
		views = append(views, page.View{Class: string(v.Class), Note: v.Note})
	}
	files = make(map[string]page.File, len(observed.Files))
	for _, f := range observed.Files {
		files[f.Path] = page.File{Label: f.Label, Seen: f.Seen, Scratch: f.Scratch}
	}
	return views, files
}

func (illustrator) Cleaned(s *sim.State, broken sim.PropertySet) page.View {
	switch {
	case job.Summarize(s).Restored:
		return page.View{Class: string(model.Old), Note: "as before the job"}
	case broken&job.Property(model.Cleanable) != 0:
		return page.View{Class: string(model.Partial), Note: "neither the old tree nor the whole output"}
	}
	return page.View{Class: string(model.New), Note: "the whole output"}
}
