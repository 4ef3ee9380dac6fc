package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/internal/wholefile"
)

// writeState builds the state beside its destination and renames it in, so that it appears whole.
func (a *analysis) writeState() error {
	if a.State >= len(a.states) {
		return fmt.Errorf("there is no state %d; they go from 0 to %d", a.State, len(a.states)-1)
	}
	target, err := wholefile.Locate(a.To)
	if err != nil {
		return err
	}
	temp, err := os.MkdirTemp(filepath.Dir(target.Path), ".commitcheck-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	built := filepath.Join(temp, "state")
	if err := a.replay.WriteOut(a.states[a.State].tree, built); err != nil {
		return err
	}
	if _, err := os.Lstat(built); errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("in state %d the directory does not exist, so there is nothing to write", a.State)
	}
	if err := makePrivate(built); err != nil {
		return err
	}
	return os.Rename(built, target.Path)
}

// makePrivate leaves a tree to its owner alone. A recording has no modes, and
// they would not tell who could read the data: the directories above it count too.
func makePrivate(dir string) error {
	return replay.WalkDisk(dir, func(_, path string, d fs.DirEntry) error {
		switch {
		case d.IsDir():
			return os.Chmod(path, 0o700)
		case d.Type().IsRegular():
			return os.Chmod(path, 0o600)
		}
		return nil
	})
}
