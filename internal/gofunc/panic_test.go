package gofunc

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/model"
)

func TestAPanicOfTheInvariantIsBroken(t *testing.T) {
	setup := Setup{Files: map[string]string{"/a": "1"}, Invariant: func(disk afero.Fs, _ []bool) error {
		if data, _ := afero.ReadFile(disk, "/a"); data[0] != '1' {
			return errors.New("wrong")
		}
		return nil
	}}
	r := expect(t, model.Broken, "The invariant panicked at panic_test.go:17: runtime error: index out of range", setup, touch)
	if !slices.Equal(r.Steps, []string{"writer: create /a"}) {
		t.Errorf("the steps are %q", r.Steps)
	}
	expectReplay(t, r, setup, touch)
}

func TestAPanicOfRecovery(t *testing.T) {
	setup := Setup{Invariant: anything, Recover: func(afero.Fs) error { panic("no") }}
	r := expect(t, model.Broken, "no fault hit it: panicked at panic_test.go:30: no", setup, touch)
	expectReplay(t, r, setup, touch)

	// After a fault of its own, it is a crash, and recovery runs again.
	setup = Setup{Faults: "error", Invariant: anything, Recover: func(disk afero.Fs) error {
		if err := disk.MkdirAll("/first", 0o777); err != nil {
			_ = disk.Mkdir("/panicked", 0o777)
			panic(err)
		}
		return nil
	}}
	expect(t, model.Holds, "", setup, touch)
	setup.Invariant = absent("/panicked")
	expect(t, model.Broken, "recovery2", setup, touch)
}

func absent(name string) func(afero.Fs, []bool) error {
	return func(disk afero.Fs, _ []bool) error {
		if there, _ := afero.Exists(disk, name); there {
			return fmt.Errorf("%s is there", name)
		}
		return nil
	}
}

func TestAWritersPanicAfterAFaultCrashesTheWholeProgram(t *testing.T) {
	careless := func(disk afero.Fs) error {
		f, _ := disk.Create("/a")
		return f.Close()
	}
	// No error of its own leaves the lock behind, so only a crash can.
	locker := func(disk afero.Fs) error {
		if err := disk.Mkdir("/lock", 0o777); err != nil {
			return err
		}
		if disk.Remove("/lock") != nil {
			return disk.Remove("/lock")
		}
		return nil
	}
	setup := Setup{Faults: "error", Budget: 1, Invariant: anything}
	expect(t, model.Holds, "", setup, careless, locker)

	setup.Invariant = absent("/lock")
	setup.Recover = func(afero.Fs) error { return nil }
	expect(t, model.Holds, "", setup, touch, locker)
	r := expect(t, model.Broken, "panic, and crash the program  (panicked at panic_test.go:59", setup, careless, locker)
	expectReplay(t, r, setup, careless, locker)

	setup.Recover = func(disk afero.Fs) error { return disk.RemoveAll("/lock") }
	expect(t, model.Holds, "", setup, careless, locker)
}

func TestAPanicWithAFileOpenOnHDFSIsStillAViolation(t *testing.T) {
	setup := Setup{Store: "hdfs", Invariant: anything, Recover: func(disk afero.Fs) error {
		_, _ = disk.Create("/half")
		panic("no")
	}}
	expect(t, model.Broken, "Recovery fails", setup, func(disk afero.Fs) error { return create(disk, "/a", "", false) })
}

// Such a panic after a fault must not pass for a crash, nor one in an invariant for a violation.
func TestAMistakeInTheTestIsUnknown(t *testing.T) {
	for text, mistake := range map[string]func(afero.Fs){
		"cannot be used in a search": func(disk afero.Fs) { disk.(*faultfs.FS).Snapshot() },
		"atomic-rename":              func(disk afero.Fs) { disk.(*faultfs.FS).Supports("atomic-rename") },
	} {
		write := func(disk afero.Fs) error { return create(disk, "/a", "", false) }
		expect(t, model.Unknown, text, Setup{Invariant: func(disk afero.Fs, _ []bool) error { mistake(disk); return nil }}, write)
		expect(t, model.Unknown, text, Setup{Invariant: anything}, func(disk afero.Fs) error {
			err := write(disk)
			if err != nil {
				mistake(disk)
			}
			return err
		})
	}
}
