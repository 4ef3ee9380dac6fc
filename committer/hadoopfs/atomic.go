package hadoopfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/spf13/afero"
)

// Exchange swaps two paths atomically, on a store that supports CanExchange.
func (f FS) Exchange(a, b string) error {
	if x, ok := f.base.(interface{ Exchange(a, b string) error }); ok {
		return x.Exchange(a, b)
	}
	return &os.LinkError{Op: "exchange", Old: a, New: b, Err: errors.ErrUnsupported}
}

// RenameNoReplace renames src to exactly dst, or fails with fs.ErrExist. It
// needs AtomicDirRename.
func (f FS) RenameNoReplace(src, dst string) error {
	if r, ok := f.base.(interface{ RenameNoReplace(src, dst string) error }); ok {
		return r.RenameNoReplace(src, dst)
	}
	return &os.LinkError{Op: "rename", Old: src, New: dst, Err: errors.ErrUnsupported}
}

// SyncDir makes a directory's names survive power loss. It does nothing on a
// store that does not support NeedsSync.
func (f FS) SyncDir(dir string) error {
	if !f.Supports(NeedsSync) {
		return nil
	}
	d, err := f.base.Open(dir)
	if err != nil {
		return err
	}
	defer d.Close()
	return d.Sync()
}

// SyncPath is SyncDir of dir and of each directory above it, any of which may be new.
func (f FS) SyncPath(dir string) error {
	err := f.SyncDir(dir)
	for err == nil && path.Dir(dir) != dir {
		dir = path.Dir(dir)
		err = f.SyncDir(dir)
		// One that is closed to us, or on a read-only mount, is not of our making.
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.EROFS) {
			return nil
		}
	}
	return err
}

// CreateDurable opens a new file whose Close makes its data survive power loss.
// Only a store with HadoopVerbs creates missing parents.
func (f FS) CreateDurable(p string) (io.WriteCloser, error) {
	if f.verbs != nil {
		return f.verbs.HadoopCreate(p, false)
	}
	file, err := f.base.OpenFile(p, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return nil, err
	}
	return syncOnClose{file}, nil
}

type syncOnClose struct{ afero.File }

func (f syncOnClose) Close() error { return errors.Join(f.Sync(), f.File.Close()) }

// PutIfAbsent creates a whole object, or fails with fs.ErrExist. It needs WholeObjects.
func (f FS) PutIfAbsent(p string, data []byte) error {
	w, err := f.Create(p, false)
	if err != nil {
		return err
	}
	if _, err := w.Write(data); err != nil {
		return err // without Close, which would publish a part
	}
	return w.Close()
}
