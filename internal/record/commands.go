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

// class is the outcome in the model's terms, or "" if no command ran.
func (o Outcome) class() model.Class {
	switch o {
	case "":
		return ""
	case Restored:
		return model.Old
	case Completed, Once:
		return model.New
	}
	return model.Partial
}

// runner runs the user's commands on copies of states.
type runner struct {
	*analysis
	*environment
	before, after readResult // of the states before and after the job
	// retries is Retry, unless the job gives other output each time.
	retries bool
}

// readResult identifies what a reader got.
type readResult struct {
	status int
	digest [sha256.Size]byte
}

// withCommands gives use a function that runs the user's commands, if there are any, on states.
func (a *analysis) withCommands(ctx context.Context, use func(try func([]state) error) error) (err error) {
	if a.hasCommands() && a.crashes == 1 {
		a.notes = append(a.notes, "No command was run, because there is no other state to try it on.")
	}
	if !a.hasCommands() || a.crashes == 1 {
		return use(func([]state) error { return nil })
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
	r := &runner{analysis: a, environment: env, retries: a.Retry}
	if err := r.readReferences(ctx); err != nil {
		return err
	}
	return use(func(states []state) error { return r.tryAll(ctx, states) })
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
	first := r.states[0].distinctState
	if r.Read != "" {
		r.setRead(first, r.before)
		r.setRead(r.last().distinctState, r.after)
	}
	if !r.retries {
		return nil
	}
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
	r.limitations = append(r.limitations, "--retry was not tested: even on the state before the job, running it again "+why)
	r.retries = false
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

// tryAll runs the commands once on each distinct state that has not had them yet.
func (r *runner) tryAll(ctx context.Context, states []state) error {
	var all []*distinctState
	for _, s := range states {
		if !s.tried {
			s.tried = true
			all = append(all, s.distinctState)
		}
	}
	g, groupCtx := errgroup.WithContext(ctx)
	g.SetLimit(r.parallel())
	var mu sync.Mutex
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
	if r.Read != "" && s != r.states[0].distinctState && s != r.last().distinctState {
		trials = append(trials, trial{run: func(c *stateCopy) error {
			got, err := c.read(ctx)
			r.setRead(s, got)
			return err
		}})
	}
	if r.Cleanup != "" {
		trials = append(trials, trial{recovers: true, run: func(c *stateCopy) error { return c.cleanUp(ctx, s) }})
	}
	if r.retries && s.retry == "" {
		trials = append(trials, trial{recovers: true, run: func(c *stateCopy) error { return c.retry(ctx, s) }})
	}
	for _, trial := range trials {
		if err := r.onCopy(ctx, s.tree, trial); err != nil {
			return err
		}
	}
	return nil
}

// setRead replaces what the built-in reader gets with what --read does.
func (r *runner) setRead(s *distinctState, got readResult) {
	s.view = r.classify(got)
	s.published = got == r.after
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
