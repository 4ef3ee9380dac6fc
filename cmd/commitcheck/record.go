package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/gate"
	"github.com/commitcheck/commitcheck/internal/record"
	"github.com/commitcheck/commitcheck/internal/record/recording"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

var (
	recordFaults = []string{"kill", "power", "all"}
	// jobName keeps a name fit to be part of a file's.
	jobName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,49}$`)
)

type recordFlags struct {
	options record.Options
	faults  string
	replay  string
	json    bool
	html    htmlFlag
	save    saveFlag
	gate    gateFlags
}

func newRecordCommand() *cobra.Command {
	var f recordFlags
	cmd := &cobra.Command{
		Use:   "record --dir DIR [flags] -- COMMAND...",
		Short: "Run a real program once, and check every state that a crash could leave",
		Long: `Record runs COMMAND once, for real, and records each change under DIR. It then rebuilds
every state in which a crash could have left DIR, and says which are old, partial and new.
The guarantees are all-or-nothing, cleanable (with --cleanup), durable (with --faults power)
and exactly-once (with --retry).

--read, --cleanup and --retry run once per distinct state, and find a copy of that state
at DIR's own path. All that they write, anywhere, is thrown away, and they reach no
network. Recording and those commands need Linux.

Exit status: 0 fine, 1 a guarantee is broken (with --baseline: worse), 2 bad usage,
a failed job or a gap in the recording, 3 unknown.`,
		Example: `  commitcheck record --dir out --save job.recording -- spark-submit job.py
  commitcheck record --open job.recording --cleanup 'rm -rf out/_temporary'
  commitcheck record --open job.recording --state 30 --to crashed
  commitcheck record --dir out --baseline job.yaml --junit junit.xml -- python job.py`,
		Args: f.validate,
		RunE: f.run,
	}
	f.add(cmd)
	return cmd
}

func (f *recordFlags) add(cmd *cobra.Command) {
	options := &f.options
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.SetInterspersed(false) // the command's own flags are not ours
	addDirectory(cmd, &options.Dir, "dir", "the `directory` that the job writes")
	flags.StringVar(&options.Reader, "reader", model.Listing, "how output is read: listing, marker, glob")
	flags.StringVar(&options.Read, "read", "", "classify each state by what this shell `command` prints")
	flags.StringVar(&options.Cleanup, "cleanup", "", "test this shell `command` on each state")
	flags.BoolVar(&options.Retry, "retry", false, "run the job again on each state, after any --cleanup, and expect its output exactly once")
	flags.BoolVar(&options.Network, "allow-network", false, "let --read, --cleanup and --retry reach the network, where what they change is real")
	flags.StringVar(&f.faults, "faults", "kill", "kill, or power to add the loss of what was not synced")
	flags.IntVar(&options.Parallel, "parallel", 0, "how many commands run at once (default one per core)")
	flags.DurationVar(&options.Timeout, "command-timeout", 10*time.Minute, "the limit for each run of --read, --cleanup or --retry")
	addOutputFile(cmd, &options.Save, recording.Format, "save", "save the recording to this `file`")
	addInputFile(cmd, &options.Open, "open", "check the recording in this `file`, and run no job")
	flags.IntVar(&options.State, "state", 0, "the `number` of a state to write out")
	addDirectory(cmd, &options.To, "to", "the new `directory` to write --state to")
	f.save.add(cmd, "save-counterexamples")
	addInputFile(cmd, &f.replay, "replay", "check the counterexample in this `file` first, and every state only if it breaks nothing")
	flags.StringVar(&options.Name, "name", record.DefaultName, "what reports, baselines and counterexamples call the job")
	f.html.add(cmd)
	flags.BoolVar(&f.json, "json", false, "write JSON; the job's own output goes to standard error")
	f.gate.add(cmd, settings.Program, new(settings.Setup)) // prepare compares the setups
	complete(cmd, "faults", recordFaults)
	complete(cmd, "reader", settings.Choices("reader"))
	cmd.MarkFlagsRequiredTogether("state", "to")
	cmd.MarkFlagsMutuallyExclusive("replay", "baseline")
	cmd.MarkFlagsMutuallyExclusive("replay", "save-baseline")
}

func (f *recordFlags) validate(cmd *cobra.Command, job []string) error {
	if !jobName.MatchString(f.options.Name) {
		return fmt.Errorf("--name: %q is not up to 50 letters, digits, dots, dashes and underscores", f.options.Name)
	}
	chosen, err := settings.ChooseEach("--faults", strings.Split(f.faults, ","), recordFaults)
	if err != nil {
		return err
	}
	f.options.Power = slices.Contains(chosen, "power") || slices.Contains(chosen, "all")
	return f.checkFiles(cmd, job)
}

// prepare completes the options. It refuses what it can, since a job's run cannot be undone.
func (f *recordFlags) prepare(cmd *cobra.Command) error {
	if f.replay != "" {
		return f.loadCounterexample(cmd)
	}
	if f.gate.baseline != nil {
		if err := f.adoptBaseline(cmd); err != nil {
			return fmt.Errorf("%s: %w", f.gate.path, err)
		}
	}
	subject := f.options.Subject()
	return f.gate.checkSave(subject.Setup, subject.Name)
}

// adoptBaseline leaves this job's entry alone in the baseline, since a file can have other jobs'.
func (f *recordFlags) adoptBaseline(cmd *cobra.Command) error {
	baseline := f.gate.baseline
	entry := baseline.Find(f.options.Name)
	if entry == nil {
		return fmt.Errorf("it has no entry named %s; give --name, or add one with --save-baseline", f.options.Name)
	}
	baseline.Entries = []gate.Entry{*entry}
	if err := f.adopt(cmd, baseline.Setup); err != nil {
		return err
	}
	_, err := baseline.Agree(settings.Program, f.options.Subject().Setup)
	return err
}

// adopt takes from a file's setup what no flag gives. A file never has a command.
func (f *recordFlags) adopt(cmd *cobra.Command, setup settings.Setup) error {
	given := cmd.Flags().Changed
	if !given("faults") {
		f.options.Power = slices.Contains(setup.FaultNames(), "power")
	}
	switch {
	case given("reader") || f.options.Read != "":
	case setup.Reader == settings.CommandReader:
		return errors.New("it was made with --read, so give that command again")
	default:
		f.options.Reader = setup.Reader
	}
	return nil
}

// loadCounterexample refuses one whose guarantee would go untested, and so seem fixed.
func (f *recordFlags) loadCounterexample(cmd *cobra.Command) error {
	s, err := scenarios.Load(f.replay)
	if err != nil {
		return fmt.Errorf("--replay: %w", err)
	}
	if s.Program == "" {
		return fmt.Errorf("--replay: %s is not a counterexample of a recorded program", f.replay)
	}
	saved, err := settings.Program.Normal(settings.Setup(s.Setup))
	if err != nil {
		return fmt.Errorf("--replay: %s: %w", f.replay, err)
	}
	if err := f.adopt(cmd, saved); err != nil {
		return fmt.Errorf("--replay: %s: %w", f.replay, err)
	}
	lacksPower := slices.Contains(saved.FaultNames(), "power") && !f.options.Power
	if lacksPower || f.options.Subject().Setup.Reader != saved.Reader {
		return fmt.Errorf("--replay: %s was found with %s, and would show nothing under other flags", f.replay, settings.Program.Describe(saved))
	}
	for _, p := range f.options.Properties() {
		if p.Inapplicable != "" && slices.Contains(s.Expect.Broken, model.Guarantee(p.Name)) {
			return fmt.Errorf("--replay: %s breaks %s, which %s", f.replay, p.Name, p.Inapplicable)
		}
	}
	f.options.Steps = append([]string{}, s.Steps...)
	return nil
}

func (f *recordFlags) run(cmd *cobra.Command, job []string) error {
	if err := f.prepare(cmd); err != nil {
		return err
	}
	options := f.options
	options.Command = job
	options.Page = f.html != ""
	options.Outputs = []string{string(f.html), f.save.dir, f.gate.junit, f.gate.savePath}
	for _, counterexample := range f.counterexampleOutputs() {
		options.Outputs = append(options.Outputs, counterexample.path) // it may be a link
	}
	options.Progress = commandProgress(cmd)
	options.Stdin = cmd.InOrStdin()
	options.Stdout = raw(cmd.OutOrStdout())
	options.Stderr = raw(cmd.ErrOrStderr())
	if f.json {
		options.Stdout = options.Stderr
	}
	r, err := record.Run(cmd.Context(), options)
	if err != nil {
		return err
	}
	if err := errors.Join(f.gate.print(cmd, r, f.json), f.save.write(cmd, r), f.writePage(cmd, r)); err != nil {
		return err
	}
	status := map[model.Verdict]error{model.Broken: statusBroken, model.Unknown: statusUnknown}[r.Verdict()]
	return f.gate.conclude(cmd.Context(), cmd, status, r)
}

// writePage keeps the page private: it lists the files' names, which may be as private as their data.
func (f *recordFlags) writePage(cmd *cobra.Command, r *check.Report) error {
	if f.html == "" {
		return nil
	}
	p := report.VerdictsPage(cmd.Context(), "Crash states of "+cmp.Or(f.options.Dir, f.options.Open), []*check.Report{r})
	return page.Format.WritePrivate(string(f.html), func(w io.Writer) error { return page.Write(w, p) })
}
