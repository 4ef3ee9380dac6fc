//go:build !linux

package realdisk

import (
	"errors"
	"io/fs"
)

func exchange(_, _ string) error { return errors.ErrUnsupported }

func renameNoReplace(src, dst string) error { return renamePortably(src, dst) }

func isMountPoint(p string, e fs.DirEntry) (bool, error) { return changesDevice(p, e) }

// CopyAccess has nothing to keep: without an exchange, no directory is replaced.
func CopyAccess(_, _ string) error { return nil }

func checkMovable(string) error { return nil }
