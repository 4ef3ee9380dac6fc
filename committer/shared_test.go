package committer_test

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestOneValueServesManyJobsTasksAndGoroutines(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		const tasks, files = 6, 4
		shared := kind.new()
		content := func(task, file int) string { return fmt.Sprint(task, "-", file) }
		runAttempt := func(task committer.Task) (committer.Message, error) {
			n := task.Attempt.Task.Number
			var writers errgroup.Group
			err := shared.SetupTask(task)
			for file := range files {
				writers.Go(func() error { return writeFile(shared, task, committer.File{Name: content(n, file)}, content(n, file)) })
			}
			if err := errors.Join(err, writers.Wait()); err != nil || task.Attempt.Number > 0 {
				return nil, errors.Join(err, shared.AbortTask(task))
			}
			return shared.CommitTask(task)
		}
		dests := []string{dir + "/a", dir + "/b"}
		var jobs errgroup.Group
		for _, dest := range dests {
			jobs.Go(func() error {
				j := diskJob(dest, committer.New, "w") // the same ids for both
				err := shared.SetupJob(j)
				var attempts errgroup.Group
				messages := make([]committer.Message, 2*tasks)
				for i := range messages {
					attempts.Go(func() (err error) {
						messages[i], err = runAttempt(attempt(j, i/2, i%2))
						return err
					})
				}
				return errors.Join(err, attempts.Wait(), shared.CommitJob(j, messages))
			})
		}
		testenv.Must(t, jobs.Wait())
		var want []string
		for i := range tasks * files {
			want = append(want, content(i/files, i%files))
		}
		slices.Sort(want)
		for _, dest := range dests {
			equal(t, dest, want, read(t, dest))
		}
	})
}

func TestAnAttemptNeverCommitsFewerFilesThanItWrote(t *testing.T) {
	for name, misuse := range map[string]func(c committer.Committer, task committer.Task) committer.Committer{
		"another value": func(committer.Committer, committer.Task) committer.Committer { return committer.Swap() },
		"a second commit": func(c committer.Committer, task committer.Task) committer.Committer {
			_, _ = c.CommitTask(task)
			return c
		},
		"an abort": func(c committer.Committer, task committer.Task) committer.Committer { _ = c.AbortTask(task); return c },
		"a second attempt with its id": func(c committer.Committer, task committer.Task) committer.Committer {
			_ = c.SetupTask(task)
			_ = c.AbortTask(task)
			_ = c.SetupTask(task)
			_ = writeFile(c, task, committer.File{Name: "b"}, "b")
			return c
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachAtomicCase(t, func(t *testing.T, a atomicCase) {
				c, task := a.new(), attempt(a.job, 0, 0)
				testenv.Must(t, errors.Join(c.SetupJob(a.job), startTask(c, task)))
				c = misuse(c, task)
				if needs, err := c.NeedsTaskCommit(task); err == nil {
					t.Errorf("NeedsTaskCommit answered %v", needs)
				}
				if message, err := c.CommitTask(task); err == nil {
					t.Errorf("CommitTask answered %s", message)
				}
			})
		})
	}
}

func TestAnAttemptThatHasEndedTakesNoFile(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, a atomicCase) {
		c, task := a.new(), attempt(a.job, 0, 0)
		testenv.Must(t, c.SetupJob(a.job))
		_, err := runTask(c, task)
		testenv.Must(t, err)
		if err := writeFile(c, task, committer.File{Name: "late"}, "late"); !errors.Is(err, fs.ErrClosed) {
			t.Errorf("a file after the commit gave %v", err)
		}
	})
}

func TestAnAttemptWithNoFilesMayCommitOrRunAgain(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, a atomicCase) {
		c, task := a.new(), attempt(a.job, 0, 0)
		for range 2 {
			testenv.Must(t, c.SetupTask(task))
			needs, err := c.NeedsTaskCommit(task)
			testenv.Must(t, err)
			equal(t, "needs a commit", false, needs)
		}
		_, err := c.CommitTask(task)
		testenv.Must(t, err)
	})
}

func TestAnAttemptMayRunAgainOnItsValueOnceItHasAborted(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, a atomicCase) {
		c, task := a.new(), attempt(a.job, 0, 0)
		testenv.Must(t, errors.Join(c.SetupJob(a.job), startTask(c, task), c.AbortTask(task), startTask(c, task)))
	})
}

func TestAnAttemptThatFailedMayRunAgainOnItsValueOnceItsJobHasAborted(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, start atomicCase) {
		for nth, fired := 1, true; fired; nth++ {
			a := start.restarted()
			c, task := a.new(), attempt(a.job, 0, 0)
			testenv.Must(t, errors.Join(c.SetupJob(a.job), a.store.Inject(faultfs.Fault{Kind: faultfs.Error, Nth: nth})))
			fired = startTask(c, task) != nil
			if fired {
				testenv.Must(t, errors.Join(c.AbortJob(a.job), c.SetupJob(a.job), startTask(c, task)))
			}
		}
	})
}

func TestTheEndOfAJobLeavesOtherAttemptsOnItsValueAlone(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, a atomicCase) {
		c, rerun := a.new(), rerunOf(a.job)
		zombie, empty := attempt(a.job, 0, 0), attempt(rerun, 0, 0)
		testenv.Must(t, errors.Join(c.SetupJob(a.job), startTask(c, zombie), c.SetupTask(empty)))
		_, err := c.NeedsTaskCommit(empty)
		testenv.Must(t, errors.Join(err, c.AbortJob(a.job)))
		for _, task := range []committer.Task{zombie, empty} {
			_, err := c.CommitTask(task)
			testenv.Must(t, err)
		}
	})
}
