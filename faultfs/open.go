package faultfs

import (
	"io/fs"
	"math/bits"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/store"
)

// numbers hands out the smallest free of the first 64 handles, and past those
// ever larger ones.
type numbers struct {
	used     atomic.Uint64
	overflow atomic.Uint32
}

func (n *numbers) take() uint32 {
	for {
		used := n.used.Load()
		free := bits.TrailingZeros64(^used)
		if free == 64 {
			return 64 + n.overflow.Add(1)
		}
		if n.used.CompareAndSwap(used, used|1<<free) {
			return uint32(free) + 1
		}
	}
}

func (n *numbers) free(handle uint32) { n.used.And(^(uint64(1) << (handle - 1))) }

// Create is os.Create. On an object store the file appears when it is closed.
func (f *FS) Create(name string) (afero.File, error) {
	return f.open(name, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0)
}

// Open is os.Open.
func (f *FS) Open(name string) (afero.File, error) { return f.open(name, os.O_RDONLY, 0) }

// OpenFile is os.OpenFile. An object can only be written whole, so on an object
// store writing needs O_CREATE with O_TRUNC or O_EXCL, and O_EXCL is decided by Close.
func (f *FS) OpenFile(name string, flag int, _ fs.FileMode) (afero.File, error) {
	return f.open(name, flag, 0)
}

func openFlags(flag int) (flags store.Flags) {
	if flag&(os.O_WRONLY|os.O_RDWR) != 0 {
		flags |= store.Writable
	}
	if flag&os.O_CREATE != 0 {
		flags |= store.Create
	}
	if flag&os.O_EXCL != 0 {
		flags |= store.Exclusive
	}
	if flag&os.O_TRUNC != 0 {
		flags |= store.Empty
	}
	return flags
}

func (f *FS) open(name string, flag int, extra store.Flags) (afero.File, error) {
	flags := openFlags(flag) | extra
	if flags == 0 && f.profile != store.Local {
		return f.fetch(name)
	}
	o := &file{fs: f, name: name, path: clean(name), flag: int32(flag)}
	var err syscall.Errno
	if f.profile.Objects() {
		err = o.startObject(flags)
	} else {
		o.handle = f.handles.take()
		err = o.step(&store.Op{Verb: store.Open, Flags: flags}).Err
		if err != 0 {
			o.release()
		}
	}
	if err != 0 {
		return nil, pathError("open", name, err)
	}
	return o, nil
}

// fetch opens a file for reading by getting all of it in one step.
func (f *FS) fetch(name string) (afero.File, error) {
	path := clean(name)
	r := f.step(&store.Op{Verb: store.Read, Path: path})
	if r.Err != 0 {
		return nil, pathError("open", name, r.Err)
	}
	both := new(struct { // in one allocation
		o file
		r reading
	})
	both.r = reading{fetched: r.Data, dir: r.Dir}
	both.o = file{fs: f, name: name, path: path, reading: &both.r}
	return &both.o, nil
}

// startObject prepares the Put that Close will send.
func (o *file) startObject(flags store.Flags) syscall.Errno {
	o.object = &object{put: store.Parents | flags&(store.Exclusive|store.Hadoop)}
	switch {
	case o.path == "":
		return syscall.ENOENT
	case flags&store.Create == 0 || flags&(store.Empty|store.Exclusive) == 0:
		return o.fs.unlessCrashed(syscall.ENOTSUP)
	case flags&store.Hadoop == 0 || flags&store.Exclusive == 0:
		return o.fs.unlessCrashed(0)
	}
	o.object.put |= store.Part
	r := o.step(&store.Op{Verb: store.Stat})
	if r.Err == 0 {
		return syscall.EEXIST
	}
	return ignore(r, syscall.ENOENT).Err
}
