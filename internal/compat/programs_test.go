package compat_test

// testdata/generate also compiles this file against commit 8588fdc.

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/properties"
)

// newMyCommitter stands for a user's committer, which a file can only label.
func newMyCommitter() committer.Committer { return committer.FileOutput{Algorithm: 2} }

var mySetup = properties.Setup{Tasks: 1, Faults: "kill,error"}

// save is the example of docs/functions.md. It renames without a sync.
func save(fs afero.Fs) error {
	if err := afero.WriteFile(fs, "/settings.tmp", []byte("new"), 0o666); err != nil {
		return err
	}
	return fs.Rename("/settings.tmp", "/settings")
}

func saveUnderARandomName(fs afero.Fs) error {
	file, err := afero.TempFile(fs, "/", "settings-")
	if err != nil {
		return err
	}
	_, _ = file.WriteString("new") // the bug
	if err := file.Close(); err != nil {
		return err
	}
	return fs.Rename(file.Name(), "/settings")
}

// saveOrUndo takes a failed rename for one that had no effect.
func saveOrUndo(fs afero.Fs) error {
	if err := afero.WriteFile(fs, "/settings.tmp", []byte("new"), 0o666); err != nil {
		return err
	}
	if err := fs.Rename("/settings.tmp", "/settings"); err != nil {
		return errors.Join(err, afero.WriteFile(fs, "/settings.tmp", nil, 0o666))
	}
	return nil
}

// finishSave is a recovery that trusts a half-written file.
func finishSave(fs afero.Fs) error {
	if found, err := afero.Exists(fs, "/settings.tmp"); !found {
		return err
	}
	return fs.Rename("/settings.tmp", "/settings")
}

func settingsAreWhole(fs afero.Fs, _ []bool) error {
	if data, _ := afero.ReadFile(fs, "/settings"); string(data) != "old" && string(data) != "new" {
		return fmt.Errorf("the settings are %q", data)
	}
	return nil
}

// buggyProgram is the arguments of a call of ProveWriters that fails.
type buggyProgram struct {
	crash   properties.Crash
	writers []func(afero.Fs) error
}

func buggyPrograms() map[string]buggyProgram {
	program := func(faults string, recovery func(afero.Fs) error, writers ...func(afero.Fs) error) buggyProgram {
		files := map[string]string{"/settings": "old"}
		return buggyProgram{properties.Crash{Files: files, Invariant: settingsAreWhole, Faults: faults, Recover: recovery}, writers}
	}
	return map[string]buggyProgram{
		"power":       program("all", nil, save),
		"two-writers": program("none", nil, save, save),
		"random-name": program("error", nil, saveUnderARandomName),
		"late":        program("late", nil, saveOrUndo),
		"recovery":    program("kill", finishSave, save),
	}
}

// publish runs a job of one task, whose one file holds the write's id.
func publish(c committer.Committer, job committer.Job) error {
	task := committer.Task{Job: job, Attempt: committer.AttemptID{Task: committer.TaskID{Job: job.ID}}}
	if err := errors.Join(c.SetupJob(job), c.SetupTask(task)); err != nil {
		return err
	}
	file, err := c.CreateFile(task, committer.File{Partition: "p=0", Name: "part"})
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, job.WriteID)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	message, err := c.CommitTask(task)
	if err != nil {
		return err
	}
	return c.CommitJob(job, []committer.Message{message})
}

// failureOf returns what a test that is meant to fail reports, or "" if it passes.
func failureOf(t *testing.T, test func(testing.TB)) string {
	r := &failureRecorder{TB: t}
	var done sync.WaitGroup
	done.Go(func() { test(r) })
	done.Wait()
	return r.text.String()
}

type failureRecorder struct {
	testing.TB
	text strings.Builder
}

func (r *failureRecorder) Error(args ...any) { fmt.Fprintln(&r.text, args...) }

func (r *failureRecorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }

func (r *failureRecorder) Fatal(args ...any) {
	r.Error(args...)
	runtime.Goexit()
}

func (r *failureRecorder) Fatalf(format string, args ...any) { r.Fatal(fmt.Sprintf(format, args...)) }
