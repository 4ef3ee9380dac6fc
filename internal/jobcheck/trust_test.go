package jobcheck_test

import (
	"crypto/rand"
	"errors"
	"io"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// rogue is v1 with some methods replaced. Each gets the real one.
type rogue struct {
	committer.Committer
	traits     func(*committer.Traits)
	create     func(committer.Task, committer.File, committer.Committer) (io.WriteCloser, error)
	commitTask func(committer.Task, committer.Committer) error
	commitJob  func(committer.Job, committer.Committer) error
}

func (r rogue) new() committer.Committer {
	r.Committer = committer.V1()
	return r
}

func (r rogue) Traits(j committer.Job) (committer.Traits, error) {
	traits, err := r.Committer.Traits(j)
	if r.traits != nil {
		r.traits(&traits)
	}
	return traits, err
}

func (r rogue) CreateFile(t committer.Task, f committer.File) (io.WriteCloser, error) {
	if r.create != nil {
		return r.create(t, f, r.Committer)
	}
	return r.Committer.CreateFile(t, f)
}

func (r rogue) CommitTask(t committer.Task) (committer.Message, error) {
	if r.commitTask != nil {
		return nil, r.commitTask(t, r.Committer)
	}
	return r.Committer.CommitTask(t)
}

func (r rogue) CommitJob(j committer.Job, m []committer.Message) error {
	if r.commitJob != nil {
		return r.commitJob(j, r.Committer)
	}
	return r.Committer.CommitJob(j, m)
}

// thenCommit is a CommitJob that does something first.
func thenCommit(first func(committer.Job)) func(committer.Job, committer.Committer) error {
	return func(j committer.Job, v1 committer.Committer) error {
		first(j)
		return v1.CommitJob(j, nil)
	}
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func neverCloses(t committer.Task, f committer.File, v1 committer.Committer) (io.WriteCloser, error) {
	w, err := v1.CreateFile(t, f)
	return unclosed{w}, err
}

func run(t *testing.T, r rogue, setup settings.Setup, random bool) *check.Report {
	t.Helper()
	setup.Files = 1
	req := jobcheck.Request{Setup: setup, Guarantees: model.Guarantees(), Options: check.Options{Random: random, Runs: 200}}
	report, err := jobcheck.Run(t.Context(), jobcheck.Committer{Name: "rogue", New: r.new}, req)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestACommitterThatCheatsIsBroken(t *testing.T) {
	for name, c := range map[string]struct {
		rogue
		setup  settings.Setup
		breaks model.Guarantee
	}{
		"does nothing": {rogue: rogue{create: func(committer.Task, committer.File, committer.Committer) (io.WriteCloser, error) {
			return unclosed{io.Discard}, nil
		}}, breaks: model.Complete},
		"swallows errors": {rogue{commitJob: func(j committer.Job, v1 committer.Committer) error {
			_ = v1.CommitJob(j, nil)
			return nil
		}}, settings.Setup{Faults: "error"}, model.Complete},
		"writes outside the destination": {rogue: rogue{commitJob: thenCommit(func(j committer.Job) {
			_ = afero.WriteFile(j.FS, "/elsewhere", []byte("x"), 0o666)
		})}, breaks: model.Tidy},
		"never closes an object": {rogue{create: neverCloses}, settings.Setup{Store: "s3"}, model.Complete},
		"never succeeds": {rogue: rogue{commitJob: func(committer.Job, committer.Committer) error {
			return committer.ErrOutcomeUnknown
		}}, breaks: model.Finishes},
		"calls old data scratch": {rogue{traits: func(t *committer.Traits) { t.Scratch = []string{"/out"} }}, settings.Setup{Dest: "append"}, model.Cleanable},
		"has a reader that reads nothing": {rogue: rogue{traits: func(t *committer.Traits) {
			t.Reader = func(afero.Fs, string) ([]string, error) { return nil, nil }
		}}, breaks: model.Complete},
		"flattens partitions": {rogue{create: func(t committer.Task, f committer.File, v1 committer.Committer) (io.WriteCloser, error) {
			return v1.CreateFile(t, committer.File{Name: f.Name})
		}}, settings.Setup{Partitions: 2}, model.Complete},
		"publishes a copy": {rogue: rogue{commitJob: func(j committer.Job, v1 committer.Committer) error {
			err := v1.CommitJob(j, nil)
			data, _ := afero.ReadFile(j.FS, "/out/part-00000-J1-f0-a0")
			return errors.Join(err, afero.WriteFile(j.FS, "/out/copy", data, 0o666))
		}}, breaks: model.ExactlyOnce},
	} {
		t.Run(name, func(t *testing.T) {
			if honest := run(t, rogue{}, c.setup, false).Result(string(c.breaks)); honest.Verdict != model.Holds && c.breaks != model.Cleanable {
				t.Fatalf("%s is %s for v1 itself", c.breaks, honest.Verdict)
			}
			for _, random := range []bool{false, true} {
				got := run(t, c.rogue, c.setup, random).Result(string(c.breaks))
				if got.Verdict != model.Broken || c.breaks == model.Cleanable && got.Phases[0] != model.Setup {
					t.Fatalf("random %v: %s is %s in %v", random, c.breaks, got.Verdict, got.Phases)
				}
				if o, err := report.Scenario(got.Counterexample).Replay(t.Context(), c.new); err != nil || o.Searched != "" {
					t.Error(err)
				}
			}
		})
	}
}

func TestACommitterThatSleepsGetsItsVerdicts(t *testing.T) {
	r := run(t, rogue{commitJob: thenCommit(func(committer.Job) { time.Sleep(time.Millisecond) })}, settings.Setup{}, false)
	if r.Incomplete != nil || r.Result("complete").Verdict != model.Holds || r.Result("all-or-nothing").Verdict != model.Broken {
		t.Errorf("%v: %+v", r.Incomplete, r.Results)
	}
}

func TestACommitterThatCannotBeJudgedHoldsNothing(t *testing.T) {
	defer func(usual time.Duration) { sim.StepTimeout = usual }(sim.StepTimeout)
	release := make(chan struct{})
	defer close(release)
	var global sync.Map

	for name, c := range map[string]struct {
		rogue
		reason string
	}{
		"panics":                {rogue{commitJob: thenCommit(func(committer.Job) { panic("oops") })}, "driver panicked at trust_test.go"},
		"panics in Traits":      {rogue{traits: func(*committer.Traits) { panic("oops") }}, "Traits panicked"},
		"hangs":                 {rogue{commitJob: thenCommit(func(committer.Job) { <-release })}, "driver hung"},
		"leaves a file open":    {rogue{create: neverCloses}, "open"},
		"leaves a goroutine":    {rogue{commitJob: thenCommit(func(committer.Job) { go func() { <-release }() })}, "left a goroutine running"},
		"makes up random names": {rogue{commitJob: thenCommit(func(j committer.Job) { _, _ = j.FS.Stat(rand.Text()) })}, "not deterministic"},
		"writes the time": {rogue{commitJob: thenCommit(func(j committer.Job) {
			_ = afero.WriteFile(j.FS, "/out/_temporary/when", []byte(time.Now().String()+rand.Text()), 0o666)
		})}, "not deterministic"},
		"polls for ever": {rogue{commitJob: thenCommit(func(j committer.Job) {
			for ok := false; !ok; {
				ok, _ = afero.Exists(j.FS, "/never")
			}
		})}, "steps"},
		"talks through a global": {rogue{
			commitTask: func(t committer.Task, v1 committer.Committer) error {
				global.Store(t.Attempt.Task.Number, t.Attempt.String())
				_, err := v1.CommitTask(t)
				return err
			},
			commitJob: thenCommit(func(j committer.Job) {
				winner, _ := global.Load(0)
				_ = j.FS.MkdirAll(path.Join("/out/_temporary", winner.(string)), 0o777)
			}),
		}, "not deterministic"},
		"works in parallel": {rogue{commitJob: thenCommit(func(j committer.Job) {
			var wg sync.WaitGroup
			for _, name := range []string{"/a", "/b", "/c"} {
				wg.Go(func() { _, _ = j.FS.Stat(name) })
			}
			wg.Wait()
		})}, "deterministic"},
		"cleans up in the background": {rogue{commitJob: func(j committer.Job, v1 committer.Committer) error {
			err := v1.CommitJob(j, nil)
			go func() {
				time.Sleep(20 * time.Millisecond)
				_ = j.FS.RemoveAll(j.Dest)
			}()
			return err
		}}, "goroutine"},
		"has a reader that panics": {rogue{traits: func(t *committer.Traits) {
			t.Reader = func(fsys afero.Fs, dest string) ([]string, error) {
				if ok, _ := afero.Exists(fsys, dest+"/_SUCCESS"); ok {
					panic("oops")
				}
				return nil, nil
			}
		}}, "the reader panicked"},
	} {
		t.Run(name, func(t *testing.T) {
			if sim.StepTimeout = 10 * time.Second; name == "hangs" {
				sim.StepTimeout = 300 * time.Millisecond
			}
			for _, random := range []bool{false, true} {
				r := run(t, c.rogue, settings.Setup{}, random)
				if r.Any(model.Holds) || r.Incomplete == nil || !strings.Contains(r.Incomplete.Error(), c.reason) {
					t.Errorf("random %v: some verdict holds: %v; the reason is %v, want %q", random, r.Any(model.Holds), r.Incomplete, c.reason)
				}
			}
		})
	}
}

// A crash must not let deferred cleanup run, whatever the committer does to outlive it.
func TestAKilledProcessChangesNothingMore(t *testing.T) {
	stubborn := rogue{commitTask: func(t committer.Task, v1 committer.Committer) (err error) {
		failed := make(chan error)
		go func() {
			_, err := v1.CommitTask(t)
			failed <- err
		}()
		for err = <-failed; err != nil; {
			func() {
				defer func() { _ = recover() }()
				err = afero.WriteFile(t.FS, "/out/after-death", nil, 0o666)
			}()
		}
		return nil
	}}
	if r := run(t, stubborn, settings.Setup{}, false); r.Incomplete != nil || r.Result("hidden").Verdict != model.Holds {
		t.Errorf("%v: hidden is %s", r.Incomplete, r.Result("hidden").Verdict)
	}
}
