package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
)

type costFlags struct {
	jobFlags
	latency                  time.Duration
	fileSize, copyRate, html string
}

func newCostCommand() *cobra.Command {
	var f costFlags
	cmd := &cobra.Command{
		Use:   "cost [COMMITTER...]",
		Short: "Store operations per phase, and estimates of how long job commit takes",
		Long:  "One run of each committer, task after task. Operations are counted; times are estimates from the rates that you give.",
		Example: `  commitcheck cost --tasks 1000
  commitcheck cost v1 v2 magic --tasks 1000 --store s3 --latency 50ms --copy-rate 10MiB
  commitcheck cost --tasks 10000 --html cost.html`,
		RunE: f.run,
	}
	f.addForSingleRun(cmd)
	flags := cmd.Flags()
	flags.DurationVar(&f.latency, "latency", 0, "time of one request to the store (default 1ms; on object stores 30ms)")
	flags.StringVar(&f.fileSize, "file-size", "128MiB", "size of a data file")
	flags.StringVar(&f.copyRate, "copy-rate", "64MiB", "what a store that renames by copying copies in a second")
	addOutputFile(cmd, &f.html, page.Format, "html", "also plot cost against job size, to this `file`")
	return cmd
}

func (f *costFlags) rates(cmd *cobra.Command, setup settings.Setup) (r jobcheck.Rates, err error) {
	switch {
	case f.latency < 0:
		return r, errors.New("--latency: must not be negative")
	case cmd.Flags().Changed("latency"):
		r.Latency = f.latency
	case setup.Profile().Objects():
		r.Latency = 30 * time.Millisecond
	default:
		r.Latency = time.Millisecond
	}
	r.FileSize, err = humanize.ParseBytes(f.fileSize)
	if err != nil {
		return r, fmt.Errorf("--file-size: %q is not a size, such as 128MiB", f.fileSize)
	}
	r.CopyRate, err = humanize.ParseBytes(strings.TrimSuffix(f.copyRate, "/s"))
	if err != nil || r.CopyRate == 0 {
		return r, fmt.Errorf("--copy-rate: %q is not a size above 0, such as 64MiB", f.copyRate)
	}
	return r, nil
}

func (f *costFlags) run(cmd *cobra.Command, names []string) error {
	defer f.close()
	f.setup = jobcheck.SingleRun(f.setup)
	req, err := f.request()
	if err != nil {
		return err
	}
	rates, err := f.rates(cmd, req.Setup)
	if err != nil {
		return err
	}
	ctx, cancel := f.context(cmd)
	defer cancel()
	subjects, err := f.subjects(ctx, names, builtinNames())
	if err != nil {
		return err
	}
	costs, err := jobcheck.Costs(ctx, subjects, req.Setup)
	if err != nil {
		return err
	}
	if f.json {
		err = report.CostJSON(cmd.OutOrStdout(), costs, rates)
	} else {
		report.Cost(cmd.OutOrStdout(), costs, rates)
	}
	if err != nil || f.html == "" {
		return err
	}
	bySize, err := jobcheck.CostsBySize(ctx, costs)
	if err != nil {
		return err
	}
	plots := report.CostPage(costs, bySize, rates)
	if err := page.Format.Write(f.html, func(w io.Writer) error { return page.WritePlots(w, plots) }); err != nil {
		return err
	}
	notify(cmd, "wrote "+f.html)
	return nil
}
