package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/gate"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/settings"
)

// gateFlags are what check, compare and record do for CI.
type gateFlags struct {
	path, savePath, junit string
	kind                  settings.Kind
	baseline              *gate.Baseline // read from path
}

// add also reads the baseline before the command's own checks, since it can
// give the setup.
func (f *gateFlags) add(cmd *cobra.Command, kind settings.Kind, setup *settings.Setup) {
	f.kind = kind
	addInputFile(cmd, &f.path, "baseline", "fail only on what is worse than in this `file`, whose setup is the default")
	addOutputFile(cmd, &f.savePath, gate.Format, "save-baseline", "save verdicts, phases and operation counts to this `file`, and keep its other entries")
	addOutputFile(cmd, &f.junit, report.JUnitFormat, "junit", "also write JUnit XML to this `file`")
	ownChecks := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if err := f.load(cmd, setup); err != nil || ownChecks == nil {
			return err
		}
		return ownChecks(cmd, args)
	}
}

func (f *gateFlags) load(cmd *cobra.Command, setup *settings.Setup) (err error) {
	if random, _ := cmd.Flags().GetBool("random"); random && f.path+f.savePath != "" {
		return errors.New("--random proves nothing, so it cannot make or meet a baseline")
	}
	if f.path == "" {
		return nil
	}
	f.baseline, err = gate.Load(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--baseline: %w; make it with --save-baseline", err)
	}
	if err != nil {
		return err
	}
	*setup, err = f.baseline.Agree(f.kind, *setup)
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}

// checkSave refuses, before the search, a baseline that could not be saved after it.
func (f *gateFlags) checkSave(setup settings.Setup, names ...string) error {
	if f.savePath == "" {
		return nil
	}
	if err := gate.CheckSave(f.savePath, f.kind, setup, names...); err != nil {
		return fmt.Errorf("--save-baseline: %w", err)
	}
	return nil
}

// print writes one subject's report. Against a baseline, only the counterexamples
// of what is worse matter, and conclude writes those.
func (f *gateFlags) print(cmd *cobra.Command, r *check.Report, asJSON bool) error {
	switch {
	case asJSON:
		return report.CheckJSON(cmd.OutOrStdout(), r)
	case f.baseline != nil:
		report.Verdicts(cmd.OutOrStdout(), r)
	default:
		report.Check(cmd.OutOrStdout(), r)
	}
	return nil
}

// conclude compares, saves and writes what the flags ask for. It returns the
// command's status: the usual one, unless there is a baseline to meet or to save.
func (f *gateFlags) conclude(ctx context.Context, cmd *cobra.Command, usual error, reports ...*check.Report) error {
	var now *gate.Baseline
	var outcome *gate.Outcome
	status := usual
	if f.path+f.savePath != "" {
		now = gate.Measure(ctx, reports)
		status = nil
		if now.Incomplete() != nil {
			status = statusUnknown
		}
	}
	if f.baseline != nil {
		outcome = f.baseline.Compare(context.WithoutCancel(ctx), now)
		if len(outcome.Worse()) > 0 {
			status = statusBroken
		}
		out := cmd.OutOrStdout()
		if json, _ := cmd.Flags().GetBool("json"); json {
			out = cmd.ErrOrStderr()
		}
		fmt.Fprintln(out)
		report.Gate(out, f.path, outcome)
	}
	if f.junit != "" {
		if err := report.JUnitFormat.Write(f.junit, func(w io.Writer) error { return report.JUnit(w, reports, outcome) }); err != nil {
			return err
		}
	}
	switch {
	case f.savePath == "":
	case errors.Is(status, statusBroken):
		notify(cmd, f.savePath+" is not saved. To accept what is worse, leave out --baseline.")
	case status != nil:
		notify(cmd, fmt.Sprintf("%s is not saved: %s.", f.savePath, strings.ReplaceAll(now.Incomplete().Error(), "\n", "; ")))
	default:
		status = now.Save(f.savePath)
		if status == nil {
			notify(cmd, "saved "+f.savePath)
		}
	}
	return status
}
