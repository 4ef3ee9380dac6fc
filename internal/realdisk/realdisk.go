// Package realdisk has what a committer meets only on the operating system's
// file systems: links, mounts, access rights, and renames that may be missing.
package realdisk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

const (
	dirMode  = 0o777
	fileMode = 0o666
)

// Absent reports whether err says that a path does not exist.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Lstat is os.Lstat, but returns nil, and no error, for a missing path.
func Lstat(p string) (fs.FileInfo, error) {
	info, err := os.Lstat(p)
	if Absent(err) {
		return nil, nil
	}
	return info, err
}

// CheckWritableDir returns why this user could not add to a directory at p, if anything is there.
func CheckWritableDir(p string) error {
	info, err := Lstat(p)
	if info == nil {
		return err
	}
	if err := checkWritable(p + "/."); err != nil {
		return &fs.PathError{Op: "write to", Path: p, Err: err}
	}
	return nil
}

// ProbeRenames tries RenameNoReplace, and Exchange if asked, on empty entries
// in dir. A file system shows only when it is called that it lacks one.
func ProbeRenames(disk FS, dir string, exchange bool) error {
	probe := dir + "/probe" + disk.Nonce()
	defer os.RemoveAll(probe)
	for _, name := range []string{"", "/a", "/a/dir", "/b"} {
		if err := os.Mkdir(probe+name, dirMode); err != nil {
			return err
		}
	}
	if err := os.WriteFile(probe+"/a/file", nil, fileMode); err != nil {
		return err
	}
	dirErr := disk.RenameNoReplace(probe+"/a/dir", probe+"/b/dir")
	fileErr := disk.RenameNoReplace(probe+"/a/file", probe+"/b/file")
	if err := errors.Join(dirErr, fileErr); err != nil || !exchange {
		return lacks("has no atomic rename that replaces nothing", err)
	}
	return lacks("cannot exchange two directories", disk.Exchange(probe+"/a", probe+"/b"))
}

// lacks blames the file system for a probe's error, unless the probe was deleted.
func lacks(what string, err error) error {
	if err == nil || Absent(err) {
		return err
	}
	return fmt.Errorf("the file system %s: %w", what, err)
}
