package gofunc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/model"
)

// putAll appends a line to the log for each key.
func putAll(sync bool, keys ...string) func(afero.Fs) error {
	return func(disk afero.Fs) error {
		for _, key := range keys {
			f, err := disk.OpenFile("/log", os.O_WRONLY|os.O_APPEND, 0)
			if err := writeFile(f, err, "put "+key+"\n", sync); err != nil {
				return err
			}
			Ack(disk, "put "+key)
		}
		return nil
	}
}

func TestEveryAcknowledgedPutSurvives(t *testing.T) {
	setup := Setup{Files: map[string]string{"/log": ""}, InvariantWithHistory: func(disk afero.Fs, writers []History) error {
		log, err := afero.ReadFile(disk, "/log")
		for _, put := range writers[0].Acknowledged {
			if !strings.Contains(string(log), put+"\n") {
				return fmt.Errorf("%q is lost", put)
			}
		}
		return err
	}}
	r := expect(t, model.Broken, `"put a" is lost`, setup, putAll(false, "a", "b"))
	if !slices.Contains(r.Steps, "writer: acknowledge put a") || slices.Contains(r.Steps, "writer: return nil") {
		t.Errorf("the steps are %q", r.Steps)
	}
	expectReplay(t, r, setup, putAll(false, "a", "b"))
	expect(t, model.Holds, "", setup, putAll(true, "a", "b"))
}

func TestTheInvariantSeesEachHistory(t *testing.T) {
	seen := map[string]bool{}
	setup := Setup{Faults: "error", Files: map[string]string{"/log": ""}, InvariantWithHistory: func(_ afero.Fs, writers []History) error {
		w := writers[1]
		seen[fmt.Sprint(w.Acknowledged, w.Returned, w.Err != nil, errors.Is(w.Err, syscall.EIO))] = true
		clear(w.Acknowledged)
		return nil
	}}
	expect(t, model.Holds, "", setup, touch, putAll(false, "a", "b"))
	want := []string{
		"[] false false false", "[] true true true", "[put a] false false false", "[put a] true true true",
		"[put a put b] false false false", "[put a put b] true false false",
	}
	if len(seen) != len(want) || slices.ContainsFunc(want, func(s string) bool { return !seen[s] }) {
		t.Errorf("the invariant saw %v", seen)
	}
}

func TestErrorsAreToldApartByMoreThanTheirText(t *testing.T) {
	first := errors.New("failed")
	second := errors.New("failed")
	writer := func(disk afero.Fs) error {
		if _, err := disk.Stat("/"); err != nil {
			return first
		}
		if disk.Mkdir("/a", 0o777) != nil {
			return second
		}
		return nil
	}
	for _, unwanted := range []error{first, second} {
		expect(t, model.Broken, "", Setup{Faults: "error", InvariantWithHistory: func(_ afero.Fs, writers []History) error {
			if errors.Is(writers[0].Err, unwanted) {
				return unwanted
			}
			return nil
		}}, writer)
	}
}

func TestARandomNameInAnErrorOrAnAckIsAllowed(t *testing.T) {
	writer := func(disk afero.Fs) error {
		f, err := afero.TempFile(disk, "/", "")
		if err := writeFile(f, err, "x", false); err != nil {
			return err
		}
		Ack(disk, f.Name())
		return nil
	}
	failures := 0
	expect(t, model.Holds, "", Setup{Faults: "error", InvariantWithHistory: func(disk afero.Fs, writers []History) error {
		if _, ok := errors.AsType[*fs.PathError](writers[0].Err); ok {
			failures++
		}
		for _, name := range writers[0].Acknowledged {
			return holdsOneOf(name, "x")(disk, nil)
		}
		return nil
	}}, writer)
	if failures == 0 {
		t.Error("the invariant saw no error")
	}
	expect(t, model.Holds, "", Setup{Faults: "error", Invariant: anything}, writer)
}

func TestAckWithAnotherFileSystemNeverPasses(t *testing.T) {
	const text = "needs the very afero.Fs that a writer was given"
	ack := func(disk afero.Fs) error {
		Ack(disk, "x")
		return nil
	}
	setup := Setup{Invariant: anything}
	expect(t, model.Unknown, text, setup, func(disk afero.Fs) error { return ack(afero.NewBasePathFs(disk, "/")) })
	// Any other panic after a fault would be a crash.
	expect(t, model.Unknown, text, setup, func(disk afero.Fs) error {
		if touch(disk) != nil {
			return ack(afero.NewMemMapFs())
		}
		return nil
	})
	var first afero.Fs
	expect(t, model.Unknown, text, setup, func(disk afero.Fs) error {
		if first == nil {
			first = disk
		}
		return errors.Join(touch(disk), ack(first))
	})
	expect(t, model.Unknown, text, Setup{Invariant: anything, Recover: ack}, touch)
	expect(t, model.Unknown, text, Setup{Invariant: func(disk afero.Fs, _ []bool) error { return ack(disk) }}, touch)
}
