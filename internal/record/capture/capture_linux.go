//go:build amd64 || arm64

package capture

import (
	"context"
	"fmt"
	"time"

	"github.com/commitcheck/commitcheck/internal/realpath"
	"github.com/commitcheck/commitcheck/internal/record/recording"
	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

// Run runs the job once, on the real directory, and returns what it did there.
func Run(ctx context.Context, job Job) (*recording.Recording, error) {
	dir, err := realpath.Directory(job.Dir)
	if err != nil {
		return nil, err
	}
	rec, err := recording.New(dir, job.Command)
	if err != nil {
		return nil, err
	}
	if err := record(ctx, job, rec); err != nil {
		rec.Close()
		return nil, err
	}
	return rec, nil
}

func record(ctx context.Context, job Job, rec *recording.Recording) error {
	program := &tracer.Program{
		Args: job.Command, Stdin: job.Stdin, Stdout: job.Stdout, Stderr: job.Stderr, Grace: 3 * time.Second,
		Lingering: func(pids []int) {
			job.Notice(fmt.Sprintf("%s has ended; waiting for the processes that it started, which Ctrl-C ends: %v", job.Command[0], pids))
		},
	}
	r := newRecorder(rec, program.Processes)
	defer r.dropMappings()
	r.snapshot(ctx)
	if rec.Err() != nil {
		return fmt.Errorf("cannot copy what the directory holds now: %w", rec.Err())
	}
	w := &watcher{recorder: r, notice: job.Notice, servedByJob: map[uint64]bool{}}
	program.Traps = traps()
	program.Enter = w.enter
	status, err := program.Run(ctx)
	if err != nil {
		return err
	}
	r.finish(status)
	if rec.Err() != nil {
		return fmt.Errorf("the job ran, but the recording is incomplete: %w", rec.Err())
	}
	return nil
}
