package gofunc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// outcome is a report, with its text and the steps of its first counterexample.
type outcome struct {
	*check.Report
	Text  string
	Steps []string
}

func explored(t testing.TB, setup Setup, writers ...func(afero.Fs) error) *outcome {
	t.Helper()
	r, err := Check(t.Context(), setup, writers, check.Options{MaxMemory: 1 << 30})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	report.Check(&text, r)
	o := &outcome{Report: r, Text: text.String()}
	for _, result := range slices.Backward(r.Results) {
		if result.Counterexample != nil {
			o.Steps = result.Counterexample.Steps
		}
	}
	return o
}

func verdicts(r *outcome) string {
	var list []string
	for _, result := range r.Results {
		list = append(list, result.Name+" "+string(result.Verdict))
	}
	return strings.Join(list, ", ")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func expect(t *testing.T, verdict model.Verdict, text string, setup Setup, writers ...func(afero.Fs) error) *outcome {
	t.Helper()
	r := explored(t, setup, writers...)
	if r.Verdict() != verdict || !strings.Contains(oneLine(r.Text), oneLine(text)) {
		t.Fatalf("want %s with %q, got %s:\n%s", verdict, text, r.Verdict(), r.Text)
	}
	t.Log(r.Text)
	return r
}

func expectReplay(t *testing.T, r *outcome, setup Setup, writers ...func(afero.Fs) error) {
	t.Helper()
	setup.Replay = r.Steps
	if again := explored(t, setup, writers...); !slices.Equal(again.Steps, r.Steps) || again.Runs != 1 {
		t.Errorf("the replay went another way:\n%s", again.Text)
	}
}

func anything(afero.Fs, []bool) error { return nil }

func touch(disk afero.Fs) error { return create(disk, "/a", "", false) }

// increment adds one to a counter, under a lock file if there is one.
func increment(lock string) func(afero.Fs) error {
	return func(disk afero.Fs) error {
		if lock != "" {
			f, err := disk.OpenFile(lock, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
			if err := writeFile(f, err, "", false); err != nil {
				return err
			}
			defer func() { _ = disk.Remove(lock) }()
		}
		count, err := afero.ReadFile(disk, "/count")
		if err != nil {
			return err
		}
		f, err := afero.TempFile(disk, "/", "")
		if err := writeFile(f, err, string(count)+"i", false); err != nil {
			return err
		}
		return disk.Rename(f.Name(), "/count")
	}
}

func TestInterleavings(t *testing.T) {
	setup := Setup{Faults: "none", Files: map[string]string{"count": ""}, Invariant: func(disk afero.Fs, succeeded []bool) error {
		if succeeded[0] && succeeded[1] {
			return holdsOneOf("/count", "ii")(disk, nil)
		}
		return nil
	}}
	r := expect(t, model.Broken, `/count is "i"`, setup, increment(""), increment(""))
	expectReplay(t, r, setup, increment(""), increment(""))
	// The lock's name looks like a temporary file's, and must still be one name for both.
	expect(t, model.Holds, "", setup, increment("/123456789"), increment("/123456789"))
}

func TestAnIgnoredSyncErrorNeedsTwoFaults(t *testing.T) {
	setup, _ := prometheus(true)
	writer := func(disk afero.Fs) error {
		f, err := disk.OpenFile("/block/tmp", os.O_CREATE|os.O_WRONLY, 0o666)
		if err != nil {
			return err
		}
		defer f.Close()
		if _, err := f.WriteString("newer"); err != nil {
			return err
		}
		_ = f.Sync()
		return disk.Rename("/block/tmp", "/block/meta.json")
	}
	expect(t, model.Broken, "error at sync", setup, writer)
	setup.Budget = 1
	expect(t, model.Holds, "budget=1", setup, writer)
	setup.Budget = 0
	setup.Faults = "kill, Power"
	expect(t, model.Holds, "faults=kill,power", setup, writer)
}

func TestACrashCanComeBeforeTheReturn(t *testing.T) {
	setup := Setup{Faults: "none", Invariant: func(disk afero.Fs, succeeded []bool) error {
		if there, _ := afero.DirExists(disk, "/d"); there != succeeded[0] {
			return errors.New("there, but not acknowledged")
		}
		return nil
	}}
	expect(t, model.Broken, "not acknowledged", setup, func(disk afero.Fs) error { return disk.Mkdir("/d", 0o777) })
}

func TestTheStoreMatters(t *testing.T) {
	setup, writer := restic(false)
	setup.Store = "s3"
	expect(t, model.Holds, "store=s3 faults=kill,error,lost-ack,late budget", setup, writer)
	setup.Store = "hdfs"
	expect(t, model.Broken, "store=hdfs", setup, writer)
}

// A pair of files is updated through an intent file, which recovery redoes.
func updatePair(disk afero.Fs) error {
	return inOrder(
		func() error { return create(disk, "/intent", "", true) },
		func() error { return syncDir(disk, "/") },
		func() error { return redo(disk) })
}

func writePair(disk afero.Fs) error {
	return inOrder(func() error { return create(disk, "/a", "2", true) }, func() error { return create(disk, "/b", "2", true) })
}

func ifIntent(disk afero.Fs, steps ...func() error) error {
	if there, err := afero.Exists(disk, "/intent"); err != nil || !there {
		return err
	}
	return inOrder(append([]func() error{func() error { return syncDir(disk, "/") }}, steps...)...)
}

func redo(disk afero.Fs) error {
	return ifIntent(disk, func() error { return writePair(disk) }, func() error { return disk.Remove("/intent") })
}

func TestRecovery(t *testing.T) {
	setup := Setup{Files: map[string]string{"/a": "1", "/b": "1"}, Faults: "kill,error,power"}
	setup.Invariant = func(disk afero.Fs, succeeded []bool) error {
		err := errors.Join(holdsOneOf("/a", "2")(disk, nil), holdsOneOf("/b", "2")(disk, nil))
		if err == nil || succeeded[0] {
			return err
		}
		return errors.Join(holdsOneOf("/a", "1")(disk, nil), holdsOneOf("/b", "1")(disk, nil))
	}
	expect(t, model.Broken, "a reader, or a crash", setup, updatePair)
	setup.Recover = redo
	expect(t, model.Holds, "", setup, updatePair)

	setup.Recover = func(disk afero.Fs) error {
		return ifIntent(disk, func() error { return disk.Remove("/intent") }, func() error { return writePair(disk) })
	}
	r := expect(t, model.Broken, "recovery2", setup, updatePair)
	if kills := strings.Count(strings.Join(r.Steps, "\n"), "program: kill"); kills != 2 {
		t.Errorf("%d crashes, want one of the writer and one of recovery", kills)
	}
	expectReplay(t, r, setup, updatePair)
	setup.Faults = "none"
	expect(t, model.Holds, "", setup, updatePair)
	setup.Faults = "power"
	expect(t, model.Broken, "power fails", setup, updatePair)

	setup.Recover = func(disk afero.Fs) error { return disk.Remove("/intent") }
	expect(t, model.Broken, "Recovery fails, though no fault hit it: remove /intent", setup, updatePair)
}

func TestRandomNames(t *testing.T) {
	exclusively := func(name func() string) func(afero.Fs) (string, error) {
		return func(disk afero.Fs) (string, error) {
			name := name()
			f, err := disk.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
			return name, writeFile(f, err, "", false)
		}
	}
	for kind, temp := range map[string]func(afero.Fs) (string, error){
		"TempFile": func(disk afero.Fs) (string, error) {
			f, err := afero.TempFile(disk, "/d", "x-*.tmp")
			if err != nil {
				return "", err
			}
			return f.Name(), f.Close()
		},
		"TempDir": func(disk afero.Fs) (string, error) { return afero.TempDir(disk, "/d", "x-") },
		"text":    exclusively(func() string { return "/d/x-" + rand.Text() + ".tmp" }),
	} {
		for _, store := range []string{"local", "s3"} {
			t.Run(kind+" on "+store, func(t *testing.T) {
				writer := func(disk afero.Fs) error {
					name, err := temp(disk)
					if err != nil {
						return err
					}
					entries, err := afero.ReadDir(disk, "/d")
					if err == nil && !slices.ContainsFunc(entries, func(e fs.FileInfo) bool { return e.Name() == path.Base(name) }) {
						panic("the listing lacks " + name)
					}
					return disk.Remove(name)
				}
				setup := Setup{Store: store, Budget: -1, Files: map[string]string{"/d/": ""}, Invariant: anything}
				expect(t, model.Holds, "", setup, writer, writer)
				setup.Invariant = func(disk afero.Fs, _ []bool) error {
					if names, _ := afero.Glob(disk, "/d/x-*"); len(names) == 2 {
						return errors.New(strings.ReplaceAll(strings.Join(names, " "), ".tmp", ""))
					}
					return nil
				}
				r := expect(t, model.Broken, "says: /d/x-0000009000001 /d/x-0000009001001", setup, writer, writer)
				expectReplay(t, r, setup, writer, writer)
			})
		}
	}
}

func TestCodeThatCannotBeJudgedNeverPasses(t *testing.T) {
	defer func(was time.Duration) { sim.StepTimeout = was }(sim.StepTimeout)
	calls := 0
	release := make(chan struct{})
	defer close(release)
	for name, c := range map[string]struct {
		text      string
		writer    func(afero.Fs) error
		invariant func(afero.Fs, []bool) error
	}{
		"counter": {text: "not deterministic", writer: func(disk afero.Fs) error {
			calls++
			return create(disk, "/a", strconv.Itoa(calls), false)
		}},
		"random name, not exclusive": {text: "not deterministic", writer: func(disk afero.Fs) error { return create(disk, rand.Text(), "", false) }},
		"one of two names": {text: "not deterministic", writer: func(disk afero.Fs) error {
			calls++
			return disk.Mkdir([]string{"/alphabet", "/numerals"}[calls%2], 0o777)
		}},
		"goroutines": {text: "two goroutines", writer: func(disk afero.Fs) error {
			var wg sync.WaitGroup
			wg.Go(func() { _ = disk.Mkdir("/a", 0o777) })
			wg.Go(func() { _ = disk.Mkdir("/b", 0o777) })
			wg.Wait()
			return nil
		}},
		"polls": {text: "more than 1000 steps", writer: func(disk afero.Fs) error {
			for {
				if _, err := disk.Stat("/never"); err == nil {
					return nil
				}
			}
		}},
		"writer panics":   {text: "writer panicked at gofunc_test.go", writer: func(afero.Fs) error { panic("no") }},
		"writer hangs":    {text: "writer hung", writer: func(afero.Fs) error { <-release; return nil }},
		"invariant hangs": {text: "the invariant hung", invariant: func(afero.Fs, []bool) error { <-release; return nil }},
	} {
		t.Run(name, func(t *testing.T) {
			sim.StepTimeout = time.Minute
			if strings.HasSuffix(name, "hangs") {
				sim.StepTimeout = 200 * time.Millisecond
			}
			if c.writer == nil {
				c.writer = touch
			}
			if c.invariant == nil {
				c.invariant = anything
			}
			expect(t, model.Unknown, c.text, Setup{Invariant: c.invariant}, c.writer)
		})
	}
}

func TestASpinLockIsRefusedAtOnce(t *testing.T) {
	spin := func(disk afero.Fs) error {
		for disk.Mkdir("/lock", 0o777) != nil {
			continue
		}
		return disk.Remove("/lock")
	}
	expect(t, model.Unknown, "more than 1000 steps, the last being mkdir /lock", Setup{Invariant: anything}, spin, spin)
}

func TestASearchThatShowsNothingNeverPasses(t *testing.T) {
	setup, writer := prometheus(true)
	setup.Files = nil
	setup.Invariant = anything
	expect(t, model.NotApplicable, "writer1 returns an error in every run", setup, touch, writer)
	expect(t, model.NotApplicable, "no writer changes", setup, func(afero.Fs) error { return nil })

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, err := Check(ctx, setup, []func(afero.Fs) error{touch}, check.Options{}); err != nil || r.Verdict() != model.Unknown {
		t.Errorf("a cancelled search gave %+v, %v", r, err)
	}
}

func TestEachCaseIsJudgedOnceOnACopy(t *testing.T) {
	setup, writer := etcd(true)
	asked := map[string]int{}
	setup.Invariant = func(disk afero.Fs, succeeded []bool) error {
		temp, noTemp := afero.ReadFile(disk, "/wal/0.wal.tmp")
		log, noLog := afero.ReadFile(disk, "/wal/0.wal")
		asked[fmt.Sprint(string(temp), noTemp, string(log), noLog, succeeded)]++
		return disk.RemoveAll("/wal")
	}
	expect(t, model.Holds, "", setup, writer)
	for files, times := range asked {
		if times > 1 {
			t.Errorf("asked %d times about %s", times, files)
		}
	}
}

func TestBadSetups(t *testing.T) {
	one := []func(afero.Fs) error{touch}
	for want, c := range map[string]struct {
		setup   Setup
		writers []func(afero.Fs) error
	}{
		"invariant: it is nil":           {Setup{}, one},
		"not both":                       {Setup{Invariant: anything, InvariantWithHistory: func(afero.Fs, []History) error { return nil }}, one},
		"it needs an Output":             {Setup{Invariant: anything, Reader: model.Glob}, one},
		`unknown value "ls"`:             {Setup{Output: "/out", Reader: "ls"}, one},
		"with an Output, give at most 5": {Setup{Output: "/out"}, slices.Repeat(one, 6)},
		"there are 0":                    {Setup{Invariant: anything}, nil},
		"there are 9":                    {Setup{Invariant: anything}, slices.Repeat(one, 9)},
		"one is nil":                     {Setup{Invariant: anything}, []func(afero.Fs) error{nil}},
		"budget: 9":                      {Setup{Invariant: anything, Budget: 9}, one},
		`unknown value "ext4"`:           {Setup{Invariant: anything, Store: "ext4"}, one},
		`unknown value "zombie"`:         {Setup{Invariant: anything, Faults: "zombie"}, one},
		`s3: unknown value "power"`:      {Setup{Invariant: anything, Store: "s3", Faults: "power"}, one},
		`"a/b": not a directory`:         {Setup{Invariant: anything, Files: map[string]string{"a": "", "a/b": ""}}, one},
	} {
		if _, err := Check(t.Context(), c.setup, c.writers, check.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkTwoWriters(b *testing.B) {
	setup, writer := restic(true)
	for b.Loop() {
		if r := explored(b, setup, writer, writer); r.Verdict() != model.Holds {
			b.Fatal(r.Text)
		}
	}
}

func TestAPaddedNumberIsNotTakenForARandomName(t *testing.T) {
	const version = "00000000000000000001.json"
	setup := Setup{Faults: "none", Files: map[string]string{"log/" + version: "kept"}, Invariant: holdsOneOf("/log/"+version, "kept")}
	expect(t, model.Broken, "", setup, func(disk afero.Fs) error {
		f, err := afero.TempFile(disk, "/", "")
		if err := writeFile(f, err, "new", false); err != nil {
			return err
		}
		entries, err := afero.ReadDir(disk, "/log")
		if err != nil || entries[0].Name() != version {
			return err
		}
		return disk.Rename(f.Name(), "/log/"+version)
	})
}
