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
	Litter    Outcome = "litter"    // cleanup: readers get the old data, but the tree differs
	Partial   Outcome = "partial"   // cleanup: readers get neither
	Failed    Outcome = "failed"    // retry: the job failed, and the output is not that of a clean run
	Different Outcome = "different" // retry: the job succeeded, with data doubled or missing
)

func (o Outcome) bad() bool { return o == Litter || o == Partial || o == Failed || o == Different }

// bench runs the user's commands on copies of states.
type bench struct {
	*oracle
	*place
	before, after reading // of the states before and after the job
}

// reading identifies what a reader got.
type reading struct {
	status int
	digest [sha256.Size]byte
}

func (j *oracle) runCommands(ctx context.Context) (err error) {
	if j.crashes == 1 {
		j.notes = append(j.notes, "No command was run, because there is no other state to try it on.")
		j.Read = ""
		j.Cleanup = ""
		j.Retry = false
		return nil
	}
	dir, err := j.commandsDirectory()
	if err != nil {
		return err
	}
	p, err := newPlace(dir, j.Network)
	if err != nil {
		return err
	}
	defer p.removeTemp()
	if j.Network {
		untouched := fingerprint(dir)
		defer func() {
			if fingerprint(dir) != untouched {
				err = errors.Join(fmt.Errorf("%s changed while commands ran on copies of it: another process wrote there, or a command asked a server to", dir), err)
			}
		}()
	}
	if left := j.rec.Transient; len(left) > 0 && (j.Retry || j.Cleanup != "") {
		j.notes = append(j.notes, fmt.Sprintf("A crash could also leave %s beside the directory, which no state has. To test that too, record the parent.", left[0]))
	}
	b := &bench{oracle: j, place: p}
	if err := b.calibrate(ctx); err != nil {
		return err
	}
	return b.tryAll(ctx)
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

// calibrate learns what old and new look like, and that they look so every time.
func (b *bench) calibrate(ctx context.Context) error {
	var again reading
	var complaint string
	g, groupCtx := errgroup.WithContext(ctx)
	g.SetLimit(b.parallel())
	for _, c := range []struct {
		tree *replay.Tree
		into *reading
	}{{&b.run.Old, &b.before}, {&b.run.New, &b.after}, {&b.run.New, &again}} {
		g.Go(func() error {
			return b.onCopy(groupCtx, c.tree, trial{run: func(copied *copyOf) (err error) {
				*c.into, err = copied.read(groupCtx)
				if c.into == &b.after {
					complaint = copied.stderr.String()
				}
				return err
			}})
		})
	}
	switch err := g.Wait(); {
	case err != nil:
		return err
	case b.after.status != 0:
		return fmt.Errorf("--read fails on the job's finished output, with status %d: %s%s", b.after.status, complaint, b.isolationHint())
	case b.after != again:
		return errors.New("--read printed two different things for the same state; make it sort its output, and print no times")
	case b.before.status != 0:
		b.notes = append(b.notes, "--read fails on the state before the job, so a state on which it fails in the same way counts as old.")
	}
	if !b.Retry {
		return nil
	}
	first := b.states[0].result
	err := b.onCopy(ctx, first.tree, trial{recovers: true, run: func(c *copyOf) error {
		err := c.retry(ctx, first)
		complaint = c.retrySaid
		return err
	}})
	if err != nil || first.retry == Once {
		return err
	}
	why := "gave other output than the recorded run; if its bytes vary between runs, give a --read that prints what matters"
	if first.retry == Failed {
		why = fmt.Sprintf("failed, with the last words %q%s", complaint, b.isolationHint())
	}
	b.doubts = append(b.doubts, "--retry was not judged: even on the state before the job, running it again "+why+".")
	b.Retry = false
	first.retry = ""
	return nil
}

// isolationHint goes after a command's failure, of which the sandbox may be the cause.
func (b *bench) isolationHint() string {
	if b.Network {
		return ""
	}
	return " (commands reach no network without --allow-network)"
}

func (b *bench) parallel() int {
	if b.Parallel == 0 {
		return runtime.GOMAXPROCS(0)
	}
	return b.Parallel
}

func (b *bench) tryAll(ctx context.Context) error {
	g, groupCtx := errgroup.WithContext(ctx)
	g.SetLimit(b.parallel())
	var mu sync.Mutex
	all, done := b.distinct(), 0
	for _, r := range all {
		if groupCtx.Err() != nil {
			break
		}
		g.Go(func() error {
			err := b.try(groupCtx, r)
			mu.Lock()
			defer mu.Unlock()
			done++
			if b.Progress != nil {
				b.Progress(done, len(all))
			}
			return err
		})
	}
	return cmp.Or(g.Wait(), ctx.Err())
}

// try gives each command a fresh copy, since even a reader may repair what it opens.
func (b *bench) try(ctx context.Context, r *result) error {
	var trials []trial
	switch {
	case b.Read == "":
	case r == b.states[0].result:
		r.view = model.Old
	case r == b.last().result:
		r.view = b.classify(b.after)
	default:
		trials = append(trials, trial{run: func(c *copyOf) error {
			got, err := c.read(ctx)
			r.view = b.classify(got)
			return err
		}})
	}
	if b.Cleanup != "" {
		trials = append(trials, trial{recovers: true, run: func(c *copyOf) error { return c.cleanUp(ctx, r) }})
	}
	if b.Retry && r.retry == "" {
		trials = append(trials, trial{recovers: true, run: func(c *copyOf) error { return c.retry(ctx, r) }})
	}
	for _, trial := range trials {
		if err := b.onCopy(ctx, r.tree, trial); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) classify(got reading) model.Class {
	switch got {
	case b.before:
		return model.Old
	case b.after:
		return model.New
	}
	return model.Partial
}
