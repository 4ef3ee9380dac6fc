package report

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

const (
	sweepTitle = "What a crash leaves, step by step"
	sweepText  = "One run without faults, task after task. A bar shows what the reader sees if everything stops there."
)

// SweepPage puts a run without faults of each committer side by side.
func SweepPage(ctx context.Context, subjects []check.Subject, setup settings.Setup) (*page.Page, error) {
	section := page.Section{Title: sweepTitle, Text: sweepText}
	var names []string
	for _, subject := range subjects {
		run, err := plainRun(ctx, subject, setup)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", subject.Name, err)
		}
		section.Runs, names = append(section.Runs, run), append(names, subject.Name)
	}
	return &page.Page{Title: "commitcheck sweep " + strings.Join(names, " "), Sections: []page.Section{section}}, nil
}

func plainRun(ctx context.Context, subject check.Subject, setup settings.Setup) (*page.Run, error) {
	run, err := timeline(ctx, subject.New, check.SingleRun(setup), trace.InTurn, 0)
	if err == nil {
		run.Title = subject.Name
	}
	return run, err
}

// VerdictsPage has the table of verdicts, each broken one with its
// counterexample, beside a run without faults of each committer. A run that
// cannot be shown gets a note, since the verdicts are still worth having.
func VerdictsPage(ctx context.Context, command string, reports []*check.Report) *page.Page {
	p := &page.Page{
		Title: "commitcheck " + command, Subtitle: settings.Committer.Describe(reports[0].Setup),
		Table: &page.Table{Title: "Verdicts"}, Sections: []page.Section{{Title: sweepTitle, Text: sweepText}},
	}
	for _, result := range reports[0].Results {
		p.Table.Rows = append(p.Table.Rows, page.Row{Name: result.Name, Help: model.Guarantee(result.Name).Meaning()})
	}
	rule := page.Row{Name: "output appears", Help: "The strictest rule that fits every view."}
	for _, r := range reports {
		p.Table.Columns = append(p.Table.Columns, r.Subject.Name)
		p.Notes = append(p.Notes, searchNote(r))
		for i, result := range r.Results {
			cell, err := verdictCell(ctx, r.Subject, result)
			if p.Table.Rows[i].Cells = append(p.Table.Rows[i].Cells, cell); err != nil {
				p.Notes = append(p.Notes, fmt.Sprintf("A counterexample is not shown: %v.", err))
			}
		}
		rule.Cells = append(rule.Cells, page.Cell{Detail: ruleOf(r)})
		if r.Refusal != "" {
			continue
		}
		if run, err := plainRun(ctx, r.Subject, r.Setup); err != nil {
			p.Notes = append(p.Notes, fmt.Sprintf("The run of %s without faults is not shown: %v.", r.Subject.Name, err))
		} else {
			p.Sections[0].Runs = append(p.Sections[0].Runs, run)
		}
	}
	p.Table.Rows = append(p.Table.Rows, rule)
	return p
}

func verdictCell(ctx context.Context, subject check.Subject, result check.Result) (cell page.Cell, err error) {
	cell = page.Cell{Verdict: string(result.Verdict), Help: result.Reason}
	if result.Verdict == model.Broken {
		cell.Detail = strings.Join(result.PhaseNames(), ", ")
		// After Ctrl-C, what is known is still shown.
		cell.Run, err = ScenarioRun(context.WithoutCancel(ctx), result.Scenario, subject.New)
	}
	return cell, err
}

// searchNote says how far a committer's verdicts can be trusted.
func searchNote(r *check.Report) string {
	name := r.Subject.Name
	if r.Subject.Why != "" {
		name += " (" + r.Subject.Why + ")"
	}
	if r.Refusal != "" {
		return fmt.Sprintf("%s is n/a: %s.", name, r.Refusal)
	}
	note := fmt.Sprintf("%s: searched all %s states.", name, humanize.Comma(int64(r.States)))
	if r.Incomplete != nil {
		note = fmt.Sprintf("%s is not proved: %v.", name, r.Incomplete)
	}
	if len(r.Assumptions) > 0 {
		note += " Assumes: " + strings.Join(r.Assumptions, "; ") + "."
	}
	return note
}

// ReplaysPage puts the scenarios side by side.
func ReplaysPage(ctx context.Context, replays []Replay) (*page.Page, error) {
	section := page.Section{Title: "Scenarios"}
	for _, r := range replays {
		run, err := ScenarioRun(ctx, r.Scenario, r.NewCommitter)
		if err != nil {
			return nil, err
		}
		if r.Outcome.Unmet != nil {
			run.Title = "FAIL: " + run.Title
			run.Ending += "Not as expected: " + strings.Join(r.Outcome.Unmet, "; ") + ".\n"
		}
		section.Runs = append(section.Runs, run)
	}
	if len(replays) == 1 {
		section.Title, section.Text = replays[0].Scenario.Name, replays[0].Scenario.About
	}
	return &page.Page{Title: "commitcheck run", Sections: []page.Section{section}}, nil
}
