package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/settings"
)

func newCompareCommand() *cobra.Command {
	var f jobFlags
	var html htmlFlag
	var gate gateFlags
	cmd := &cobra.Command{
		Use:     "compare [COMMITTER...]",
		Short:   "Which committer keeps which guarantee, and where it breaks",
		Example: "  commitcheck compare\n  commitcheck compare --store s3 --dest overwrite\n  commitcheck compare v1 swap --faults all",
		RunE: func(cmd *cobra.Command, names []string) error {
			defer f.close()
			req, err := f.request()
			if err != nil {
				return err
			}
			ctx, cancel := f.context(cmd)
			defer cancel()
			subjects, err := f.subjects(ctx, names, builtinNames())
			if err != nil {
				return err
			}
			if err := gate.checkSave(req.Setup, namesOf(subjects)...); err != nil {
				return err
			}
			var done func()
			req.Progress, done = progress(cmd)
			reports, err := jobcheck.Compare(ctx, subjects, req)
			done()
			if err != nil {
				return err
			}
			if f.json {
				err = report.CompareJSON(cmd.OutOrStdout(), reports)
			} else {
				report.Compare(cmd.OutOrStdout(), reports)
			}
			if err := errors.Join(err, html.writeVerdicts(cmd, reports...)); err != nil {
				return err
			}
			for _, r := range reports {
				if r.Incomplete != nil {
					err = statusUnknown
				}
			}
			return gate.conclude(ctx, cmd, err, reports...)
		},
	}
	f.add(cmd)
	html.addFor(cmd, &f.setup)
	gate.add(cmd, settings.Committer, &f.setup)
	return cmd
}
