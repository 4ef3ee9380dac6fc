package realdisk

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// CheckReplaceable returns why the directory dir could not be moved away and
// deleted without harm. It looks at every entry beneath it.
func CheckReplaceable(dir string) error {
	err := walkBeforeDelete(dir, func(p string, e fs.DirEntry) error {
		if !e.IsDir() {
			return nil
		}
		if err := checkWritable(p); err != nil {
			return fmt.Errorf("%s could not be emptied: %w", p, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return checkMovable(dir)
}

// CheckSelfContained returns why a recursive delete of p would do harm beyond
// it. It looks at every entry beneath it.
func CheckSelfContained(p string) error {
	return walkBeforeDelete(p, func(string, fs.DirEntry) error { return nil })
}

// walkBeforeDelete calls check on each entry of a tree that is to be deleted. It
// refuses a mount point, whose file system a recursive delete would empty, and
// the working directory, from which relative paths would then lead nowhere.
func walkBeforeDelete(root string, check func(string, fs.DirEntry) error) error {
	workingDir, _ := os.Stat(".") // if it fails, nil is the same as no file
	visit := func(p string, e fs.DirEntry) error {
		mounted, err := isMountPoint(p, e)
		if err != nil {
			return err
		}
		if mounted {
			return fmt.Errorf("%s is a mount point", p)
		}
		if e.IsDir() {
			info, err := e.Info()
			if err != nil {
				return err
			}
			if os.SameFile(info, workingDir) {
				return fmt.Errorf("%s is the working directory", p)
			}
		}
		return check(p, e)
	}
	return filepath.WalkDir(root, func(p string, e fs.DirEntry, err error) error {
		if err == nil {
			err = visit(p, e)
		}
		if Absent(err) { // another job has deleted it
			return nil
		}
		return err
	})
}
