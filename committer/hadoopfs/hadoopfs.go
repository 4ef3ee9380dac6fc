// Package hadoopfs gives a committer the verbs of Hadoop's FileSystem over any
// afero.Fs. The built-in committers are written with it. Start with [Wrap].
//
// As in Hadoop, [FS.Rename], [FS.Delete] and [FS.Mkdirs] can return false without
// an error, and what a committer does with a false is part of its protocol. Their
// OrFail forms make it an error. A store that supports [HadoopVerbs] applies its
// own connector's rules. Any other gets plain afero calls, with the rules of a
// local disk.
//
// An atomic committer needs more than Hadoop has: [FS.RenameNoReplace],
// [FS.Exchange], [FS.PutIfAbsent], [FS.CreateDurable] and [FS.SyncDir]. Ask
// [FS.Supports] which of them a store has.
package hadoopfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/feature"
	"github.com/commitcheck/commitcheck/internal/realdisk"
)

// The features that [FS.Supports] knows. They are untyped strings, with the names
// that docs/stores.md gives. A store declares them by a method Supports(string) bool.
const (
	// HadoopVerbs says that the store applies Hadoop's rules to rename, delete, mkdirs and create.
	HadoopVerbs = feature.HadoopVerbs
	// AtomicFileRename says that a file is renamed in one step.
	AtomicFileRename = feature.AtomicFileRename
	// AtomicDirRename says that a directory is too, and that [FS.RenameNoReplace] works.
	AtomicDirRename = feature.AtomicDirRename
	// CanExchange says that [FS.Exchange] works.
	CanExchange = feature.Exchange
	// NeedsSync says that only what is synced is sure to survive power loss.
	NeedsSync = feature.Sync
	// WholeObjects says that a file appears whole when it is closed, and that [FS.PutIfAbsent] works.
	WholeObjects = feature.WholeObjects
	// Uploads says that [FS.Uploader] works.
	Uploads = feature.Uploads
	// ConsistentListing says that a listing never lags behind a change.
	ConsistentListing = feature.ConsistentListing
)

const (
	dirMode  = 0o777
	fileMode = 0o666
)

type verbs interface {
	HadoopRename(src, dst string) (bool, error)
	HadoopDelete(path string, recursive bool) (bool, error)
	HadoopMkdirs(path string) (bool, error)
	HadoopCreate(path string, overwrite bool) (io.WriteCloser, error)
}

// FS is a store seen through Hadoop's verbs. Paths are slash-separated.
type FS struct {
	base  afero.Fs
	verbs verbs // nil on a plain file system
}

// Wrap returns base's verbs. It makes no call on the store, and is cheap.
func Wrap(base afero.Fs) FS {
	f := FS{base: realdisk.Extend(base)}
	if f.Supports(HadoopVerbs) {
		f.verbs, _ = f.base.(verbs)
	}
	return f
}

// Supports reports whether the store declares a feature. It panics, with the
// valid names, if there is no feature of that name.
func (f FS) Supports(name string) bool {
	feature.MustBeKnown(name)
	s, ok := f.base.(interface{ Supports(string) bool })
	return ok && s.Supports(name)
}

// Absent reports whether err says that a path does not exist.
func Absent(err error) bool { return realdisk.Absent(err) }

// Stat is Hadoop's getFileStatus. It returns nil, and no error, for a missing path.
func (f FS) Stat(p string) (fs.FileInfo, error) {
	info, err := f.base.Stat(p)
	switch {
	case err == nil:
		return info, nil
	case Absent(err):
		return nil, nil
	}
	return nil, err
}

// Exists is Stat for a caller that needs no more.
func (f FS) Exists(p string) (bool, error) {
	info, err := f.Stat(p)
	return info != nil, err
}

// List is Hadoop's listStatus of a directory, sorted by name. A missing one is an error.
func (f FS) List(dir string) ([]fs.DirEntry, error) {
	if l, ok := f.base.(interface {
		List(string) ([]fs.FileInfo, error)
	}); ok {
		return asEntries(l.List(dir))
	}
	d, err := f.base.Open(dir)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	var entries []fs.DirEntry
	if r, ok := d.(fs.ReadDirFile); ok {
		entries, err = r.ReadDir(-1) // spares a system call per entry
	} else {
		entries, err = asEntries(d.Readdir(-1))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

func asEntries(infos []fs.FileInfo, err error) ([]fs.DirEntry, error) {
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, err
}

// ListIfExists is List, but takes a missing directory for an empty one.
func (f FS) ListIfExists(dir string) ([]fs.DirEntry, error) {
	entries, err := f.List(dir)
	if Absent(err) {
		return nil, nil
	}
	return entries, err
}

// Mkdirs creates a directory and its missing parents.
func (f FS) Mkdirs(dir string) (bool, error) {
	if f.verbs != nil {
		return f.verbs.HadoopMkdirs(dir)
	}
	err := f.base.MkdirAll(dir, dirMode)
	return err == nil, err
}

// Create opens a file for writing, and creates its missing parents.
func (f FS) Create(p string, overwrite bool) (io.WriteCloser, error) {
	if f.verbs != nil {
		return f.verbs.HadoopCreate(p, overwrite)
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_EXCL
	if overwrite {
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	}
	file, err := f.base.OpenFile(p, flags, fileMode)
	if errors.Is(err, fs.ErrNotExist) {
		if err := f.base.MkdirAll(path.Dir(p), dirMode); err != nil {
			return nil, err
		}
		return f.base.OpenFile(p, flags, fileMode)
	}
	return file, err
}

// WriteFile is Create, then a write of data unless it is empty, then a close.
func (f FS) WriteFile(p string, data []byte, overwrite bool) error {
	w, err := f.Create(p, overwrite)
	if err != nil {
		return err
	}
	return WriteAndClose(w, data)
}

// WriteAndClose writes data, unless it is empty, and closes w.
func WriteAndClose(w io.WriteCloser, data []byte) error {
	var err error
	if len(data) > 0 {
		_, err = w.Write(data)
	}
	return errors.Join(err, w.Close())
}

// ReadFile opens a file and reads all of it.
func (f FS) ReadFile(p string) ([]byte, error) {
	file, err := f.base.Open(p)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// Rename moves src to dst. On a plain file system it replaces a file or an
// empty directory, returns false for any other directory, creates dst's
// missing parents, and fails if src is missing.
func (f FS) Rename(src, dst string) (bool, error) {
	if f.verbs != nil {
		return f.verbs.HadoopRename(src, dst)
	}
	err := f.base.Rename(src, dst)
	switch {
	case err == nil:
		return true, nil
	case errors.Is(err, fs.ErrNotExist):
		if found, _ := f.Exists(src); !found {
			return false, err
		}
		err = f.base.MkdirAll(path.Dir(dst), dirMode)
	case errors.Is(err, fs.ErrExist):
		// Package os refuses even the empty directory that rename(2) replaces.
		if info, err := f.Stat(src); info == nil || !info.IsDir() {
			return false, err
		}
		_, err = f.Delete(dst, false)
		if errors.Is(err, fs.ErrExist) {
			return false, nil
		}
	}
	if err == nil {
		err = f.base.Rename(src, dst)
	}
	return err == nil, err
}

// Delete removes a path, and returns false if it is missing. A directory that is
// not empty needs recursive.
func (f FS) Delete(p string, recursive bool) (bool, error) {
	if f.verbs != nil {
		return f.verbs.HadoopDelete(p, recursive)
	}
	err := f.base.Remove(p)
	if Absent(err) {
		return false, nil
	}
	if recursive && errors.Is(err, fs.ErrExist) { // which ENOTEMPTY matches
		err = f.base.RemoveAll(p)
	}
	return err == nil, err
}

// Msync is HDFS's barrier before reading from a standby name node. It does
// nothing on a store without a HadoopMsync method.
func (f FS) Msync() error {
	if s, ok := f.base.(interface{ HadoopMsync() error }); ok {
		return s.HadoopMsync()
	}
	return nil
}

// ErrFalse is wrapped by the errors that stand for a verb's false.
var ErrFalse = errors.New("the store returned false")

// RenameOrFail is Rename for a caller to whom false is an error.
func (f FS) RenameOrFail(src, dst string) error {
	ok, err := f.Rename(src, dst)
	if err == nil && !ok {
		return fmt.Errorf("rename %s to %s: %w", src, dst, ErrFalse)
	}
	return err
}

// DeleteOrFail is a recursive Delete for a caller to whom false is an error.
func (f FS) DeleteOrFail(p string) error {
	ok, err := f.Delete(p, true)
	if err == nil && !ok {
		return fmt.Errorf("delete %s: %w", p, ErrFalse)
	}
	return err
}

// MkdirsOrFail is Mkdirs for a caller to whom false is an error.
func (f FS) MkdirsOrFail(dir string) error {
	ok, err := f.Mkdirs(dir)
	if err == nil && !ok {
		return fmt.Errorf("mkdirs %s: %w", dir, ErrFalse)
	}
	return err
}

// Discard is a recursive Delete for a caller that ignores false.
func (f FS) Discard(p string) error {
	_, err := f.Delete(p, true)
	return err
}
