// Package record runs a real program once, and checks every state in which a
// crash could have left the directory that it writes.
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/realpath"
	"github.com/commitcheck/commitcheck/internal/record/capture"
	"github.com/commitcheck/commitcheck/internal/record/recording"
	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// Options mirror the flags of `commitcheck record`.
type Options struct {
	// Dir is the directory to watch. With Open it is where commands look for
	// it, if that is not where it was recorded.
	Dir     string
	Command []string
	// Open is a saved recording, to check instead of running Command.
	Open string
	Save string

	Reader string // listing, marker or glob
	Power  bool
	// Read and Cleanup are shell commands, and Retry runs Command again. Each
	// finds a copy of a state at the path of Dir.
	Read, Cleanup string
	Retry         bool
	Network       bool // lets those commands reach the machine's network
	Parallel      int
	Timeout       time.Duration // of each such command

	// State is written out as the new directory To, if that is set.
	State int
	To    string

	// Name is what reports and baselines call the job.
	Name string
	// Steps, if not nil, are those of a saved counterexample, to check first.
	Steps []string
	// Page asks for the runs of an HTML page.
	Page bool
	// Outputs are the caller's own files, which must not lie inside Dir either.
	Outputs []string

	// The streams of the recorded run.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Progress, if set, is called when the commands have finished with a distinct state.
	Progress func(done, total int)
}

// DefaultName is Options.Name unless one is given. It does not come from the
// directory or the command, which can differ from run to run.
const DefaultName = "job"

// Subject returns what is checked under these options.
func (o *Options) Subject() check.Subject {
	setup := settings.Setup{Reader: strings.ToLower(cmp.Or(o.Reader, model.Listing)), Faults: "kill"}
	if o.Read != "" {
		setup.Reader = settings.CommandReader
	}
	if o.Power {
		setup.Faults = "kill,power"
	}
	return check.Subject{Kind: settings.Program, Name: cmp.Or(o.Name, DefaultName), Setup: setup}
}

// Run records or opens a run, and checks its states. The report's Details are a [*Details].
func Run(ctx context.Context, o Options) (*check.Report, error) {
	start := time.Now()
	report, err := o.run(ctx)
	if err == nil {
		report.Elapsed = time.Since(start)
	}
	if errors.Is(err, context.Canceled) {
		err = fmt.Errorf("nothing was checked: %w", context.Cause(ctx))
	}
	return report, err
}

func (o Options) run(ctx context.Context) (*check.Report, error) {
	o.Reader = strings.ToLower(cmp.Or(o.Reader, model.Listing))
	if err := o.validate(ctx); err != nil {
		return nil, err
	}
	rec, err := o.obtain(ctx)
	if err != nil {
		return nil, err
	}
	defer rec.Close()
	run, err := replay.New(rec)
	if err != nil {
		return nil, err
	}
	if o.Open == "" {
		if err := verify(run, rec); err != nil {
			return nil, err
		}
	}
	if o.Save != "" {
		if err := rec.Save(o.Save); err != nil {
			return nil, err
		}
	}
	if rec.ExitStatus != 0 {
		return nil, fmt.Errorf("the job exited with status %d, so there is no finished output to compare with", rec.ExitStatus)
	}
	a := &analysis{Options: o, rec: rec, replay: run}
	return a.analyse(ctx)
}

func (o *Options) obtain(ctx context.Context) (*recording.Recording, error) {
	if o.Open != "" {
		return recording.Open(o.Open)
	}
	route, err := routeTo(o.Dir)
	if err != nil {
		return nil, err
	}
	rec, err := capture.Run(ctx, capture.Job{
		Dir: o.Dir, Command: o.Command, Stdin: o.Stdin, Stdout: o.Stdout, Stderr: o.Stderr,
		Notice: func(text string) { fmt.Fprintln(o.Stderr, "commitcheck:", escape.Line(text)) },
	})
	if err == nil {
		rec.Route = recording.Name(route)
	}
	return rec, err
}

func (o *Options) hasCommands() bool { return o.Read != "" || o.Cleanup != "" || o.Retry }

// verify compares the replay with the disk, which catches whatever went unrecorded.
func verify(run *replay.Replay, rec *recording.Recording) error {
	difference, err := run.Differs(&run.New, string(rec.Dir))
	if err != nil || difference == "" {
		return err
	}
	cause := fmt.Sprintf("Something changed %s unseen: another process, or a server that the job called", rec.Dir)
	if len(rec.Unseen) > 0 {
		cause = "The job " + strings.Join(rec.Unseen, " and ") + ", which cannot be recorded"
	}
	return fmt.Errorf("the recording has a gap, so nothing was checked: after the job, %s. %s", difference, cause)
}

// validate refuses what it can before the job has run, since that cannot be undone.
func (o *Options) validate(ctx context.Context) error {
	switch {
	case o.Open == "" && (o.Dir == "" || len(o.Command) == 0):
		return errors.New("give a directory and a command, as in `record --dir out -- spark-submit job.py`, or --open FILE")
	case o.Retry && len(o.Command) == 0:
		return errors.New("--retry needs the job's command after --; a command from a saved recording is never run")
	case o.Open != "" && len(o.Command) > 0 && !o.Retry:
		return errors.New("--open checks a saved run, so a command after -- is only for --retry")
	case o.Reader != model.Listing && o.Reader != model.Marker && o.Reader != model.Glob:
		return fmt.Errorf("--reader: unknown value %q; choose from listing, marker, glob", o.Reader)
	case o.Reader != model.Listing && o.Read != "":
		return errors.New("give --reader or --read, not both")
	case o.Network && !o.hasCommands():
		return errors.New("--allow-network is for --read, --cleanup and --retry; the recorded job always has the network")
	case o.State < 0 || o.Parallel < 0 || o.Timeout < 0:
		return errors.New("--state, --parallel and --command-timeout cannot be negative")
	}
	if _, err := os.Lstat(o.To); o.To != "" && err == nil {
		return fmt.Errorf("--to %s exists; a state is only written as a new directory", o.To)
	}
	if o.Open != "" {
		return nil
	}
	dir, err := realpath.Directory(o.Dir)
	if err != nil {
		return err
	}
	for _, ours := range append([]string{o.Save, o.To, os.TempDir()}, o.Outputs...) {
		if ours == "" {
			continue
		}
		if err := refuseInside(ours, dir); err != nil {
			return err
		}
	}
	if o.hasCommands() {
		return tryIsolation(ctx, dir, o.Network)
	}
	return nil
}

// refuseInside keeps our own files out of the real path dir.
func refuseInside(ours, dir string) error {
	path, err := realpath.Of(ours)
	if err == nil && store.Within(path, dir) {
		return fmt.Errorf("%s is inside %s, which must end as the job leaves it; choose another place (TMPDIR is for temporary files)", ours, dir)
	}
	return err
}
