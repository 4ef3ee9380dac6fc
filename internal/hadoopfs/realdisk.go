package hadoopfs

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// realDisk is Disk, or a type that embeds it. Only there do links, mounts and
// permissions exist, so on any other store the calls that deal with them do
// nothing, or no more than their plain counterparts.
type realDisk interface {
	Nonce() string
	MkdirsBeneath(dir, rel string) error
}

// OnDisk reports whether the store is the operating system's.
func (f FS) OnDisk() bool {
	_, ok := f.base.(realDisk)
	return ok
}

// NonceMark starts a nonce.
const NonceMark = "~"

// Nonce returns a random suffix for a name.
func (Disk) Nonce() string { return NonceMark + rand.Text()[:16] }

// Nonce returns a suffix that no other name has. It is empty unless the store is
// a real disk, because a search needs the same names in every run.
func (f FS) Nonce() string {
	if disk, ok := f.base.(realDisk); ok {
		return disk.Nonce()
	}
	return ""
}

// MkdirsBeneath creates dir/rel and its missing parents, but never dir.
func (Disk) MkdirsBeneath(dir, rel string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.MkdirAll(rel, dirMode)
}

// MkdirsBeneath is MkdirsOrFail of dir/rel. On a real disk it fails if dir is
// gone, which would otherwise come back with the default permissions.
func (f FS) MkdirsBeneath(dir, rel string) error {
	if disk, ok := f.base.(realDisk); ok {
		return disk.MkdirsBeneath(dir, rel)
	}
	return f.MkdirsOrFail(path.Join(dir, rel))
}

// MkdirLike creates one directory, or fails with fs.ErrExist. If model is a
// directory, the new one gets its access rights, as from CopyAccess.
func (f FS) MkdirLike(dir, model string) error {
	mode := fs.FileMode(dirMode)
	if f.OnDisk() {
		info, err := os.Lstat(model)
		if err == nil && info.IsDir() {
			mode = info.Mode().Perm()
		}
	}
	if err := f.base.Mkdir(dir, mode); err != nil {
		return err
	}
	return f.CopyAccess(dir, model)
}

// CopyAccess gives dir the owner, group, mode, ACLs, SELinux label and user
// attributes of the directory model, durably. It does nothing if there is no
// such directory.
func (f FS) CopyAccess(dir, model string) error {
	if !f.OnDisk() {
		return nil
	}
	return copyAccess(dir, model)
}

// Resolve cleans p without changing what it names. Cleaning alone would: to the
// kernel, link/.. is the parent of the link's target.
func (f FS) Resolve(p string) (string, error) {
	elements := strings.Split(p, "/")
	if !f.OnDisk() || !slices.Contains(elements, "..") {
		return path.Clean(p), nil
	}
	end := len(elements)
	for elements[end-1] != ".." {
		end--
	}
	dir, err := filepath.EvalSymlinks(strings.Join(elements[:end], "/"))
	if err != nil {
		return "", fmt.Errorf("resolve %s: %w", p, err)
	}
	return path.Join(filepath.ToSlash(dir), path.Join(elements[end:]...)), nil
}

// Abs is Resolve to a path that does not depend on the working directory.
func (f FS) Abs(p string) (string, error) {
	if f.OnDisk() && !filepath.IsAbs(p) {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		p = filepath.ToSlash(dir) + "/" + p
	}
	return f.Resolve(p)
}

// Lstat is Stat, but of a symbolic link itself.
func (f FS) Lstat(p string) (fs.FileInfo, error) {
	if !f.OnDisk() {
		return f.Stat(p)
	}
	info, err := os.Lstat(p)
	if Absent(err) {
		return nil, nil
	}
	return info, err
}

// CheckWritableDir returns why this user could not add to a directory at p, if anything is there.
func (f FS) CheckWritableDir(p string) error {
	if !f.OnDisk() {
		return nil
	}
	info, err := f.Lstat(p)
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
func (f FS) ProbeRenames(dir string, exchange bool) error {
	if !f.OnDisk() {
		return nil
	}
	probe := dir + "/probe" + f.Nonce()
	defer os.RemoveAll(probe)
	for _, name := range []string{"", "/a", "/a/dir", "/b"} {
		if err := os.Mkdir(probe+name, dirMode); err != nil {
			return err
		}
	}
	if err := os.WriteFile(probe+"/a/file", nil, fileMode); err != nil {
		return err
	}
	err := errors.Join(f.RenameNoReplace(probe+"/a/dir", probe+"/b/dir"), f.RenameNoReplace(probe+"/a/file", probe+"/b/file"))
	if err != nil || !exchange {
		return lacks("has no atomic rename that replaces nothing", err)
	}
	return lacks("cannot exchange two directories", f.Exchange(probe+"/a", probe+"/b"))
}

// lacks blames the file system for a probe's error, unless the probe was deleted.
func lacks(what string, err error) error {
	if err == nil || Absent(err) {
		return err
	}
	return fmt.Errorf("the file system %s: %w", what, err)
}
