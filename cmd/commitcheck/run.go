package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/scenarios"
)

type runFlags struct {
	committerFlags
	json bool
	html htmlFlag
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:     "run SCENARIO...",
		Short:   "Replay scenario files, or built-in ones by name, and check what they expect",
		Example: "  commitcheck run v1-merge-window\n  commitcheck run counterexamples/*.yaml",
		Args: func(cmd *cobra.Command, names []string) error {
			var inputs []input
			for _, name := range names {
				inputs = append(inputs, input{"the scenario", name})
			}
			return checkFiles(cmd, inputs, nil)
		},
		RunE: f.run,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return scenarioNames(), cobra.ShellCompDirectiveDefault
		},
	}
	f.addJVM(cmd)
	cmd.Flags().BoolVar(&f.json, "json", false, "write JSON")
	f.html.add(cmd)
	return cmd
}

func scenarioNames() (names []string) {
	for _, s := range scenarios.Builtins() {
		names = append(names, s.Name)
	}
	return names
}

func (f *runFlags) run(cmd *cobra.Command, names []string) error {
	defer f.close()
	if len(names) == 0 {
		return fmt.Errorf("name a scenario file, or one of %s", strings.Join(scenarioNames(), ", "))
	}
	var replays []report.Replay
	var status error
	for _, name := range names {
		replay, err := f.replay(cmd.Context(), name)
		if errors.Is(err, scenarios.ErrUnmet) {
			status = statusBroken
		} else if err != nil {
			return err
		}
		replays = append(replays, replay)
	}
	status = cmp.Or(f.html.writeReplays(cmd, replays), status)
	if f.json {
		return cmp.Or(report.ReplaysJSON(cmd.OutOrStdout(), replays), status)
	}
	report.Replays(cmd.OutOrStdout(), replays)
	return status
}

func (f *runFlags) replay(ctx context.Context, name string) (r report.Replay, err error) {
	r.Scenario, err = scenarios.Load(name)
	if errors.Is(err, fs.ErrNotExist) {
		r.Scenario = scenarios.Builtin(name)
		if r.Scenario == nil {
			return r, fmt.Errorf("no file or built-in scenario %q; the built-in ones are %s", name, strings.Join(scenarioNames(), ", "))
		}
	} else if err != nil {
		return r, err
	}
	if class := cmp.Or(f.class, r.Scenario.Class); class != "" {
		subject, err := f.java(ctx, class, r.Scenario.Conf)
		if err != nil {
			return r, err
		}
		r.NewCommitter = subject.New
	}
	r.Outcome, err = r.Scenario.Replay(ctx, r.NewCommitter)
	return r, err
}
