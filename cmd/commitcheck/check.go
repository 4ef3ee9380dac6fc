package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/model"
)

type checkFlags struct {
	jobFlags
	random bool
	seed   uint64
	runs   int
	save   saveFlag
	html   htmlFlag
	gate   gateFlags
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check COMMITTER",
		Short: "One committer in depth, with counterexamples",
		Example: `  commitcheck check v2
  commitcheck check v1 --faults kill,error --guarantees all-or-nothing --save counterexamples
  commitcheck check --conf-file spark-defaults.conf
  commitcheck check manifest --tasks 50 --random --seed 7`,
		RunE: f.run,
	}
	f.add(cmd)
	cmd.Flags().BoolVar(&f.random, "random", false, "try runs chosen by chance instead of all: for large jobs, and never a proof")
	cmd.Flags().Uint64Var(&f.seed, "seed", 1, "with --random, the seed")
	cmd.Flags().IntVar(&f.runs, "runs", 0, "with --random, how many (default 1000, fewer for a large job)")
	f.save.add(cmd)
	f.html.addFor(cmd, &f.setup)
	f.gate.add(cmd, &f.setup)
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, names []string) error {
	defer f.close()
	req, err := f.request()
	switch {
	case err != nil:
		return err
	case f.runs < 0 || f.runs == 0 && cmd.Flags().Changed("runs"):
		return errors.New("--runs: must be at least 1")
	case f.random:
		req.Random, req.Runs, req.Seed = true, f.runs, f.seed
	case cmd.Flags().Changed("seed") || f.runs != 0:
		return errors.New("--seed and --runs need --random")
	}
	ctx, cancel := f.context(cmd)
	defer cancel()
	subject, err := f.subject(ctx, names)
	if err != nil {
		return err
	}
	if err := cmp.Or(f.save.check(cmd, subject, req.Guarantees), f.gate.checkSave(req.Setup, subject)); err != nil {
		return err
	}
	var done func()
	req.Progress, done = progress(cmd)
	r, err := check.Run(ctx, subject, req)
	if done(); err != nil {
		return err
	}
	if r.Refusal != "" {
		return fmt.Errorf("%s refuses this job: %s", subject.Name, r.Refusal)
	}
	if f.json {
		err = report.CheckJSON(cmd.OutOrStdout(), r)
	} else if f.gate.baseline != nil {
		report.Verdicts(cmd.OutOrStdout(), r)
	} else {
		report.Check(cmd.OutOrStdout(), r)
	}
	switch err = errors.Join(err, f.save.write(cmd, r), f.html.writeVerdicts(cmd, r)); {
	case err != nil:
		return err
	case r.Any(model.Broken):
		err = statusBroken
	case r.Incomplete != nil && !r.Random():
		err = statusUnknown
	}
	return f.gate.conclude(ctx, cmd, err, r)
}
