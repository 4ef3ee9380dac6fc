// Package exercises has three committers, each with a CommitJob that is wrong.
// Mend one until its test passes:
//
//	go test -tags exercises ./docs/exercises -run Marker
package exercises

import (
	"io"
	"os"
	"path"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
)

// Staged is all of a committer but CommitJob, and has no bug. Each attempt
// writes in a directory of its own, and its message is that directory's path.
type Staged struct{ committer.Null }

// Scratch is beside the destination, where no reader looks.
func Scratch(j committer.Job) string { return j.Dest + ".staging" }

func attemptDir(t committer.Task) string { return path.Join(Scratch(t.Job), t.Attempt.String()) }

// Traits says what to delete after a crash.
func (Staged) Traits(j committer.Job) (committer.Traits, error) {
	return committer.Traits{Scratch: []string{Scratch(j)}}, nil
}

// SetupTask makes the attempt's directory.
func (Staged) SetupTask(t committer.Task) error { return t.FS.MkdirAll(attemptDir(t), 0o777) }

// CreateFile creates the file there.
func (Staged) CreateFile(t committer.Task, f committer.File) (io.WriteCloser, error) {
	return t.FS.Create(path.Join(attemptDir(t), f.Name))
}

// NeedsTaskCommit answers true.
func (Staged) NeedsTaskCommit(committer.Task) (bool, error) { return true, nil }

// CommitTask tells the driver where the files are.
func (Staged) CommitTask(t committer.Task) (committer.Message, error) {
	return committer.Message(attemptDir(t)), nil
}

// AbortTask deletes the attempt's directory.
func (Staged) AbortTask(t committer.Task) error { return t.FS.RemoveAll(attemptDir(t)) }

// AbortJob deletes the scratch.
func (Staged) AbortJob(j committer.Job) error { return j.FS.RemoveAll(Scratch(j)) }

// MoveFiles makes the directory to, and renames each file of each of the
// directories from into it.
func MoveFiles[Path ~string | ~[]byte](fsys afero.Fs, to string, from ...Path) error {
	if err := fsys.MkdirAll(to, os.ModePerm); err != nil {
		return err
	}
	for _, dir := range from {
		files, err := afero.ReadDir(fsys, string(dir))
		if err != nil {
			return err
		}
		for _, f := range files {
			if err := fsys.Rename(path.Join(string(dir), f.Name()), path.Join(to, f.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}
