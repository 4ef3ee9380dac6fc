//go:build amd64 || arm64

package capture

import (
	"bytes"
	"io"
	"os"

	"github.com/commitcheck/commitcheck/internal/record/recording"
	"github.com/commitcheck/commitcheck/internal/store"
)

// What the recorder does about a file's bytes and their durability.

// maxWrite is the most that one change of a write holds, since a crash can cut a long write short.
const maxWrite = 1 << 20

func (r *recorder) change(op recording.Op, f *openFile) recording.Change {
	return recording.Change{Op: op, Path: r.name(f.path), File: r.files[f.inode]}
}

// wrote takes a file that is recorded.
func (r *recorder) wrote(f *openFile, offset int64, data []byte) {
	if len(data) > 0 {
		r.addWrite(f, offset, bytes.NewReader(data))
	}
}

func (r *recorder) addWrite(f *openFile, offset int64, data interface {
	io.Reader
	Size() int64
}) {
	c := r.change(recording.Write, f)
	c.Offset = offset
	r.rec.AddData(c, data)
	r.unsynced[f.inode] = true
	r.invalidatePages(f.inode, offset, offset+data.Size())
}

// readBack records what the file now holds from start up to end, as writes of at most limit bytes.
func (r *recorder) readBack(f *openFile, start, end, limit int64) {
	if start >= end {
		return
	}
	if !r.isRecorded(f.inode) {
		r.unsynced[f.inode] = true
		return
	}
	name, size, err := f.reach()
	if err != nil {
		r.rec.Fail(err)
		return
	}
	file, err := os.Open(name)
	if err != nil {
		r.rec.Fail(err)
		return
	}
	defer file.Close()
	end = min(end, size)
	for start < end {
		length := min(limit, end-start)
		r.addWrite(f, start, io.NewSectionReader(file, start, length))
		start += length
	}
}

// resized records the file's size, if that has changed.
func (r *recorder) resized(f *openFile) {
	_, size, err := f.reach()
	switch {
	case err == nil && size == f.size:
	case !r.isRecorded(f.inode):
		r.unsynced[f.inode] = true
	case err != nil:
		r.rec.Fail(err)
	default:
		c := r.change(recording.Truncate, f)
		c.Size = size
		r.rec.Add(c)
		r.invalidatePages(f.inode, min(size, f.size), f.size)
	}
}

func (r *recorder) synced(f *openFile) {
	r.flushMapping(f.inode)
	delete(r.unsynced, f.inode)
	switch {
	case r.isRecorded(f.inode):
		r.rec.Add(r.change(recording.Sync, f))
	case !f.isDir() || f.links == 0:
	case r.name(f.path) != "":
		r.rec.Add(recording.Change{Op: recording.SyncDir, Path: r.name(f.path)})
	case store.Within(r.dir, f.path):
		// The directory's own name is durable only with every name that leads to it.
		delete(r.unsyncedAbove, f.path)
		if len(r.unsyncedAbove) == 0 {
			r.rec.Add(recording.Change{Op: recording.SyncDir, Path: recording.Parent})
		}
	}
}

func (r *recorder) syncedAll() {
	for file := range r.mappings {
		r.flushMapping(file)
	}
	clear(r.unsynced)
	clear(r.unsyncedAbove)
	r.rec.Add(recording.Change{Op: recording.SyncAll})
}
