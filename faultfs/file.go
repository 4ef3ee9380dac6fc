package faultfs

import (
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/commitcheck/commitcheck/internal/store"
)

// file is an open file or directory. It either has a handle in the store, or
// holds its content itself.
type file struct {
	fs         *FS
	name, path string
	flag       int32
	handle     uint32 // 0 for a file that was fetched whole, and for an object
	object     *object

	mu       sync.Mutex // guards what follows; never held across a step
	offset   int64
	*reading // set for a file that was fetched, and by Readdir
	closed   bool
	// unsettled says that a step failed and may yet take effect, so the handle's
	// number must not come to mean another file.
	unsettled atomic.Bool
}

// reading is kept apart so that a file being written stays small.
type reading struct {
	fetched string
	dir     bool
	listed  bool
	listing []store.Entry // what Readdir has yet to return
}

// object is written in memory, and sent whole on Close.
type object struct {
	written []byte
	put     store.Flags
}

func (o *file) Name() string { return o.name }

func (o *file) step(op *store.Op) store.Result {
	op.Path = o.path
	op.Handle = o.handle
	r := o.fs.step(op)
	if r.Err == syscall.EIO {
		o.unsettled.Store(true)
	}
	return r
}

func (o *file) release() {
	if !o.unsettled.Load() {
		o.fs.handles.free(o.handle)
	}
}

// begin starts a call: it returns the offset, or why the file cannot be used.
func (o *file) begin(op string) (int64, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.offset, o.usable(op)
}

func (o *file) usable(op string) error {
	if err := o.fs.unlessCrashed(0); err != 0 || !o.closed {
		return pathError(op, o.name, err)
	}
	return &fs.PathError{Op: op, Path: o.name, Err: fs.ErrClosed}
}

func (o *file) seekTo(offset int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.offset = offset
}

func (o *file) Close() error {
	o.mu.Lock()
	err := o.usable("close")
	o.closed = true
	o.mu.Unlock()
	var r store.Result
	switch {
	case err != nil:
		return err
	case o.handle != 0:
		r = o.step(&store.Op{Verb: store.Close, Flags: store.Part})
		o.release()
	case o.object != nil:
		r = o.step(&store.Op{Verb: store.Put, Flags: o.object.put, Data: o.content().Data})
	}
	return pathError("close", o.name, r.Err)
}

func (o *file) Sync() error {
	if _, err := o.begin("sync"); err != nil || o.fs.profile != store.Local {
		return err
	}
	return pathError("sync", o.name, o.step(&store.Op{Verb: store.Sync}).Err)
}

func (o *file) content() store.Result {
	if o.handle != 0 {
		return o.step(&store.Op{Verb: store.Read, Flags: store.Part})
	}
	if o.object == nil {
		return store.Result{Dir: o.dir, Data: o.fetched}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return store.Result{Data: string(o.object.written)}
}

func (o *file) stat() store.Result {
	if o.handle != 0 {
		return o.step(&store.Op{Verb: store.Stat, Flags: store.Part})
	}
	r := o.content()
	return store.Result{Dir: r.Dir, Size: int64(len(r.Data))}
}

func (o *file) Stat() (fs.FileInfo, error) {
	if _, err := o.begin("stat"); err != nil {
		return nil, err
	}
	r := o.stat()
	if r.Err != 0 {
		return nil, pathError("stat", o.name, r.Err)
	}
	return newInfo(o.path, r.Dir, r.Size), nil
}

func (o *file) Read(p []byte) (int, error) {
	offset, err := o.begin("read")
	if err != nil {
		return 0, err
	}
	n, err := o.ReadAt(p, offset)
	if n == 0 {
		return 0, err
	}
	o.seekTo(offset + int64(n))
	return n, nil
}

func (o *file) ReadAt(p []byte, offset int64) (n int, err error) {
	switch _, err := o.begin("read"); {
	case err != nil:
		return 0, err
	case offset < 0:
		return 0, pathError("read", o.name, syscall.EINVAL)
	case len(p) == 0:
		return 0, nil
	case int(o.flag)&os.O_WRONLY != 0:
		return 0, pathError("read", o.name, syscall.EBADF)
	}
	r := o.content()
	if r.Dir {
		r.Err = syscall.EISDIR
	}
	if r.Err != 0 {
		return 0, pathError("read", o.name, r.Err)
	}
	n = copy(p, r.Data[min(offset, int64(len(r.Data))):])
	if n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (o *file) Seek(offset int64, whence int) (int64, error) {
	current, err := o.begin("seek")
	if err != nil {
		return 0, err
	}
	switch whence {
	case io.SeekStart:
	case io.SeekCurrent:
		offset += current
	case io.SeekEnd:
		r := o.stat()
		if r.Err != 0 {
			return 0, pathError("seek", o.name, r.Err)
		}
		offset += r.Size
	default:
		offset = -1
	}
	if offset < 0 {
		return 0, pathError("seek", o.name, syscall.EINVAL)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.offset = offset
	if o.reading != nil {
		o.listed = false
	}
	return offset, nil
}

func (o *file) Readdir(count int) ([]fs.FileInfo, error) {
	entries, err := o.nextEntries(count)
	return infos(entries), err
}

func (o *file) Readdirnames(count int) ([]string, error) {
	entries, err := o.nextEntries(count)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name
	}
	return names, err
}

// nextEntries lists the directory once, and hands the listing out in pieces.
func (o *file) nextEntries(count int) ([]store.Entry, error) {
	o.mu.Lock()
	if o.reading == nil {
		o.reading = new(reading)
	}
	listed := o.listed
	err := o.usable("readdir")
	o.mu.Unlock()
	if err != nil {
		return nil, err
	}
	var r store.Result
	if !listed {
		r = o.step(&store.Op{Verb: store.List, Flags: store.Part})
		if r.Err != 0 {
			return nil, pathError("readdir", o.name, r.Err)
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if !listed {
		o.listing = r.Entries
		o.listed = true
	}
	next := o.listing
	if count > 0 {
		next = next[:min(count, len(next))]
		if len(next) == 0 {
			err = io.EOF
		}
	}
	o.listing = o.listing[len(next):]
	return next, err
}
