package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
)

// htmlFlag is the file for the explorer's page, or "" for none.
type htmlFlag string

func (f *htmlFlag) add(cmd *cobra.Command) {
	addOutputFile(cmd, (*string)(f), page.Format, "html", "also write a page to step through, to this `file`")
	_ = cmd.MarkFlagFilename("html", "html")
}

// addFor also refuses, before any search, a job that is too large for a page.
func (f *htmlFlag) addFor(cmd *cobra.Command, setup *settings.Setup) {
	f.add(cmd)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if err := jobcheck.FitsPage(*setup); *f != "" && err != nil {
			return fmt.Errorf("--html: %w", err)
		}
		return nil
	}
}

// write builds and writes the page, if one is wanted.
func (f htmlFlag) write(cmd *cobra.Command, build func() (*page.Page, error)) error {
	if f == "" {
		return nil
	}
	p, err := build()
	if err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	if err := page.Format.Write(string(f), func(w io.Writer) error { return page.Write(w, p) }); err != nil {
		return err
	}
	notify(cmd, "wrote "+string(f))
	return nil
}

func (f htmlFlag) writeVerdicts(cmd *cobra.Command, reports ...*check.Report) error {
	return f.write(cmd, func() (*page.Page, error) {
		return report.VerdictsPage(cmd.Context(), cmd.CommandPath(), reports), nil
	})
}

func (f htmlFlag) writeReplays(cmd *cobra.Command, replays []report.Replay) error {
	return f.write(cmd, func() (*page.Page, error) { return report.ReplaysPage(cmd.Context(), replays) })
}
