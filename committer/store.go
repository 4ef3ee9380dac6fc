package committer

import (
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/internal/realdisk"
	"github.com/commitcheck/commitcheck/internal/realpath"
)

func (j Job) store() hadoopfs.FS { return hadoopfs.Wrap(j.FS) }

// atomicStore is a store as Swap and Log use it. Only a real disk has links,
// mounts and permissions, so on any other store the methods that deal with them
// do nothing, or no more than their plain counterparts.
type atomicStore struct {
	hadoopfs.FS
	base afero.Fs
	disk realdisk.FS // nil unless the store is the operating system's
}

func newAtomicStore(base afero.Fs) atomicStore {
	disk, _ := realdisk.Extend(base).(realdisk.FS)
	return atomicStore{hadoopfs.Wrap(base), base, disk}
}

func (j Job) atomicStore() atomicStore { return newAtomicStore(j.FS) }

func (s atomicStore) onDisk() bool { return s.disk != nil }

// nonce returns a suffix that no other name has. It is empty unless the store is
// a real disk, because a search needs the same names in every run.
func (s atomicStore) nonce() string {
	if s.onDisk() {
		return s.disk.Nonce()
	}
	return ""
}

// clean cleans p without changing what it names.
func (s atomicStore) clean(p string) (string, error) {
	if s.onDisk() {
		return realpath.Clean(p)
	}
	return path.Clean(p), nil
}

// lstat is Stat, but of a symbolic link itself.
func (s atomicStore) lstat(p string) (fs.FileInfo, error) {
	if s.onDisk() {
		return realdisk.Lstat(p)
	}
	return s.Stat(p)
}

// mkdirsBeneath is MkdirsOrFail of dir/rel. On a real disk it fails if dir is
// gone, which would otherwise come back with the default permissions.
func (s atomicStore) mkdirsBeneath(dir, rel string) error {
	if s.onDisk() {
		return s.disk.MkdirsBeneath(dir, rel)
	}
	return s.MkdirsOrFail(path.Join(dir, rel))
}

// mkdirLike creates one directory, or fails with fs.ErrExist. If like is a
// directory, the new one gets its access rights.
func (s atomicStore) mkdirLike(dir, like string) error {
	mode := fs.ModePerm
	if s.onDisk() {
		if info, err := os.Lstat(like); err == nil && info.IsDir() {
			mode = info.Mode().Perm()
		}
	}
	if err := s.base.Mkdir(dir, mode); err != nil {
		return err
	}
	return s.copyAccess(dir, like)
}

// copyAccess gives dir the access rights of the directory like, if there is one.
func (s atomicStore) copyAccess(dir, like string) error {
	if s.onDisk() {
		return realdisk.CopyAccess(dir, like)
	}
	return nil
}

// rewriteDurable replaces the content of a file that exists, and syncs it.
func (s atomicStore) rewriteDurable(p string, data []byte) error {
	file, err := s.base.OpenFile(p, os.O_WRONLY|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	_, writeErr := file.Write(data)
	syncErr := file.Sync()
	return errors.Join(writeErr, syncErr, file.Close())
}

// removeAll is Discard without its first try at a plain remove. That try depends
// on the directory's entries, so a search could not ignore dead attempts' files.
func (s atomicStore) removeAll(dir string) error {
	if s.Supports(hadoopfs.HadoopVerbs) {
		return s.Discard(dir)
	}
	return s.base.RemoveAll(dir)
}
