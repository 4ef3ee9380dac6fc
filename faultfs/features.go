package faultfs

import (
	"io"
	"os"
	"syscall"

	"github.com/commitcheck/commitcheck/internal/feature"
	"github.com/commitcheck/commitcheck/internal/store"
)

const hadoop = store.Hadoop | store.Boolean

// given performs an operation if the store has the feature that it needs.
func (f *FS) given(needed string, operation func() store.Result) store.Result {
	if !f.Supports(needed) {
		return store.Result{Err: f.unlessCrashed(syscall.ENOTSUP)}
	}
	return operation()
}

func (f *FS) stepGiven(needed string, op store.Op) store.Result {
	return f.given(needed, func() store.Result { return f.step(&op) })
}

// HadoopRename is Hadoop's FileSystem.rename, which can return false without failing.
func (f *FS) HadoopRename(src, dst string) (bool, error) {
	r := f.given(feature.HadoopVerbs, func() store.Result { return f.move(clean(src), clean(dst), hadoop) })
	return !failed(r), linkError("rename", src, dst, r.Err)
}

// HadoopDelete is FileSystem.delete. It returns false for a missing path.
func (f *FS) HadoopDelete(path string, recursive bool) (bool, error) {
	r := f.given(feature.HadoopVerbs, func() store.Result {
		if recursive {
			return f.removeTree(clean(path), hadoop)
		}
		return f.step(&store.Op{Verb: store.Remove, Flags: hadoop, Path: clean(path)})
	})
	return !failed(r), pathError("delete", path, r.Err)
}

// HadoopMkdirs is FileSystem.mkdirs.
func (f *FS) HadoopMkdirs(path string) (bool, error) {
	r := f.stepGiven(feature.HadoopVerbs, store.Op{Verb: store.Mkdir, Flags: hadoop | store.Parents, Path: clean(path)})
	return !failed(r), pathError("mkdirs", path, r.Err)
}

// HadoopCreate is FileSystem.create, which makes missing parents.
func (f *FS) HadoopCreate(path string, overwrite bool) (io.WriteCloser, error) {
	if !f.Supports(feature.HadoopVerbs) {
		return nil, pathError("create", path, f.unlessCrashed(syscall.ENOTSUP))
	}
	mode := os.O_EXCL
	if overwrite {
		mode = os.O_TRUNC
	}
	return f.open(path, os.O_WRONLY|os.O_CREATE|mode, store.Hadoop|store.Parents)
}

// HadoopMsync is Hadoop's FileSystem.msync. No store here has a stale replica, so it does nothing.
func (f *FS) HadoopMsync() error {
	if f.driver.Msync != nil {
		f.driver.Msync()
	}
	return nil
}

// Exchange swaps two paths, as renameat2 with RENAME_EXCHANGE does. It needs [Local].
func (f *FS) Exchange(a, b string) error {
	return f.renameat2(feature.Exchange, store.Op{Verb: store.Exchange}, a, b)
}

// RenameNoReplace is renameat2 with RENAME_NOREPLACE. It needs [Local] or [HDFS].
func (f *FS) RenameNoReplace(src, dst string) error {
	return f.renameat2(feature.AtomicDirRename, store.Op{Verb: store.Rename, Flags: store.Exclusive}, src, dst)
}

func (f *FS) renameat2(needed string, op store.Op, from, to string) error {
	op.Path = clean(from)
	op.To = clean(to)
	err := syscall.ENOENT
	if to != "" {
		err = f.stepGiven(needed, op).Err
	}
	return linkError(op.Verb.String(), from, to, err)
}

func (f *FS) upload(verb store.Verb, path, data string) (store.Result, error) {
	op := store.Op{Verb: verb, Path: clean(path), Data: data}
	if verb == store.CompleteUpload {
		op.Flags = store.Parents
	}
	r := f.stepGiven(feature.Uploads, op)
	return r, pathError(verb.String(), path, r.Err)
}

// StartUpload sends all the parts of a multipart upload, which stays out of sight.
func (f *FS) StartUpload(path string, data []byte) (id string, err error) {
	r, err := f.upload(store.StartUpload, path, string(data))
	return r.Data, err
}

// CompleteUpload publishes an upload, replacing any file at path.
func (f *FS) CompleteUpload(path, id string) error {
	_, err := f.upload(store.CompleteUpload, path, id)
	return err
}

// AbortUpload drops an upload.
func (f *FS) AbortUpload(path, id string) error {
	_, err := f.upload(store.AbortUpload, path, id)
	return err
}

// ListUploads returns the path and id of each upload pending at or beneath prefix, sorted.
func (f *FS) ListUploads(prefix string) ([][2]string, error) {
	r, err := f.upload(store.ListUploads, prefix, "")
	var uploads [][2]string
	for _, e := range r.Entries {
		path, id := e.Upload()
		uploads = append(uploads, [2]string{path, id})
	}
	return uploads, err
}
