//go:build unix

package realdisk

import (
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func checkWritable(dir string) error {
	return unix.Faccessat(unix.AT_FDCWD, dir, unix.R_OK|unix.W_OK|unix.X_OK, unix.AT_EACCESS)
}

// changesDevice reports whether p is a directory on another device than its
// parent. It misses a bind mount from the same file system.
func changesDevice(p string, e fs.DirEntry) (bool, error) {
	if !e.IsDir() {
		return false, nil // overlayfs may give a file the device of its layer
	}
	var self, parent unix.Stat_t
	if err := unix.Lstat(p, &self); err != nil {
		return false, &fs.PathError{Op: "lstat", Path: p, Err: err}
	}
	if err := unix.Stat(filepath.Dir(p), &parent); err != nil {
		return false, &fs.PathError{Op: "stat", Path: filepath.Dir(p), Err: err}
	}
	return self.Dev != parent.Dev, nil
}
