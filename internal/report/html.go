package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/scenarios"
)

// VerdictsPage has the table of verdicts, each broken one with its
// counterexample, beside each subject's overview. A run that cannot be shown
// gets a note, since the verdicts are still worth having.
func VerdictsPage(ctx context.Context, title string, reports []*check.Report) *page.Page {
	p := &page.Page{Title: title, Subtitle: reports[0].Bounds(), Table: &page.Table{Title: "Verdicts"}}
	for _, result := range reports[0].Results {
		p.Table.Rows = append(p.Table.Rows, page.Row{Name: result.Name, Help: result.Meaning})
	}
	rule := page.Row{Name: "output appears", Help: "The strictest rule that fits every view."}
	for _, r := range reports {
		p.Table.Columns = append(p.Table.Columns, r.Name)
		p.Notes = slices.Concat(p.Notes, []string{searchNote(r)}, r.Notes)
		for i, result := range r.Results {
			cell, err := verdictCell(ctx, r, result)
			if err != nil {
				p.Notes = append(p.Notes, fmt.Sprintf("A counterexample is not shown: %v.", err))
			}
			p.Table.Rows[i].Cells = append(p.Table.Rows[i].Cells, cell)
		}
		rule.Cells = append(rule.Cells, page.Cell{Detail: ruleOf(r)})
		if err := addOverview(ctx, p, r); err != nil {
			p.Notes = append(p.Notes, fmt.Sprintf("A run without faults is not shown: %v.", err))
		}
	}
	if reports[0].Kind == settings.Committer {
		p.Table.Rows = append(p.Table.Rows, rule)
	}
	if p.Sections == nil {
		p.Sections = []page.Section{{}} // a page needs one
	}
	return p
}

// addOverview puts the runs of sections that have the same title side by side.
func addOverview(ctx context.Context, p *page.Page, r *check.Report) error {
	if r.Overview == nil {
		return nil
	}
	sections, err := r.Overview(ctx)
	for _, section := range sections {
		if i := slices.IndexFunc(p.Sections, func(s page.Section) bool { return s.Title == section.Title }); i >= 0 {
			p.Sections[i].Runs = append(p.Sections[i].Runs, section.Runs...)
		} else {
			p.Sections = append(p.Sections, section)
		}
	}
	return err
}

func verdictCell(ctx context.Context, r *check.Report, result check.Result) (page.Cell, error) {
	cell := page.Cell{Verdict: string(result.Verdict), Help: result.Reason, Detail: strings.Join(result.PhaseNames(), ", ")}
	if result.Counterexample == nil || r.Timeline == nil {
		return cell, nil
	}
	// After Ctrl-C, what is known is still shown.
	run, err := r.Timeline(context.WithoutCancel(ctx), result.Counterexample)
	if err != nil {
		return cell, err
	}
	cell.Run = titled(run, Scenario(result.Counterexample))
	return cell, nil
}

func titled(run *page.Run, s *scenarios.Scenario) *page.Run {
	run.ID = s.Name
	run.OpenAtEnd = true
	run.Title, _, _ = strings.Cut(cmp.Or(s.About, s.Name), "\n")
	run.Caption = cmp.Or(s.Class, s.Committer, s.Function, s.Program) + " " + run.Caption
	return run
}

// searchNote says how far a subject's verdicts can be trusted.
func searchNote(r *check.Report) string {
	if r.Refusal != "" {
		return fmt.Sprintf("%s is n/a: %s.", named(r.Subject), r.Refusal)
	}
	note := fmt.Sprintf("%s: coverage %s. %s", named(r.Subject), r.Coverage, extent(r))
	if len(r.Assumptions) > 0 {
		note += " Assumes: " + strings.Join(r.Assumptions, "; ") + "."
	}
	return note
}

// ScenarioRun plays a committer's scenario for the page: on the committer that
// it names if newCommitter is nil.
func ScenarioRun(ctx context.Context, s *scenarios.Scenario, newCommitter func() committer.Committer) (run *page.Run, err error) {
	if newCommitter == nil {
		newCommitter, err = s.NewCommitter()
		if err != nil {
			return nil, err
		}
	}
	explained := slices.Concat(settings.Names(s.Expect.Broken), settings.Names(s.Expect.Misfits))
	req := jobcheck.Request{Setup: settings.Setup(s.Setup)}
	run, err = jobcheck.Timeline(ctx, jobcheck.Committer{New: newCommitter}, req, trace.Follow(s.Steps), explained...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return titled(run, s), nil
}

// ReplaysPage puts the scenarios side by side.
func ReplaysPage(ctx context.Context, replays []Replay) (*page.Page, error) {
	section := page.Section{Title: "Scenarios"}
	var notes []string
	for _, r := range replays {
		played := *r.Scenario
		if r.Outcome.Searched != "" {
			played.Steps = r.Outcome.Found
			notes = append(notes, r.Outcome.Searched)
		}
		run, err := ScenarioRun(ctx, &played, r.NewCommitter)
		if err != nil {
			return nil, err
		}
		if r.Outcome.Unmet != nil {
			run.Title = "FAIL: " + run.Title
			run.Ending += "Not as expected: " + strings.Join(r.Outcome.Unmet, "; ") + ".\n"
		}
		run.Caption += "; coverage " + string(r.coverage())
		section.Runs = append(section.Runs, run)
	}
	if len(replays) == 1 {
		section.Title = replays[0].Scenario.Name
		section.Text = replays[0].Scenario.About
	}
	return &page.Page{Title: "commitcheck run", Notes: notes, Sections: []page.Section{section}}, nil
}
