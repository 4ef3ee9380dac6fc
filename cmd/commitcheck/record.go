package main

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/record"
	"github.com/commitcheck/commitcheck/internal/record/recording"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
)

var recordFaults = []string{"kill", "power", "all"}

func newRecordCommand() *cobra.Command {
	var (
		options record.Options
		asJSON  bool
		faults  string
	)
	cmd := &cobra.Command{
		Use:   "record --dir DIR [flags] -- COMMAND...",
		Short: "Run a real program once, and judge every state that a crash could leave",
		Long: `Record runs COMMAND once, for real, and records each change under DIR. It then rebuilds
every state in which a crash could have left DIR, and says which are old, partial and new.

--read, --cleanup and --retry run once per distinct state, and find a copy of that state
at DIR's own path. All that they write, anywhere, is thrown away, and they reach no
network. Recording and those commands need Linux.

Exit status: 0 fine, 1 a state is partial or a cleanup or retry went wrong, 2 bad usage,
a failed job or a gap in the recording, 3 unknown.`,
		Example: `  commitcheck record --dir out --save job.recording -- spark-submit job.py
  commitcheck record --open job.recording --cleanup 'rm -rf out/_temporary'
  commitcheck record --open job.recording --state 30 --to crashed`,
		Args: func(cmd *cobra.Command, args []string) error { return checkRecordFiles(cmd, args, options) },
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen, err := settings.ChooseEach("--faults", strings.Split(faults, ","), recordFaults)
			if err != nil {
				return err
			}
			options.Power = slices.Contains(chosen, "power") || slices.Contains(chosen, "all")
			options.Progress = commandProgress(cmd)
			options.Command = args
			options.Stdin, options.Stdout, options.Stderr = cmd.InOrStdin(), raw(cmd.OutOrStdout()), raw(cmd.ErrOrStderr())
			if asJSON {
				options.Stdout = options.Stderr
			}
			r, err := record.Run(cmd.Context(), options)
			if err == nil && asJSON {
				err = report.JSON(cmd.OutOrStdout(), r)
			} else if err == nil {
				err = r.WriteText(cmd.OutOrStdout())
			}
			if err != nil {
				return err
			}
			return map[model.Verdict]error{model.Broken: statusBroken, model.Unknown: statusUnknown}[r.Verdict]
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.SetInterspersed(false) // the command's own flags are not ours
	addDirectory(cmd, &options.Dir, "dir", "the `directory` that the job writes")
	flags.StringVar(&options.Reader, "reader", "listing", "how output is read: listing, marker, glob")
	flags.StringVar(&options.Read, "read", "", "judge each state by what this shell `command` prints")
	flags.StringVar(&options.Cleanup, "cleanup", "", "test this shell `command` on each state")
	flags.BoolVar(&options.Retry, "retry", false, "run the job again on each state, after any --cleanup, and expect its output exactly once")
	flags.BoolVar(&options.Network, "allow-network", false, "let --read, --cleanup and --retry reach the network, where what they change is real")
	flags.StringVar(&faults, "faults", "kill", "kill, or power to add the loss of what was not synced")
	flags.IntVar(&options.Parallel, "parallel", 0, "how many commands run at once (default one per core)")
	flags.DurationVar(&options.Timeout, "command-timeout", 10*time.Minute, "the limit for each run of --read, --cleanup or --retry")
	addOutputFile(cmd, &options.Save, recording.Format, "save", "save the recording to this `file`")
	addInputFile(cmd, &options.Open, "open", "judge the recording in this `file`, and run no job")
	flags.IntVar(&options.State, "state", 0, "the `number` of a state to write out")
	addDirectory(cmd, &options.To, "to", "the new `directory` to write --state to")
	addOutputFile(cmd, &options.HTML, page.Format, "html", "also write a page to step through, to this `file`")
	flags.BoolVar(&asJSON, "json", false, "write JSON; the job's own output goes to standard error")
	complete(cmd, "faults", recordFaults)
	complete(cmd, "reader", settings.Choices("reader"))
	cmd.MarkFlagsRequiredTogether("state", "to")
	return cmd
}
