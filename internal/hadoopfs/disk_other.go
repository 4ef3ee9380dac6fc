//go:build !linux

package hadoopfs

import (
	"errors"
	"io/fs"
)

func exchange(_, _ string) error { return errors.ErrUnsupported }

func renameNoReplace(src, dst string) error { return renamePortably(src, dst) }

func isMountPoint(p string, e fs.DirEntry) (bool, error) { return changesDevice(p, e) }

// copyAccess has nothing to keep: without an exchange, no directory is replaced.
func copyAccess(_, _ string) error { return nil }

func checkMovable(string) error { return nil }
