package record

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/model"
)

// Outcome is what a cleanup or a retry made of a state.
type Outcome string

// The outcomes. The first three are good.
const (
	Restored  Outcome = "old"       // cleanup: the tree from before the job
	Completed Outcome = "new"       // cleanup: readers get the whole new output
	Once      Outcome = "once"      // retry: readers get what one clean run gives
	Orphans   Outcome = "litter"    // cleanup: readers get the old data, but the tree differs
	Partial   Outcome = "partial"   // cleanup: readers get neither
	Failed    Outcome = "failed"    // retry: the job failed, and the output is not that of a clean run
	Different Outcome = "different" // retry: the job succeeded, with data doubled or missing
)

func (o Outcome) bad() bool { return o == Orphans || o == Partial || o == Failed || o == Different }

// runner runs the user's commands on copies of states.
type runner struct {
	*analysis
	*environment
	before, after readResult // of the states before and after the job
}

// readResult identifies what a reader got.
type readResult struct {
	status int
	digest [sha256.Size]byte
}

func (a *analysis) runCommands(ctx context.Context) (err error) {
	if a.crashes == 1 {
		a.notes = append(a.notes, "No command was run, because there is no other state to try it on.")
		a.Read = ""
		a.Cleanup = ""
		a.Retry = false
		return nil
	}
	dir, err := a.commandsDirectory()
	if err != nil {
		return err
	}
	env, err := newEnvironment(dir, a.Network)
	if err != nil {
		return err
	}
	defer env.removeTemp()
	if a.Network {
		untouched := fingerprint(dir)
		defer func() {
			if fingerprint(dir) != untouched {
				err = errors.Join(fmt.Errorf("%s changed while commands ran on copies of it: another process wrote there, or a command asked a server to", dir), err)
			}
		}()
	}
	if left := a.rec.Transient; len(left) > 0 && (a.Retry || a.Cleanup != "") {
		a.notes = append(a.notes, fmt.Sprintf("A crash could also leave %s beside the directory, which no state has. To test that too, record the parent.", left[0]))
	}
	r := &runner{analysis: a, environment: env}
	if err := r.readReferences(ctx); err != nil {
		return err
	}
	return r.tryAll(ctx)
}

// fingerprint sums up the names, sizes and times at dir.
func fingerprint(dir string) [sha256.Size]byte {
	h := sha256.New()
	_ = replay.WalkDisk(dir, func(rel, _ string, d fs.DirEntry) error {
		if info, err := d.Info(); err == nil {
			fmt.Fprintln(h, rel, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return [sha256.Size]byte(h.Sum(nil))
}

// readReferences reads the states before and after the job, and checks that the
// reader and the job are deterministic.
func (r *runner) readReferences(ctx context.Context) error {
	var again readResult
	var stderr string
	g, groupCtx := errgroup.WithContext(ctx)
	g.SetLimit(r.parallel())
	for _, c := range []struct {
		tree *replay.Tree
		into *readResult
	}{{&r.replay.Old, &r.before}, {&r.replay.New, &r.after}, {&r.replay.New, &again}} {
		g.Go(func() error {
			return r.onCopy(groupCtx, c.tree, trial{run: func(copied *stateCopy) (err error) {
				*c.into, err = copied.read(groupCtx)
				if c.into == &r.after {
					stderr = copied.stderr.String()
				}
				return err
			}})
		})
	}
	switch err := g.Wait(); {
	case err != nil:
		return err
	case r.after.status != 0:
		return fmt.Errorf("--read fails on the job's finished output, with status %d: %s%s", r.after.status, stderr, r.isolationHint())
	case r.after != again:
		return errors.New("--read printed two different things for the same state; make it sort its output, and print no times")
	case r.before.status != 0:
		r.notes = append(r.notes, "--read fails on the state before the job, so a state on which it fails in the same way counts as old.")
	}
	if !r.Retry {
		return nil
	}
	first := r.states[0].distinctState
	err := r.onCopy(ctx, first.tree, trial{recovers: true, run: func(c *stateCopy) error {
		err := c.retry(ctx, first)
		stderr = c.retryError
		return err
	}})
	if err != nil || first.retry == Once {
		return err
	}
	why := "gave other output than the recorded run; if its bytes vary between runs, give a --read that prints what matters"
	if first.retry == Failed {
		why = fmt.Sprintf("failed, with the last words %q%s", stderr, r.isolationHint())
	}
	r.limitations = append(r.limitations, "--retry was not tested: even on the state before the job, running it again "+why+".")
	r.Retry = false
	first.retry = ""
	return nil
}

// isolationHint goes after a command's failure, of which the sandbox may be the cause.
func (r *runner) isolationHint() string {
	if r.Network {
		return ""
	}
	return " (commands reach no network without --allow-network)"
}

func (r *runner) parallel() int {
	if r.Parallel == 0 {
		return runtime.GOMAXPROCS(0)
	}
	return r.Parallel
}

func (r *runner) tryAll(ctx context.Context) error {
	g, groupCtx := errgroup.WithContext(ctx)
	g.SetLimit(r.parallel())
	var mu sync.Mutex
	all := r.distinctInOrder()
	done := 0
	for _, s := range all {
		if groupCtx.Err() != nil {
			break
		}
		g.Go(func() error {
			err := r.try(groupCtx, s)
			mu.Lock()
			defer mu.Unlock()
			done++
			if r.Progress != nil {
				r.Progress(done, len(all))
			}
			return err
		})
	}
	return cmp.Or(g.Wait(), ctx.Err())
}

// try gives each command a fresh copy, since even a reader may repair what it opens.
func (r *runner) try(ctx context.Context, s *distinctState) error {
	var trials []trial
	switch {
	case r.Read == "":
	case s == r.states[0].distinctState:
		s.view = model.Old
	case s == r.last().distinctState:
		s.view = r.classify(r.after)
	default:
		trials = append(trials, trial{run: func(c *stateCopy) error {
			got, err := c.read(ctx)
			s.view = r.classify(got)
			return err
		}})
	}
	if r.Cleanup != "" {
		trials = append(trials, trial{recovers: true, run: func(c *stateCopy) error { return c.cleanUp(ctx, s) }})
	}
	if r.Retry && s.retry == "" {
		trials = append(trials, trial{recovers: true, run: func(c *stateCopy) error { return c.retry(ctx, s) }})
	}
	for _, trial := range trials {
		if err := r.onCopy(ctx, s.tree, trial); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) classify(got readResult) model.Class {
	switch got {
	case r.before:
		return model.Old
	case r.after:
		return model.New
	}
	return model.Partial
}
