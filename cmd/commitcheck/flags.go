package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// settingFlag is one setting of a job as a flag.
type settingFlag struct {
	setting settings.Setting
	setup   *settings.Setup
}

func (f settingFlag) String() string { return f.setting.Default() }

func (f settingFlag) Set(value string) error {
	if bad, ok := errors.AsType[*settings.Error](f.setting.Set(f.setup, value)); ok {
		return errors.New(bad.Problem)
	}
	return nil
}

func (f settingFlag) Type() string {
	switch d := f.setting.Default(); {
	case d == "true":
		return "bool"
	case d[0] <= '9':
		return "int"
	}
	return "string"
}

// addSetupFlags adds a flag for each of a job's settings.
func addSetupFlags(cmd *cobra.Command, setup *settings.Setup) {
	cmd.Flags().SortFlags = false
	for _, t := range settings.Committer.Settings() {
		help := t.Help
		choices := t.Choices
		if choices != nil {
			help += ": " + strings.Join(choices, ", ")
		}
		if flag := cmd.Flags().VarPF(settingFlag{t, setup}, t.Name, "", help); flag.Value.Type() == "bool" {
			flag.NoOptDefVal = "true"
		}
		if t.Name == "faults" {
			completeList(cmd, t.Name, append(settings.Committer.Faults(""), "none", "all"))
		} else {
			complete(cmd, t.Name, choices)
		}
	}
}

// jobFlags are those of every command that runs a job.
type jobFlags struct {
	committerFlags
	setup      settings.Setup
	guarantees string
	timeout    time.Duration
	maxMemory  string
	threads    int
	json       bool
}

func (f *jobFlags) add(cmd *cobra.Command) {
	addSetupFlags(cmd, &f.setup)
	flags := cmd.Flags()
	flags.StringVar(&f.guarantees, "guarantees", "all", `guarantees to judge, with commas between; see "commitcheck list"`)
	completeList(cmd, "guarantees", append(settings.Names(model.Guarantees()), "all"))
	f.committerFlags.add(cmd)
	flags.DurationVar(&f.timeout, "timeout", 0, "give up after this long, such as 30s, and say what is known")
	flags.StringVar(&f.maxMemory, "max-memory", "4GiB", "give up when a search holds this much")
	flags.IntVar(&f.threads, "threads", 0, "threads per search; results do not depend on it (default one per core)")
	flags.BoolVar(&f.json, "json", false, "write JSON")
}

// addForSingleRun accepts the shared flags, but shows only those that bear on
// one run without faults.
func (f *jobFlags) addForSingleRun(cmd *cobra.Command) {
	f.add(cmd)
	for _, name := range []string{"attempts", "faults", "budget", "restart", "order", "coordinator", "guarantees", "max-memory", "threads"} {
		_ = cmd.Flags().MarkHidden(name)
	}
}

type timeLimit time.Duration

func (t timeLimit) Error() string {
	return fmt.Sprintf("the time limit of %v was reached", time.Duration(t))
}

// isUnknown reports whether err left a question open, rather than being bad input.
func isUnknown(err error) bool {
	_, harness := errors.AsType[sim.HarnessError](err)
	_, late := errors.AsType[timeLimit](err)
	return harness || late || errors.Is(err, errInterrupted)
}

func (f *jobFlags) context(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	if f.timeout == 0 {
		return context.WithCancel(cmd.Context())
	}
	return context.WithTimeoutCause(cmd.Context(), f.timeout, timeLimit(f.timeout))
}

func (f *jobFlags) request() (req jobcheck.Request, err error) {
	req.Threads = f.threads
	req.Guarantees = model.Guarantees()
	req.Setup, err = settings.Committer.Normal(f.setup)
	if err != nil {
		return req, fmt.Errorf("--%w", err)
	}
	chosen, err := settings.ChooseEach("--guarantees", strings.Split(f.guarantees, ","), append(model.Guarantees(), "all"))
	if err != nil {
		return req, err
	}
	if !slices.Contains(chosen, "all") {
		req.Guarantees = slices.DeleteFunc(req.Guarantees, func(g model.Guarantee) bool { return !slices.Contains(chosen, g) })
	}
	memory, err := humanize.ParseBytes(f.maxMemory)
	req.MaxMemory = int64(min(memory, 1<<62))
	switch {
	case err != nil || memory < 1<<20:
		return req, fmt.Errorf("--max-memory: %q is not a size of 1MiB or more, such as 500MiB or 4GiB", f.maxMemory)
	case f.timeout < 0:
		return req, errors.New("--timeout: must not be negative")
	case f.threads < 0 || f.threads > 1024:
		return req, errors.New("--threads: choose from 1 to 1024")
	}
	return req, nil
}
