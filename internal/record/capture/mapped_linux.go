//go:build amd64 || arm64

package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

// mapping is a file that the job has mapped for writing. A store to it is no
// system call, so stores are found late and merged, by comparing its pages.
type mapping struct {
	openFile // its link is our own descriptor
	file     *os.File
	// pages has the hash of each page, by offset, as it was last recorded or, for
	// a file outside the directory, synced.
	pages map[int64]uint64
	// rebuilt says that no reader trusts what a crash leaves in the file.
	rebuilt bool
}

const pageSize = 4096

func (w *watcher) mmap(c *tracer.Call) (tracer.Watch, error) {
	if c.Args[2]&unix.PROT_WRITE == 0 || c.Args[3]&unix.MAP_ANONYMOUS != 0 {
		return tracer.Watch{}, nil
	}
	f, err := openedAs(c.Thread, descriptor(c.Args[4]))
	if f == nil || !f.isRegular() || !w.isRecorded(f.inode) && !f.sameFileSystem(w.home) {
		return tracer.Watch{}, err
	}
	return tracer.Watch{Ordered: true, Done: func(result int64) {
		if result != tracer.Killed {
			w.mapped(f)
		}
	}}, w.locate(c, f)
}

func (r *recorder) mapped(f *openFile) {
	if r.mappings[f.inode] == nil {
		r.watchMapping(f)
	}
	if m := r.mappings[f.inode]; m != nil && r.isRecorded(f.inode) {
		r.missedStores(m)
	}
}

func (r *recorder) watchMapping(f *openFile) {
	file, err := os.Open(f.link)
	if err != nil {
		r.rec.Miss("mapped a file that could not be read")
		return
	}
	m := &mapping{openFile: *f, file: file, pages: map[int64]uint64{}, rebuilt: isWALIndex(f.path)}
	m.link = fmt.Sprint("/proc/self/fd/", file.Fd())
	r.mappings[f.inode] = m
	// A file outside is not read until it matters. Until then all of it counts as unsynced.
	if r.isRecorded(f.inode) {
		r.rehash(m, 0, math.MaxInt64, nil)
	}
}

// isWALIndex recognises the shared memory of an SQLite database, which the first
// connection after a crash builds anew.
func isWALIndex(path string) bool {
	const header = "SQLite format 3\x00"
	database, ok := strings.CutSuffix(path, "-shm")
	if !ok || !lstat(database).isRegular() {
		return false
	}
	file, err := os.Open(database)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(header))))
	return string(start) == header
}

func (r *recorder) missedStores(m *mapping) { r.rec.Mapped = r.rec.Mapped || !m.rebuilt }

// rehash updates the hashes of the pages from start up to end, but for holes. It
// reports whether any has changed, and tells visit, if set, of each run of those.
func (r *recorder) rehash(m *mapping, start, end int64, visit func(offset int64, data []byte)) (changed bool) {
	for offset := start; ; {
		next, err := m.file.Seek(offset, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) || next >= end {
			return changed
		}
		r.rec.Fail(err)
		offset = next - next%pageSize
		length := (min(end-offset, maxWrite) + pageSize - 1) / pageSize * pageSize
		n, err := m.file.ReadAt(r.buffer[:length], offset)
		if !errors.Is(err, io.EOF) {
			r.rec.Fail(err)
		}
		if r.rec.Err() != nil {
			return changed
		}
		changed = m.rehashPages(offset, r.buffer[:n], visit) || changed
		offset += length
	}
}

func (m *mapping) rehashPages(offset int64, data []byte, visit func(offset int64, data []byte)) (changed bool) {
	var hashes []uint64
	for page := range slices.Chunk(data, pageSize) {
		hashes = append(hashes, xxh3.Hash(page))
	}
	at := func(page int) int64 { return offset + int64(page)*pageSize }
	for first := 0; first < len(hashes); first++ {
		end := first
		for end < len(hashes) && hashes[end] != m.pages[at(end)] {
			end++
		}
		if end > first && visit != nil {
			visit(at(first), data[first*pageSize:min(end*pageSize, len(data))])
		}
		for ; first < end; first++ {
			m.pages[at(first)] = hashes[first]
			changed = true
		}
	}
	return changed
}

// flushMapping records the stores to one file, if it is mapped. For a file
// outside, it learns whether any are unsynced.
func (r *recorder) flushMapping(file inode) {
	m := r.mappings[file]
	switch {
	case m == nil:
	case r.isRecorded(file):
		r.rehash(m, 0, math.MaxInt64, func(offset int64, data []byte) {
			r.missedStores(m)
			r.wrote(&m.openFile, offset, data)
		})
	default:
		r.unsynced[file] = r.rehash(m, 0, math.MaxInt64, nil)
	}
}

// syncedRange records an msync. A recording can only sync a whole file, which
// is one more way in which states are missing.
func (r *recorder) syncedRange(m *mapping, start, end int64) {
	if r.isRecorded(m.inode) {
		r.missedStores(m)
		r.synced(&m.openFile)
	} else {
		r.rehash(m, start, end, nil)
	}
}

// flushMappings records the stores to the directory's files, and stops watching
// those that no process has mapped any more.
func (r *recorder) flushMappings() {
	var recorded []inode
	for file := range r.mappings {
		if r.isRecorded(file) {
			recorded = append(recorded, file)
		}
	}
	if len(recorded) == 0 {
		return
	}
	slices.SortFunc(recorded, func(a, b inode) int { return cmp.Compare(r.files[a], r.files[b]) })
	stillMapped := map[uint64]bool{}
	for _, process := range r.processes() {
		regions, _ := process.SharedMappings() // it may just have ended
		for _, region := range regions {
			stillMapped[region.Inode] = true
		}
	}
	for _, file := range recorded {
		r.flushMapping(file)
		if !stillMapped[file.number] {
			r.dropMapping(file)
		}
	}
}

// invalidatePages forgets the hashes of bytes that a system call has changed,
// or a store that put the former bytes back would go unnoticed.
func (r *recorder) invalidatePages(file inode, start, end int64) {
	m := r.mappings[file]
	if m == nil {
		return
	}
	for offset := start - start%pageSize; offset < end; offset += pageSize {
		delete(m.pages, offset)
	}
}

func (r *recorder) dropMapping(file inode) {
	if m := r.mappings[file]; m != nil {
		m.file.Close()
		delete(r.mappings, file)
	}
}

func (r *recorder) dropMappings() {
	for file := range r.mappings {
		r.dropMapping(file)
	}
}
