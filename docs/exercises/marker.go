package exercises

import (
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
)

// Marker is exercise 1. A reader that waits for _SUCCESS must never see a part
// of the output, whether the directory is new or has an earlier job's output.
type Marker struct{ Staged }

// CommitJob has two bugs.
func (Marker) CommitJob(j committer.Job, dirs []committer.Message) error {
	if err := j.FS.MkdirAll(j.Dest, 0o777); err != nil {
		return err
	}
	if err := afero.WriteFile(j.FS, j.Dest+"/_SUCCESS", nil, 0o666); err != nil {
		return err
	}
	if err := MoveFiles(j.FS, j.Dest, dirs...); err != nil {
		return err
	}
	return j.FS.RemoveAll(Scratch(j))
}
