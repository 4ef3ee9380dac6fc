package committer_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

func begin(t testing.TB, dest, id string, options committer.Options) *committer.Write {
	t.Helper()
	w, err := committer.Begin(dest, id, options)
	testenv.Must(t, err)
	return w
}

func TestAWriteReplacesNothingByDefault(t *testing.T) {
	dest := linuxDir(t) + "/a/b/out"
	mustPublish(t, dest, "first", committer.Options{}, "first")
	if _, err := committer.Begin(dest, "second", committer.Options{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second write gave %v", err)
	}
	data, err := os.ReadFile(dest + "/p=0/file")
	testenv.Must(t, err)
	equal(t, "the file", "first", string(data))
}

func TestBeginRefusesWhatItCannotCommit(t *testing.T) {
	for name, options := range map[string]committer.Options{
		"an append without a log":       {Mode: committer.Append, FS: faultfs.New(faultfs.Local)},
		"an unknown mode":               {Mode: "upsert", FS: faultfs.New(faultfs.Local)},
		"an object store":               {Log: true, FS: faultfs.New(faultfs.S3)},
		"a store that promises nothing": {FS: afero.NewMemMapFs()},
	} {
		if _, err := committer.Begin("/out", "w", options); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestAMisusedWritePublishesNothingAndLeavesNothing(t *testing.T) {
	for name, misuse := range map[string]func(w *committer.Write){
		"a file left open":        func(w *committer.Write) { _, _ = w.Create("open") },
		"a name used twice":       func(w *committer.Write) { _ = w.WriteFile("a", nil) },
		"a file as a directory":   func(w *committer.Write) { _ = w.WriteFile("a/b", nil) },
		"a name outside":          func(w *committer.Write) { _ = w.WriteFile("../b", nil) },
		"an absolute name":        func(w *committer.Write) { _ = w.WriteFile("/b", nil) },
		"a name that is too long": func(w *committer.Write) { _ = w.WriteFile(fmt.Sprintf("%0300d", 0), nil) },
		"an abort":                func(w *committer.Write) { _ = w.Abort() },
	} {
		t.Run(name, func(t *testing.T) {
			eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
				putFile(t, dir+"/out/old", "old")
				before := tree(t, dir)
				w := begin(t, dir+"/out", "w", kind.options(committer.Overwrite))
				testenv.Must(t, w.WriteFile("a", []byte("new")))
				misuse(w)
				for range 2 {
					if err := w.Commit(); err == nil || errors.Is(err, committer.ErrOutcomeUnknown) {
						t.Errorf("Commit answered %v", err)
					}
				}
				equal(t, "the tree", before, tree(t, dir))
			})
		})
	}
}

func TestAFailedWriteFailsTheCommit(t *testing.T) {
	for _, op := range []string{"create", "write", "sync"} {
		store := faultfs.New(faultfs.Local)
		w := begin(t, "/out", "w", committer.Options{FS: store})
		testenv.Must(t, store.Inject(faultfs.Fault{Kind: faultfs.Error, Op: op}))
		if w.WriteFile("a", []byte("rows")) == nil || w.Commit() == nil {
			t.Errorf("a failed %s went unnoticed", op)
		}
		equal(t, "files", map[string]string{}, store.Files())
	}
}

func TestNothingChangesACommittedWrite(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		w := begin(t, dir+"/out", "w", kind.options(committer.New))
		file, err := w.Create("a")
		testenv.Must(t, err)
		testenv.Must(t, errors.Join(file.Close(), w.Commit()))
		committed := tree(t, dir)
		testenv.Must(t, errors.Join(w.Commit(), w.Abort(), w.Commit()))
		_, writeErr := file.Write([]byte("late"))
		if createErr := w.WriteFile("b", nil); !errors.Is(createErr, fs.ErrClosed) || !errors.Is(writeErr, fs.ErrClosed) {
			t.Errorf("a late file gave %v, and a late write %v", createErr, writeErr)
		}
		equal(t, "the tree", committed, tree(t, dir))
		equal(t, "already committed", false, w.AlreadyCommitted())
	})
}

func TestAbortDeletesNothingAfterAnUnknownOutcome(t *testing.T) {
	store := faultfs.New(faultfs.Local)
	w := begin(t, "/out", "w", committer.Options{FS: store})
	testenv.Must(t, w.WriteFile("a", []byte("rows")))
	testenv.Must(t, store.Inject(faultfs.Fault{Kind: faultfs.Late, Op: "rename", Path: "/out"}))
	if err := w.Commit(); !errors.Is(err, committer.ErrOutcomeUnknown) {
		t.Fatalf("Commit answered %v", err)
	}
	testenv.Must(t, w.Abort())
	store.Deliver()
	equal(t, "the file", "rows", store.Files()["/out/a"])
}

func TestAnOvertakenWriteSaysThatItWasAlreadyCommitted(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		options := kind.options(committer.Overwrite)
		creating, committing := begin(t, dir+"/out", "w", options), begin(t, dir+"/out", "w", options)
		testenv.Must(t, committing.WriteFile("a", []byte("slow")))
		equal(t, "the winner's answer", false, mustPublish(t, dir+"/out", "w", options, "quick"))
		testenv.Must(t, errors.Join(creating.WriteFile("a", []byte("slow")), creating.Commit(), committing.Commit()))
		equal(t, "the losers' answers", []bool{true, true}, []bool{creating.AlreadyCommitted(), committing.AlreadyCommitted()})
		equal(t, "view", []string{"quick"}, read(t, dir+"/out"))
		equal(t, "scratch", []string{}, scratchIn(t, dir))
	})
}

func TestACommitThatRacesWithWritersHasEveryFileThatTheyFinished(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		for trial := range 20 {
			dest := fmt.Sprint(dir, "/", trial)
			w := begin(t, dest, "w", kind.options(committer.New))
			var writers sync.WaitGroup
			finished, first := make([]string, 8), make(chan struct{}, 8)
			for i := range finished {
				writers.Go(func() {
					if name := fmt.Sprint(i); w.WriteFile(name, []byte(name)) == nil {
						finished[i] = name
					}
					first <- struct{}{}
				})
			}
			for range trial % 9 {
				<-first
			}
			err := w.Commit()
			writers.Wait()
			want := slices.DeleteFunc(finished, func(name string) bool { return name == "" || err != nil })
			equal(t, fmt.Sprint("view after ", err), want, read(t, dest))
		}
	})
}

func TestAWriteKeepsItsDestinationIfTheWorkingDirectoryChanges(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		t.Chdir(dir)
		w := begin(t, "out", "w", kind.options(committer.New))
		t.Chdir(t.TempDir())
		testenv.Must(t, errors.Join(w.WriteFile("a", []byte("rows")), w.Commit()))
		equal(t, "view", []string{"rows"}, read(t, dir+"/out"))
	})
}

func TestCreateRefusesANameOutsideTheDestination(t *testing.T) {
	w := begin(t, "/out", "w", committer.Options{FS: faultfs.New(faultfs.Local)})
	for _, name := range []string{"", ".", "..", "../a", "/a", "a/", "a//b"} {
		if _, err := w.Create(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestNoFaultMakesAFirstRunSayThatItWasAlreadyCommitted(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, start atomicCase) {
		if start.store.Supports("whole-objects") {
			return
		}
		for _, kind := range []faultfs.Kind{faultfs.Error, faultfs.LostAck} {
			for nth, fired := 1, true; fired; nth++ {
				c := start.restarted()
				testenv.Must(t, c.store.Inject(faultfs.Fault{Kind: kind, Nth: nth}))
				if already, err := publish("/out", "w", c.options(c.store), "rows"); already {
					t.Errorf("%v at step %d: already committed, with %v", kind, nth, err)
				}
				fired = len(c.store.Unfired()) == 0
			}
		}
	})
}

func (c atomicCase) options(store afero.Fs) committer.Options {
	_, isLog := c.new().(*committer.LogCommitter)
	return committer.Options{Mode: c.job.Mode, Log: isLog, FS: store}
}

func TestOfTwoWritesThatCannotBothPublishTheLoserSaysWhy(t *testing.T) {
	eachAtomicCase(t, func(t *testing.T, start atomicCase) {
		if start.store.Supports("whole-objects") {
			return
		}
		for _, rivalID := range []string{"w", "x"} {
			if rivalID == "x" && start.job.Mode != committer.New {
				continue
			}
			atEachHook(start, func(c atomicCase, at func(func()) afero.Fs) {
				rivalWon := false
				already, err := publish("/out", "w", c.options(at(func() {
					rivalAlready, err := publish("/out", rivalID, c.options(c.store), "rival")
					rivalWon = err == nil && !rivalAlready
				})), "rows")
				equal(t, "already committed", rivalWon && rivalID == "w", already)
				taken := rivalWon && rivalID == "x"
				if taken != (err != nil) || taken && (!errors.Is(err, fs.ErrExist) || errors.Is(err, committer.ErrOutcomeUnknown)) {
					t.Errorf("the rival %s won: %v; the write answered %v", rivalID, rivalWon, err)
				}
			})
		}
	})
}

func TestAnOverwriteThatCannotFenceAnotherRunDoesNotExchange(t *testing.T) {
	for _, fault := range []faultfs.Fault{
		{Kind: faultfs.Error, Op: "list", Path: "/.out.swap@late"},
		{Kind: faultfs.Error, Op: "rename", Path: "/.out.swap@late/*/stage"},
	} {
		c := atomicCase{new: committer.Swap, store: faultfs.New(faultfs.Local)}
		c.job = newJob(c.store, committer.Overwrite, "late")
		old := addOldData(t, c.job)
		c.commitLate(t)
		testenv.Must(t, c.store.Inject(fault))
		if _, err := publish("/out", "w", c.options(c.store), "rows"); err == nil {
			t.Errorf("%v went unnoticed", fault)
		}
		equal(t, "view", old, c.view(t))
	}
}

func TestCreateRefusesANameThatCommitCouldNotUse(t *testing.T) {
	long := strings.Repeat("n", 256)
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, _ string) {
		for name, usable := range map[string]bool{
			"p/a": false, "p": false, "p/a/b": false, "p/a/b/c": false, "nul\x00": false, "\xff": false,
			long: false, "q/" + long: false, long + "/b": false, strings.Repeat("deep/", 1000) + "b": false,
			"_SUCCESS": kind.name == "log", "_SUCCESS/b": kind.name == "log",
			"p/b": true, "p/_SUCCESS": true, ".hidden": true, "_log/0": true, "stage": true, long[1:]: true,
		} {
			w := begin(t, t.TempDir()+"/out", "w", kind.options(committer.New))
			testenv.Must(t, w.WriteFile("p/a", nil))
			// In mode New, fs.ErrExist would say that another write has the destination.
			for _, err := range []error{w.WriteFile(name, nil), w.Commit()} {
				if (err == nil) != usable || errors.Is(err, fs.ErrExist) {
					t.Errorf("%.20q gave %.200v", name, err)
				}
			}
		}
	})
}

func TestTheAbortOfARerunLeavesALaterRunAlone(t *testing.T) {
	eachKindOnDisk(t, func(t *testing.T, kind atomicKind, dir string) {
		dest, options := dir+"/out", kind.options(committer.New)
		mustPublish(t, dest, "w", options, "first")
		rerun := begin(t, dest, "w", options)
		testenv.Must(t, os.RemoveAll(dest))
		later := begin(t, dest, "w", options)
		testenv.Must(t, errors.Join(later.WriteFile("a", []byte("later")), rerun.Abort(), later.Commit()))
		if rerun.Commit() == nil {
			t.Error("an aborted write was committed")
		}
	})
}
