package report

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

// maxPageFiles bounds the time to build a page, which pictures every file at every step.
const maxPageFiles = 2000

// FitsPage returns an error if the job is too large for the explorer.
func FitsPage(setup settings.Setup) error {
	setup, _ = settings.Committer.Normal(setup) // whoever runs the job reports a bad setting
	if files := setup.Jobs * setup.Tasks * setup.Files; files > maxPageFiles {
		return fmt.Errorf("a page shows jobs of up to %d files, and this one has %d", maxPageFiles, files)
	}
	return nil
}

// ScenarioRun plays a scenario for the explorer: on the committer that it names
// if newCommitter is nil.
func ScenarioRun(ctx context.Context, s *scenarios.Scenario, newCommitter func() committer.Committer) (run *page.Run, err error) {
	if newCommitter == nil {
		if newCommitter, err = s.NewCommitter(); err != nil {
			return nil, err
		}
	}
	explained := job.Property(s.Expect.Broken...) | job.RuleProperty(s.Expect.Misfits...)
	if run, err = timeline(ctx, newCommitter, settings.Setup(s.Setup), trace.Follow(s.Steps), explained); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	run.ID, run.OpenAtEnd = s.Name, true
	run.Title, _, _ = strings.Cut(cmp.Or(s.About, s.Name), "\n")
	run.Caption = cmp.Or(s.Class, s.Committer) + " " + run.Caption
	return run, nil
}

// timeline plays the script twice: to find the steps worth keeping, then to picture them.
func timeline(ctx context.Context, newCommitter func() committer.Committer, setup settings.Setup, script trace.Script, explained sim.PropertySet) (*page.Run, error) {
	if err := FitsPage(setup); err != nil {
		return nil, err
	}
	j, err := job.New(newCommitter, setup, job.AllProperties)
	if err != nil {
		return nil, err
	}
	var summaries []job.Summary
	replayer := trace.Replayer{System: &j.System, Properties: job.Property(model.Guarantees()...) | explained}
	replayer.Watch = func(s *sim.State, _ *trace.Step) { summaries = append(summaries, job.Summarize(s)) }
	played, err := replayer.Replay(ctx, script)
	if err != nil {
		return nil, err
	}
	keep := page.Thin(len(played.Steps), func(i int) bool {
		before, after := summaries[i-1], summaries[i]
		return before.Phase != after.Phase || before.Class != after.Class || played.Steps[i-1].Transition.Fault != sim.None
	})

	run := &page.Run{Caption: settings.Committer.Describe(j.Setup), Readers: j.Readers(), Cleanup: "After deleting " + cmp.Or(strings.Join(j.Scratch, " and "), "nothing"), MarksScratch: true}
	var views []page.View
	number, stale := 0, true
	replayer.Watch = func(s *sim.State, taken *trace.Step) {
		stale = stale || taken.Changed || taken.Transition.Fault != sim.None
		if number < len(keep) && keep[number] {
			var files map[string]page.File
			if stale {
				views, files = observe(s)
			}
			step := pageStep(s, taken)
			step.Number, step.Views, stale = number, views, false
			run.Add(step, files)
		}
		number++
	}
	if _, err = replayer.Replay(ctx, script); err != nil {
		return nil, err
	}
	for ; explained != 0; explained &= explained - 1 {
		if why := played.Explanations[explained&-explained]; why != "" {
			run.Ending += why + "\n"
		}
	}
	return run, nil
}

func observe(s *sim.State) (views []page.View, files map[string]page.File) {
	p := job.Observe(s)
	for _, v := range p.Views {
		views = append(views, page.View{Class: string(v.Class), Note: v.Note})
	}
	files = make(map[string]page.File, len(p.Files))
	for _, f := range p.Files {
		files[f.Path] = page.File{Label: f.Label, Seen: f.Seen, Scratch: f.Scratch}
	}
	return views, files
}

// pageStep words a step, which is nil before the first, and judges the state after it.
func pageStep(s *sim.State, taken *trace.Step) page.Step {
	summary := job.Summarize(s)
	step := page.Step{Phase: summary.Phase.String()}
	var broken sim.PropertySet
	if taken != nil {
		step.Lane, step.Text, step.Outcome, step.Fault = taken.Who, taken.What, taken.Outcome, taken.Fault
		broken = taken.Evaluation.Broken
	}
	for _, g := range model.Guarantees() {
		if broken&job.Property(g) != 0 {
			step.Broken = append(step.Broken, string(g))
		}
	}
	switch {
	case summary.Restored:
		step.Cleaned = page.View{Class: string(model.Old), Note: "as before the job"}
	case broken&job.Property(model.Cleanable) != 0:
		step.Cleaned = page.View{Class: string(model.Partial), Note: "neither the old tree nor the whole output"}
	default:
		step.Cleaned = page.View{Class: string(model.New), Note: "the whole output"}
	}
	return step
}
