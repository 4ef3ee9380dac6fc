package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/inspect"
	"github.com/commitcheck/commitcheck/internal/report"
)

func newInspectCommand() *cobra.Command {
	var (
		options inspect.Options
		modes   = map[inspect.Mode]*bool{}
		asJSON  bool
		script  string
	)
	cmd := &cobra.Command{
		Use:   "inspect [PATH]",
		Short: "Diagnose the directory that a dead job left",
		Long: `Inspect says which committer was at work, how far it got, what readers see, and
whether deleting scratch is safe. It prints commands, and changes nothing itself.

PATH is a directory, or a file with a listing of one: the output of "hdfs dfs -ls -R",
"aws s3 ls --recursive", "gsutil ls -r" or "find", or lines of path, tab, size. Without
PATH, or with "-", the listing comes from standard input. A listing with times settles more.

An empty place looks the same after an overwrite deleted its data as before a first write.
If you know how the job was writing, give --append, --first-write or --overwrite.

Exit status: 0 safe or nothing to delete, 1 unsafe, 2 bad input, 3 unknown.`,
		Example: `  commitcheck inspect /data/events
  hdfs dfs -ls -R /data/events | commitcheck inspect
  gsutil ls -l -r gs://bucket/events | commitcheck inspect --append
  commitcheck inspect listing.txt --base s3://bucket --script roll-back`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && isTerminal(cmd.InOrStdin()) {
				return errors.New(`name a directory or a listing, or pipe a listing in; "-" reads one that you paste`)
			}
			signal.Reset(os.Interrupt, syscall.SIGTERM) // there is nothing to clean up, and reading may block
			for mode, given := range modes {
				if *given {
					options.Mode = mode
				}
			}
			r, err := inspect.Path(append(args, "-")[0], cmd.InOrStdin(), options)
			switch out := cmd.OutOrStdout(); {
			case err != nil:
			case script != "":
				return r.WriteScript(out, script)
			case asJSON:
				err = report.JSON(out, r)
			default:
				err = r.WriteText(out)
			}
			if err != nil {
				return err
			}
			return map[inspect.Verdict]error{inspect.Unsafe: statusBroken, inspect.Unknown: statusUnknown}[r.DeletingScratch]
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "write JSON")
	flags.StringVar(&script, "script", "", "print only this `plan`, as a shell script: clean-up, roll-back or roll-forward")
	flags.StringVar(&options.Base, "base", "", "the `place` that the listing's paths leave out: a directory, s3://bucket or hdfs://namenode")
	modes[inspect.Append] = flags.Bool("append", false, "the job was appending, so it deleted nothing")
	modes[inspect.FirstWrite] = flags.Bool("first-write", false, "the destination held no data before the job")
	modes[inspect.Overwrite] = flags.Bool("overwrite", false, "the job was overwriting the destination, or some of its partitions")
	complete(cmd, "script", []string{inspect.CleanUp, inspect.RollBack, inspect.RollForward})
	cmd.MarkFlagsMutuallyExclusive("json", "script")
	cmd.MarkFlagsMutuallyExclusive("append", "first-write", "overwrite")
	return cmd
}
