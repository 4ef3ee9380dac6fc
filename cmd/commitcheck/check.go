package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/settings"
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
	f.save.add(cmd, "save")
	f.html.addFor(cmd, &f.setup)
	f.gate.add(cmd, settings.Committer, &f.setup)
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
		req.Random = true
		req.Runs = f.runs
		req.Seed = f.seed
	case cmd.Flags().Changed("seed") || f.runs != 0:
		return errors.New("--seed and --runs need --random")
	}
	ctx, cancel := f.context(cmd)
	defer cancel()
	subject, err := f.subject(ctx, names)
	if err != nil {
		return err
	}
	if err := cmp.Or(f.save.check(cmd, subject.Name, req.Guarantees), f.gate.checkSave(req.Setup, subject.Name)); err != nil {
		return err
	}
	var done func()
	req.Progress, done = progress(cmd)
	r, err := jobcheck.Run(ctx, subject, req)
	done()
	if err != nil {
		return err
	}
	if r.Refusal != "" {
		return fmt.Errorf("%s refuses this job: %s", subject.Name, r.Refusal)
	}
	err = f.gate.print(cmd, r, f.json)
	if err := errors.Join(err, f.save.write(cmd, r), f.html.writeVerdicts(cmd, r)); err != nil {
		return err
	}
	return f.gate.conclude(ctx, cmd, statusOf(r), r)
}

// statusOf returns the exit status that a report calls for. A clean random search is fine.
func statusOf(r *check.Report) error {
	switch {
	case r.Any(model.Broken):
		return statusBroken
	case r.Incomplete != nil && !r.Random():
		return statusUnknown
	}
	return nil
}
