package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/report/page"
)

func newSweepCommand() *cobra.Command {
	var f jobFlags
	var html htmlFlag
	cmd := &cobra.Command{
		Use:     "sweep COMMITTER",
		Short:   "What a crash leaves at each point of one run",
		Long:    "One run, with one attempt per task, task after task: a row before each step that changes the store, and one at the end.",
		Example: "  commitcheck sweep v1 --tasks 3\n  commitcheck sweep v2 --tasks 1000 --json\n  commitcheck sweep v1 v2 --html sweep.html",
		RunE: func(cmd *cobra.Command, names []string) error {
			defer f.close()
			f.setup = jobcheck.SingleRun(f.setup)
			req, err := f.request()
			if err != nil {
				return err
			}
			ctx, cancel := f.context(cmd)
			defer cancel()
			subjects, err := f.sweepSubjects(ctx, names, html != "" && !f.json)
			if err != nil {
				return err
			}
			for i, subject := range subjects {
				if i > 0 {
					fmt.Fprintln(cmd.OutOrStdout())
				}
				sweep, err := jobcheck.RunSweep(ctx, subject, req.Setup)
				if err == nil && f.json {
					err = report.SweepJSON(cmd.OutOrStdout(), sweep)
				} else if err == nil {
					report.Sweep(cmd.OutOrStdout(), sweep)
				}
				if err != nil {
					return err
				}
			}
			return html.write(cmd, func() (*page.Page, error) {
				section, err := jobcheck.SweepSection(ctx, subjects, req.Setup)
				return &page.Page{Title: "commitcheck sweep " + strings.Join(namesOf(subjects), " "), Sections: []page.Section{section}}, err
			})
		},
	}
	f.addForSingleRun(cmd)
	html.addFor(cmd, &f.setup)
	return cmd
}

// sweepSubjects returns exactly one committer, unless a page puts several side by side.
func (f *jobFlags) sweepSubjects(ctx context.Context, names []string, several bool) ([]jobcheck.Committer, error) {
	if several && len(names) > 0 {
		return f.subjects(ctx, names, nil)
	}
	if len(names) > 1 {
		return nil, errors.New("name one committer; sweep takes several only with --html, and without --json")
	}
	subject, err := f.subject(ctx, names)
	return []jobcheck.Committer{subject}, err
}
