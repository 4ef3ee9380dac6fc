package properties_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// atomicWriter is swap or log on a store where it can overwrite.
type atomicWriter struct {
	name  string
	new   func() committer.Committer
	store faultfs.Store
}

func forAtomicWriters(t *testing.T, law func(*rapid.T, atomicWriter, *faultfs.FS)) {
	for _, w := range []atomicWriter{{"swap", committer.Swap, faultfs.Local}, {"log", committer.Log, faultfs.Local}, {"log", committer.Log, faultfs.S3}} {
		t.Run(fmt.Sprint(w.name, "-", w.store), rapid.MakeCheck(func(t *rapid.T) { law(t, w, faultfs.New(w.store)) }))
	}
}

// rows returns the data that a reader gets, and all data on the store.
func (w atomicWriter) rows(t *rapid.T, store *faultfs.FS) (read, stored []string) {
	all := store.Files()
	read = slices.Collect(maps.Values(visible(store)))
	if w.name == "log" {
		paths, err := committer.ReadLog(store.Snapshot(), "/out")
		testenv.Must(t, err)
		read = nil
		for _, p := range paths {
			read = append(read, all[p])
		}
	}
	for _, data := range all {
		if strings.HasPrefix(data, "rows") {
			stored = append(stored, data)
		}
	}
	return slices.Sorted(slices.Values(read)), slices.Sorted(slices.Values(stored))
}

func TestLawAnySeriesOfWritesRerunsAndAbortsLeavesOnlyWhatWasCommitted(t *testing.T) {
	forAtomicWriters(t, func(t *rapid.T, w atomicWriter, store *faultfs.FS) {
		var want []string
		taken := rapid.Bool().Draw(t, "old data")
		if taken {
			want = []string{"rows old"}
			files{"p=0/old": "rows old"}.put(t, store)
		}
		for write := range rapid.IntRange(1, 3).Draw(t, "writes") {
			mode := rapid.SampledFrom([]committer.Mode{committer.New, committer.Append, committer.Overwrite}).Draw(t, "mode")
			refused := mode == committer.New && taken || mode == committer.Append && w.name == "swap"
			committed, littered := false, false
			for run, runs := 0, rapid.IntRange(1, 3).Draw(t, "runs"); run < runs || littered; run++ {
				end := "commits"
				if run < runs {
					end = rapid.SampledFrom([]string{"commits", "aborts", "dies"}).Draw(t, "the run")
				}
				job := jobOn(store, mode, fmt.Sprint("w/", write))
				job.ID.Number = run
				written := drawFiles(t, fmt.Sprint("rows ", write, run))
				err := w.new().SetupJob(job)
				same(t, fmt.Sprint("refusal, with ", err), refused, err != nil)
				var message committer.Message
				if !refused {
					message, err = runAttempt(w.new(), attemptOf(job, 0, 0), written.outputs()...)
					testenv.Must(t, err)
					// An attempt whose report never came.
					testenv.Must(t, writeOutput(w.new(), attemptOf(job, 0, 1), output{"a", "rows lost"}))
				}
				switch {
				case refused || end == "aborts":
					testenv.Must(t, w.new().AbortJob(job))
					// Another run may be alive, so its files stay. On an object store, its record shows that it is not.
					littered = littered && (!committed || w.store != faultfs.S3)
				case end == "dies":
					littered = true
				default:
					testenv.Must(t, w.new().CommitJob(job, []committer.Message{message}))
					if !committed && mode == committer.Overwrite {
						want = nil
					}
					if !committed {
						want = slices.Sorted(slices.Values(slices.AppendSeq(want, maps.Values(written))))
					}
					committed, taken, littered = true, true, false
				}
				read, stored := w.rows(t, store)
				if same(t, "what is read", want, read); !littered {
					same(t, "what is stored", want, stored)
				}
			}
		}
	})
}

func TestLawAJobThatMakesNoSenseIsRefusedAndTouchesNothing(t *testing.T) {
	forAtomicWriters(t, func(t *rapid.T, w atomicWriter, store *faultfs.FS) {
		job := jobOn(store, committer.Overwrite, "W")
		testenv.Must(t, w.new().SetupJob(job)) // a sound job, whose scratch is to stay
		switch rapid.IntRange(0, 3).Draw(t, "flaw") {
		case 0:
			job.Mode = committer.Mode(rapid.SampledFrom([]string{"", "NEW", "upsert"}).Draw(t, "mode"))
		case 1:
			job.WriteID = ""
		case 2:
			job.Dest = rapid.SampledFrom([]string{"", "/", ".", "..", "/out/.."}).Draw(t, "dest")
		case 3:
			job.FS = afero.NewMemMapFs() // promises nothing
		}
		before := store.Files()
		_, err := w.new().Traits(job)
		if err == nil || w.new().SetupJob(job) == nil || w.new().CommitJob(job, nil) == nil {
			t.Fatal("the job was accepted")
		}
		testenv.Must(t, w.new().AbortJob(job))
		same(t, "the store", before, store.Files())
	})
}

func TestLawOnlyWholeFilesInsideTheOutputAreCommitted(t *testing.T) {
	forAtomicWriters(t, func(t *rapid.T, w atomicWriter, store *faultfs.FS) {
		job, c := jobOn(store, committer.New, "W"), w.new()
		task := attemptOf(job, 0, 0)
		testenv.Must(t, c.SetupJob(job))
		flaw := rapid.SampledFrom([]string{"none", "open", "write fails", "used after close", "stored outside", "final outside", "twice", "garbled"}).Draw(t, "flaw")
		file, err := c.CreateFile(task, committer.File{Name: "a"})
		testenv.Must(t, err)
		if flaw == "write fails" {
			testenv.Must(t, store.Inject(faultfs.Fault{Kind: faultfs.Error}))
		}
		if _, _ = file.Write([]byte("rows")); flaw != "open" {
			_ = file.Close() // a careless task looks at neither answer
		}
		if flaw == "used after close" {
			if _, err := file.Write([]byte("more")); err == nil || !errors.Is(file.Close(), fs.ErrClosed) {
				t.Fatal("a closed file could still be used")
			}
		}
		message, err := c.CommitTask(task)
		if text := string(message); err == nil {
			testenv.Must(t, c.AbortTask(task)) // too late to delete anything
			messages := map[string][]string{
				"stored outside": {strings.Replace(text, `"Stored":"`, `"Stored":"x/../`, 1)},
				"final outside":  {strings.Replace(text, `"Final":"`, `"Final":"../`, 1)},
				"twice":          {text, text},
				"garbled":        {text[1:]},
			}[flaw]
			sent := []committer.Message{message, nil}
			for i, m := range messages {
				sent[i] = committer.Message(m)
			}
			err = c.CommitJob(job, sent)
		}
		var want []string
		if flaw == "none" || flaw == "used after close" {
			want = []string{"rows"}
		}
		read, _ := w.rows(t, store)
		same(t, fmt.Sprint("success, with ", err), want != nil, err == nil)
		same(t, "what is read", want, read)
	})
}

func TestLawADamagedLogIsNeverReadAsAShorterOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, commits := faultfs.New(faultfs.HDFS), rapid.IntRange(2, 3).Draw(t, "commits")
		for n := range commits {
			testenv.Must(t, runDirectly(committer.Log, jobOn(store, committer.Append, fmt.Sprint("W", n)), []output{{"a", "rows"}}))
		}
		dir := fmt.Sprintf("_log/%09d", rapid.IntRange(0, commits-2).Draw(t, "victim"))
		record := store.Files()["/out/"+dir+"/commit.json"]
		damage := rapid.SampledFrom([][2]string{
			{}, {`}`, ``}, {`"format":1`, `"format":2`}, {`"write"`, `"w"`}, {`"write":"`, `"write":"../`}, {`["a`, `["../a`},
		}).Draw(t, "damage")
		if (files{dir + "/commit.json": strings.Replace(record, damage[0], damage[1], 1)}).put(t, store); damage[0] == "" {
			testenv.Must(t, store.RemoveAll("/out/"+dir))
		}
		if paths, err := committer.ReadLog(store, "/out"); err == nil {
			t.Fatalf("read %q", paths)
		}
	})
}

// A commit point that failed may still take effect, until its stage has been renamed.
func TestLawAnAbortDeletesOnlyItsOwnRunAndOnlyOnceThatIsFenced(t *testing.T) {
	for name, newCommitter := range map[string]func() committer.Committer{"swap": committer.Swap, "log": committer.Log} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			store, runs := faultfs.New(faultfs.Local), rapid.IntRange(1, 3).Draw(t, "runs in doubt")
			job := jobOn(store, committer.New, "W")
			job.Dest = "/warehouse/out"
			for job.ID.Number = range runs {
				testenv.Must(t, newCommitter().SetupJob(job))
				testenv.Must(t, store.Inject(faultfs.Fault{Kind: faultfs.Error, Op: "rename", Path: "**/stage"}))
				if err := newCommitter().CommitJob(job, nil); !errors.Is(err, committer.ErrOutcomeUnknown) {
					t.Fatalf("a commit point that failed gave %v", err)
				}
			}
			records := func() (n int) {
				for p := range store.Files() {
					if !strings.HasSuffix(p, "/") {
						n++
					}
				}
				return n
			}
			job.ID.Number = rapid.IntRange(0, runs-1).Draw(t, "run that aborts")
			testenv.Must(t, store.Inject(faultfs.Fault{Kind: faultfs.Error, Op: "rename"}))
			same(t, "failure", true, newCommitter().AbortJob(job) != nil)
			same(t, "records after a failed fence", runs, records())
			testenv.Must(t, newCommitter().AbortJob(job))
			same(t, "records after the abort", runs-1, records())
		}))
	}
}

// overtaken is a store on which something happens just after /out is first found missing.
type overtaken struct {
	*faultfs.FS
	meanwhile func()
}

func (o *overtaken) Stat(name string) (fs.FileInfo, error) {
	if name == "/out" {
		defer o.meanwhile()
		o.meanwhile = func() {}
	}
	return o.FS.Stat(name)
}

func TestLawTheLastSwapWinsEvenIfBothFindNoDestination(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, first, last := faultfs.New(faultfs.Local), drawFiles(t, "first"), drawFiles(t, "last")
		slow := &overtaken{store, func() {
			testenv.Must(t, runDirectly(committer.Swap, jobOn(store, committer.Overwrite, "first"), first.outputs()))
		}}
		testenv.Must(t, runDirectly(committer.Swap, jobOn(slow, committer.Overwrite, "last"), last.outputs()))
		same(t, "the output", last, visible(store))
	})
}
