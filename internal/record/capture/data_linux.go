//go:build amd64 || arm64

package capture

import (
	"encoding/binary"
	"math"
	"os"

	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

// The calls that change a file's bytes.

// openFile is a file as it was before a call.
type openFile struct {
	fileInfo
	link string // leads to it while the thread lives
	path string // its real path, if it has one
}

// openedAs looks at the file that has the descriptor fd. It gives nil for a pipe,
// socket or device.
func openedAs(t tracer.Thread, fd int) (*openFile, error) {
	link := t.Descriptor(fd)
	info, err := stat(link)
	if err != nil || !info.holdsData() {
		return nil, err
	}
	return &openFile{fileInfo: info, link: link}, nil
}

// reach returns a name that leads to the file now, and its present size. The
// descriptor is gone if the thread was killed.
func (f *openFile) reach() (name string, size int64, err error) {
	for _, name := range []string{f.link, f.path} {
		now, _ := stat(name)
		if now.inode == f.inode {
			return name, now.size, nil
		}
	}
	return "", 0, &os.PathError{Op: "read", Path: f.path, Err: os.ErrNotExist}
}

// transfer is a call that puts bytes in a file, and returns how many.
type transfer struct {
	fd int
	// offset is where they go, or -1 for the descriptor's own position.
	offset int64
	// flags are those of pwritev2.
	flags uint64
	// fetch reads the bytes from the thread's memory. If it is nil or fails, they
	// are read back from the file.
	fetch func(p []byte) error
}

func (t transfer) syncs(openFlags int) bool {
	return openFlags&unix.O_DSYNC != 0 || t.flags&(unix.RWF_DSYNC|unix.RWF_SYNC) != 0
}

func (w *watcher) write(c *tracer.Call) (tracer.Watch, error) {
	t := transfer{fd: descriptor(c.Args[0]), offset: int64(c.Args[3])}
	t.fetch = func(p []byte) error { return c.ReadVector(c.Args[1], c.Args[2], p) }
	if c.Number == unix.SYS_WRITE || c.Number == unix.SYS_PWRITE64 {
		t.fetch = func(p []byte) error { return c.Read(c.Args[1], p) }
	}
	if c.Number == unix.SYS_WRITE || c.Number == unix.SYS_WRITEV {
		t.offset = -1
	}
	if c.Number == unix.SYS_PWRITEV2 {
		t.flags = c.Args[5]
	}
	return w.watchTransfer(c, t)
}

func (w *watcher) sendfile(c *tracer.Call) (tracer.Watch, error) {
	return w.watchTransfer(c, transfer{fd: descriptor(c.Args[0]), offset: -1})
}

func (w *watcher) copyFileRange(c *tracer.Call) (tracer.Watch, error) {
	t := transfer{fd: descriptor(c.Args[2]), offset: -1}
	if c.Args[3] != 0 {
		var offset [8]byte
		if err := c.Read(c.Args[3], offset[:]); err != nil {
			return tracer.Watch{}, err
		}
		t.offset = int64(binary.NativeEndian.Uint64(offset[:]))
	}
	return w.watchTransfer(c, t)
}

// splice has the arguments of copy_file_range. It waits for a pipe, whose writer
// may first need a turn.
func (w *watcher) splice(c *tracer.Call) (tracer.Watch, error) {
	watch, err := w.copyFileRange(c)
	watch.Ordered = false
	return watch, err
}

func (w *watcher) watchTransfer(c *tracer.Call, t transfer) (tracer.Watch, error) {
	f, err := openedAs(c.Thread, t.fd)
	if f == nil || !f.isRegular() {
		return tracer.Watch{}, err
	}
	if !w.isRecorded(f.inode) {
		return w.watchTransferOutside(c, t, f)
	}
	position, openFlags, err := c.Position(t.fd)
	if err != nil {
		return tracer.Watch{}, err
	}
	offset := t.offset
	switch {
	// On Linux O_APPEND overrides even the offset of pwrite.
	case openFlags&unix.O_APPEND != 0 && t.flags&unix.RWF_NOAPPEND == 0, t.flags&unix.RWF_APPEND != 0:
		offset = f.size
	case offset < 0:
		offset = position
	}
	return tracer.Watch{Ordered: true, Done: func(written int64) {
		// Such a write syncs only its own bytes.
		leavesSynced := t.syncs(openFlags) && !w.unsynced[f.inode]
		w.transferred(f, offset, written, t.fetch)
		if leavesSynced && written > 0 {
			w.synced(f)
		}
	}}, w.locate(c, f)
}

// watchTransferOutside takes no turn, so that a job's logs and spills stay
// parallel. The file may therefore move in while the call runs.
func (w *watcher) watchTransferOutside(c *tracer.Call, t transfer, f *openFile) (tracer.Watch, error) {
	if !f.sameFileSystem(w.home) && !w.spansFileSystems {
		return tracer.Watch{}, nil
	}
	if !w.unsynced[f.inode] {
		_, openFlags, err := c.Position(t.fd)
		if err != nil {
			return tracer.Watch{}, err
		}
		w.unsynced[f.inode] = !t.syncs(openFlags)
	}
	return tracer.Watch{Done: func(int64) {
		if w.isRecorded(f.inode) && w.locate(c, f) == nil {
			w.readBack(f, 0, math.MaxInt64, math.MaxInt64)
		}
	}}, nil
}

func (w *watcher) transferred(f *openFile, offset, written int64, fetch func([]byte) error) {
	if written == tracer.Killed {
		w.readBack(f, offset, math.MaxInt64, math.MaxInt64)
		return
	}
	if fetch != nil && written <= maxWrite {
		data := w.buffer[:written]
		if fetch(data) == nil {
			w.wrote(f, offset, data)
			return
		}
	}
	w.readBack(f, offset, offset+written, maxWrite)
}

// watchEdit watches a call that changes a file's size, and its bytes from start up to end.
func (w *watcher) watchEdit(f *openFile, start, end int64) tracer.Watch {
	return tracer.Watch{Ordered: true, Done: func(int64) {
		w.readBack(f, start, end, math.MaxInt64)
		w.resized(f)
	}}
}

func (w *watcher) editDescriptor(c *tracer.Call, start, end int64) (tracer.Watch, error) {
	f, err := openedAs(c.Thread, descriptor(c.Args[0]))
	if f == nil || !f.isRegular() {
		return tracer.Watch{}, err
	}
	return w.watchEdit(f, start, end), w.locate(c, f)
}

func (w *watcher) truncate(c *tracer.Call) (tracer.Watch, error) {
	path, err := w.resolve(c, unix.AT_FDCWD, c.Args[0], true)
	if err != nil {
		return tracer.Watch{}, err
	}
	return w.watchEdit(&openFile{fileInfo: lstat(path), link: path, path: path}, 0, 0), nil
}

func (w *watcher) ftruncate(c *tracer.Call) (tracer.Watch, error) { return w.editDescriptor(c, 0, 0) }

func (w *watcher) fallocate(c *tracer.Call) (tracer.Watch, error) {
	mode := c.Args[1]
	offset := int64(c.Args[2])
	length := int64(c.Args[3])
	switch {
	case mode&^(unix.FALLOC_FL_KEEP_SIZE|unix.FALLOC_FL_UNSHARE_RANGE) == 0:
		return w.editDescriptor(c, 0, 0)
	case mode&(unix.FALLOC_FL_COLLAPSE_RANGE|unix.FALLOC_FL_INSERT_RANGE) != 0:
		return w.editDescriptor(c, offset, math.MaxInt64)
	}
	return w.editDescriptor(c, offset, offset+length)
}

func (w *watcher) reflink(c *tracer.Call) (tracer.Watch, error) {
	return w.editDescriptor(c, 0, math.MaxInt64)
}
