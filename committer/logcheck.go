package committer

import (
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/commitcheck/commitcheck/internal/realdisk"
	"github.com/commitcheck/commitcheck/model"
)

func (*LogCommitter) checkDest(j Job) error {
	if err := checkLeadsToDirectory(j); err != nil {
		return err
	}
	if j.atomicStore().onDisk() {
		if err := realdisk.CheckWritableDir(path.Join(j.Dest, logDirName)); err != nil {
			return err
		}
	}
	if j.Mode == New {
		return checkNew(j)
	}
	return checkOverwritten(j)
}

// checkLeadsToDirectory refuses a file and a dangling link. Log works inside
// the destination, so a link to a directory does no harm.
func checkLeadsToDirectory(j Job) error {
	store := j.store()
	info, err := destOnDisk(j)
	if info == nil {
		return err
	}
	info, err = store.Stat(j.Dest)
	if err == nil && (info == nil || !info.IsDir()) {
		return fmt.Errorf("log cannot write to %s: %w, and is not a directory", j.Dest, fs.ErrExist)
	}
	return err
}

// checkOverwritten refuses an overwrite whose deletes would do harm beyond the destination.
func checkOverwritten(j Job) error {
	store := j.atomicStore()
	if j.Mode != Overwrite || !store.onDisk() {
		return nil
	}
	entries, err := store.ListIfExists(j.Dest)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if model.Hides(e.Name()) && e.Name() != logDirName {
			continue
		}
		if err := realdisk.CheckSelfContained(path.Join(j.Dest, e.Name())); err != nil {
			return fmt.Errorf("log cannot overwrite %s: %w", j.Dest, err)
		}
	}
	return nil
}

func checkNew(j Job) error {
	entries, err := j.store().ListIfExists(j.Dest)
	if err != nil || len(entries) == 0 {
		return err
	}
	records, committed, err := findWrite(j)
	if err != nil || committed {
		return err
	}
	if len(records) > 0 || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !model.Hides(e.Name()) }) {
		return errTaken(j)
	}
	return nil
}
