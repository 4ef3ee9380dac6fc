package committer_test

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

type atomicCase struct {
	new   func() committer.Committer
	store *faultfs.FS
	job   committer.Job
	old   []string
}

// eachAtomicCase runs test for swap and log on each store and mode that they accept.
func eachAtomicCase(t *testing.T, test func(*testing.T, atomicCase)) {
	for name, newCommitter := range map[string]func() committer.Committer{"swap": committer.Swap, "log": committer.Log} {
		for _, kind := range []faultfs.Store{faultfs.HDFS, faultfs.Local, faultfs.S3} {
			for _, mode := range modes {
				c := atomicCase{new: newCommitter, store: faultfs.New(kind)}
				c.job = newJob(c.store, mode, "w")
				c.job.Partitioned = mode != committer.Append
				if _, err := c.new().Traits(c.job); err == nil {
					t.Run(fmt.Sprint(name, "/", kind, "/", mode), func(t *testing.T) {
						c.old = addOldData(t, c.job)
						c.store.Settle()
						test(t, c)
					})
				}
			}
		}
	}
}

// restarted is the case as a new process finds it.
func (c atomicCase) restarted() atomicCase {
	c.store = c.store.Snapshot()
	c.job.FS = c.store
	return c
}

func (c atomicCase) view(t *testing.T) []string { return view(t, c.new(), c.restarted().job) }

func (c atomicCase) afterPowerLoss(t *testing.T) atomicCase {
	c = c.restarted()
	if c.store.Supports("sync") {
		testenv.Must(t, c.store.Inject(faultfs.Fault{Kind: faultfs.PowerLoss}))
		_, _ = c.store.Stat("/")
	}
	return c.restarted()
}

func TestAtomicCommittersSurviveAFaultAtEveryStepAndARerun(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, start atomicCase) {
		want := whole(start.job, start.old)
		for _, kind := range []faultfs.Kind{faultfs.Crash, faultfs.Error, faultfs.False, faultfs.LostAck, faultfs.Late, faultfs.PowerLoss} {
			for nth := 1; ; nth++ {
				c, fault := start.restarted(), faultfs.Fault{Kind: kind, Nth: nth}
				if c.store.Inject(fault) != nil {
					break // not on this store
				}
				err := runJob(c.new, c.job)
				if len(c.store.Unfired()) > 0 {
					break
				}
				c.store.Deliver()
				crashed := kind == faultfs.Crash || kind == faultfs.PowerLoss
				for _, after := range []atomicCase{c, c.afterPowerLoss(t)} {
					got := after.view(t)
					mayBeOld, mayBeNew := err != nil, err == nil || crashed || errors.Is(err, committer.ErrOutcomeUnknown)
					if (!mayBeOld || !slices.Equal(got, c.old)) && (!mayBeNew || !slices.Equal(got, want)) {
						t.Fatalf("%v: the job answered %v, and a reader sees %v", fault, err, got)
					}
				}
				c = c.restarted()
				testenv.Must(t, runJob(c.new, rerunOf(c.job)))
				equal(t, fmt.Sprint(fault, ": view after a rerun"), want, c.afterPowerLoss(t).view(t))
				left := stored(c.store)
				if traits, _ := c.new().Traits(c.job); traits.Reader != nil && c.job.Mode == committer.Overwrite {
					// Log's rerun cannot tell files from before the log from those added since.
					left = slices.DeleteFunc(left, func(content string) bool { return content == "old" })
				}
				equal(t, fmt.Sprint(fault, ": files after a rerun"), want, left)
			}
		}
	})
}

// hooked calls a function before each of the steps that can be a commit point, and after it.
type hooked struct {
	*faultfs.FS
	around func()
}

func (h hooked) Exchange(a, b string) error {
	h.around()
	defer h.around()
	return h.FS.Exchange(a, b)
}

func (h hooked) RenameNoReplace(a, b string) error {
	h.around()
	defer h.around()
	return h.FS.RenameNoReplace(a, b)
}

func (h hooked) Open(p string) (afero.File, error) {
	h.around()
	defer h.around()
	return h.FS.Open(p)
}

func (h hooked) List(p string) ([]fs.FileInfo, error) {
	h.around()
	defer h.around()
	return h.FS.List(p)
}

// atEachHook runs test again and again, with a store that calls event at its
// first hook, then its second, and so on while there is one.
func atEachHook(start atomicCase, test func(c atomicCase, at func(event func()) afero.Fs)) {
	for nth, reached := 1, true; reached; nth++ {
		c, seen := start.restarted(), 0
		test(c, func(event func()) afero.Fs {
			return hooked{c.store, func() {
				seen++
				if seen == nth {
					event()
				}
			}}
		})
		reached = seen >= nth
	}
}

// commitLate runs the job, whose commit point fails and waits for Deliver.
func (c atomicCase) commitLate(t *testing.T) {
	commitPoint := faultfs.Fault{Kind: faultfs.Late, Op: "rename", Path: "/{out,out/_log/*}"}
	if traits, _ := c.new().Traits(c.job); c.store.Supports("whole-objects") {
		commitPoint.Op = "put"
		commitPoint.Path = "/out/_log/**"
	} else if traits.Reader == nil && c.job.Mode == committer.Overwrite {
		commitPoint.Op = "exchange"
	}
	testenv.Must(t, c.store.Inject(commitPoint))
	if err := runJob(c.new, c.job); !errors.Is(err, committer.ErrOutcomeUnknown) {
		t.Fatalf("a commit point that may yet happen gave %v", err)
	}
}

func TestAnAbortedRerunDeletesNothingThatMayYetBeCommitted(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, c atomicCase) {
		c.commitLate(t)
		testenv.Must(t, c.new().AbortJob(rerunOf(c.job)))
		c.store.Deliver()
		if got := c.view(t); !slices.Equal(got, c.old) && !slices.Equal(got, whole(c.job, c.old)) {
			t.Errorf("a reader sees %v", got)
		}
	})
}

func TestACommitIsMadeDurableBeforeAnythingBuildsOnIt(t *testing.T) {
	for name, next := range map[string]func(c atomicCase){
		"swap": func(c atomicCase) { testenv.Must(t, c.new().AbortJob(c.job)) }, // deletes the old data
		"log": func(c atomicCase) {
			c.job.WriteID = "next"
			c.commitLate(t)
		},
	} {
		c := atomicCase{new: committer.Log, store: faultfs.New(faultfs.Local)}
		if name == "swap" {
			c.new = committer.Swap
		}
		c.store.Settle()
		testenv.Must(t, runJob(c.new, newJob(c.store, committer.New, "old")))
		c.job = newJob(c.store, committer.Overwrite, "w")
		c.commitLate(t)
		c.store.Deliver()
		equal(t, name+": view after power loss", []string{"old0", "old1"}, c.afterPowerLoss(t).view(t))
		next(c)
		equal(t, name+": view after the next step and power loss", whole(c.job, nil), c.afterPowerLoss(t).view(t))
	}
}

func TestALateCommitPointCannotDisturbARerun(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, start atomicCase) {
		atEachHook(start, func(c atomicCase, at func(func()) afero.Fs) {
			c.commitLate(t)
			rerun, published := rerunOf(c.job), map[string]bool{}
			note := func() {
				for p, content := range c.store.Files() {
					if content == "w0" && strings.HasPrefix(p, "/out/p=") {
						published[p] = true
					}
				}
			}
			rerun.FS = at(func() { note(); c.store.Deliver(); note() })
			messages := []committer.Message{nil, nil}
			testenv.Must(t, c.new().SetupJob(rerun))
			for i := range messages {
				var err error
				messages[i], err = runTask(c.new(), attempt(rerun, i, 1))
				testenv.Must(t, err)
			}
			testenv.Must(t, c.new().CommitJob(rerun, messages))
			c.store.Deliver()
			note()
			if len(published) > 1 {
				t.Errorf("both runs were published: %v", published)
			}
			equal(t, "view", whole(c.job, c.old), c.afterPowerLoss(t).view(t))
		})
	})
}

func TestTwoJobsAtOnceGiveASerialOrder(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, start atomicCase) {
		atEachHook(start, func(c atomicCase, at func(func()) afero.Fs) {
			first, second := c.job, c.job
			second.WriteID = "x"
			second.ID.Tracker = "x"
			secondErr := errors.New("never ran")
			first.FS = at(func() { secondErr = runJob(c.new, second) })
			firstErr := runJob(c.new, first)
			var orders [][]string
			switch {
			case firstErr == nil && secondErr == nil && first.Mode != committer.New:
				orders = [][]string{whole(second, whole(first, c.old)), whole(first, whole(second, c.old))}
			case firstErr == nil && secondErr != nil:
				orders = [][]string{whole(first, c.old)}
			case errors.Is(firstErr, fs.ErrExist) && secondErr == nil && first.Mode == committer.New:
				orders = [][]string{whole(second, c.old)}
			}
			got := c.afterPowerLoss(t).view(t)
			if !slices.ContainsFunc(orders, func(want []string) bool { return slices.Equal(want, got) }) {
				t.Fatalf("the jobs answered %v and %v, and a reader sees %v", firstErr, secondErr, got)
			}
			equal(t, "files", got, stored(c.store))
		})
	})
}

func TestOnlyReportedAttemptsArePublished(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, c atomicCase) {
		messages, err := runTasks(c.new, c.job, 2)
		testenv.Must(t, err)
		_, err = runTask(c.new(), attempt(c.job, 0, 1)) // its report is lost
		testenv.Must(t, err)
		zombie := c.new()
		testenv.Must(t, startTask(zombie, attempt(c.job, 1, 1)))
		if _, err := runTask(c.new(), attempt(c.job, 0, 0)); err == nil {
			t.Error("two attempts with one id wrote one file")
		}
		testenv.Must(t, c.new().CommitJob(c.job, messages))
		_, _ = zombie.CommitTask(attempt(c.job, 1, 1))
		equal(t, "files", whole(c.job, c.old), stored(c.store))

		_, _ = runTask(c.new(), attempt(c.job, 1, 2))
		testenv.Must(t, c.new().AbortJob(c.job))
		equal(t, "view after a late attempt and an abort", whole(c.job, c.old), c.view(t))
	})
}

func TestAtomicCommittersRefuseWhatWouldCorruptTheOutput(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, c atomicCase) {
		messages, err := runTasks(c.new, c.job, 1)
		testenv.Must(t, err)
		for name, bad := range map[string]committer.Message{
			"a file twice": messages[0], "no JSON": []byte("?"), "a path outside": []byte(`[{"Stored":"../x","Final":"x"}]`),
		} {
			if err := c.new().CommitJob(c.job, append(messages, bad)); err == nil || errors.Is(err, committer.ErrOutcomeUnknown) {
				t.Errorf("a message with %s gave %v", name, err)
			}
		}
		task, open := attempt(c.job, 1, 0), c.new()
		_, err = open.CreateFile(task, committer.File{Name: "open"})
		testenv.Must(t, err)
		if _, err := open.CommitTask(task); err == nil {
			t.Error("an open file was committed")
		}
		for _, j := range []committer.Job{{Dest: "/out", Mode: committer.New}, {Dest: "/out", WriteID: "w"}, {Dest: "/", Mode: committer.New, WriteID: "w"}} {
			j.FS = c.store
			if c.new().SetupJob(j) == nil {
				t.Errorf("%+v was accepted", j)
			}
		}
		if c.old != nil {
			if err := c.new().SetupJob(newJob(c.store, committer.New, "x")); !errors.Is(err, fs.ErrExist) {
				t.Errorf("mode new over old data gave %v", err)
			}
		}
		if c.new().SetupJob(newJob(afero.NewMemMapFs(), c.job.Mode, "w")) == nil {
			t.Error("a file system that promises nothing was accepted")
		}
		equal(t, "view", c.old, c.view(t))
	})
}
