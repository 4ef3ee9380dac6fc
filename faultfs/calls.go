package faultfs

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/commitcheck/commitcheck/internal/store"
)

func (f *FS) step(op *store.Op) (r store.Result) {
	switch {
	case op.Path == "":
		r.Err = syscall.ENOENT
	case f.busy.CompareAndSwap(false, true):
		f.op = *op
		r = f.driver.Step(&f.op)
		f.busy.Store(false)
	default:
		spare := *op
		r = f.driver.Step(&spare)
	}
	if r.Err == store.Crashed {
		f.crashed.Store(true)
	}
	return r
}

// unlessCrashed is the outcome of a call that needs no step.
func (f *FS) unlessCrashed(err syscall.Errno) syscall.Errno {
	if f.crashed.Load() {
		return store.Crashed
	}
	return err
}

func pathError(op, name string, err syscall.Errno) error {
	if err == 0 {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

func linkError(op, from, to string, err syscall.Errno) error {
	if err == 0 {
		return nil
	}
	return &os.LinkError{Op: op, Old: from, New: to, Err: err}
}

// Name returns the store's name, such as "hdfs".
func (f *FS) Name() string { return f.profile.String() }

// Supports reports whether the store has a feature, such as "atomic-dir-rename".
// Package committer/hadoopfs has a constant for each, and any other name panics.
// A call that needs a missing feature fails with ENOTSUP.
func (f *FS) Supports(feature string) bool { return f.profile.Supports(feature) }

// Mkdir is os.Mkdir. Permissions are not modelled.
func (f *FS) Mkdir(name string, _ fs.FileMode) error {
	return pathError("mkdir", name, f.step(&store.Op{Verb: store.Mkdir, Path: clean(name)}).Err)
}

// MkdirAll is os.MkdirAll, in one step.
func (f *FS) MkdirAll(name string, _ fs.FileMode) error {
	return pathError("mkdir", name, f.step(&store.Op{Verb: store.Mkdir, Flags: store.Parents, Path: clean(name)}).Err)
}

// Remove is os.Remove.
func (f *FS) Remove(name string) error {
	return pathError("remove", name, f.step(&store.Op{Verb: store.Remove, Path: clean(name)}).Err)
}

// RemoveAll is os.RemoveAll. It is atomic only on HDFS.
func (f *FS) RemoveAll(name string) error {
	return pathError("removeall", name, ignore(f.removeTree(clean(name), 0), syscall.ENOENT).Err)
}

// Rename is os.Rename. It is not atomic where the store's rename is not.
func (f *FS) Rename(from, to string) error {
	var flags store.Flags
	if f.profile.Objects() {
		flags = store.Parents
	}
	return linkError("rename", from, to, f.move(clean(from), clean(to), flags).Err)
}

// Stat is os.Stat. Times and permissions are constant.
func (f *FS) Stat(name string) (fs.FileInfo, error) {
	if found := f.script.peek(name); found != nil {
		return found, nil
	}
	abs := clean(name)
	r := f.step(&store.Op{Verb: store.Stat, Path: abs})
	if r.Err != 0 {
		return nil, pathError("stat", name, r.Err)
	}
	return newInfo(abs, r.Dir, r.Size), nil
}

// List returns the entries of dir in one step, sorted by name.
func (f *FS) List(dir string) ([]fs.FileInfo, error) {
	r := f.step(&store.Op{Verb: store.List, Path: clean(dir)})
	return infos(r.Entries), pathError("list", dir, r.Err)
}

// Chmod only checks that name exists.
func (f *FS) Chmod(name string, _ fs.FileMode) error { return f.exists("chmod", name) }

// Chown only checks that name exists.
func (f *FS) Chown(name string, _, _ int) error { return f.exists("chown", name) }

// Chtimes only checks that name exists.
func (f *FS) Chtimes(name string, _, _ time.Time) error { return f.exists("chtimes", name) }

func (f *FS) exists(op, name string) error {
	return pathError(op, name, f.step(&store.Op{Verb: store.Stat, Path: clean(name)}).Err)
}
