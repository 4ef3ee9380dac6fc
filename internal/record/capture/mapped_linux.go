//go:build amd64 || arm64

package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

// mapping is a file that the job has mapped for writing. A store to it is no
// system call, so stores are found late and merged, by comparing its blocks.
type mapping struct {
	openFile // its link is our own descriptor
	file     *os.File
	// blocks has the hash of each block, by offset, as it was last seen.
	blocks map[int64]uint64
}

const blockSize = 64 << 10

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
	r.rec.Mapped = r.rec.Mapped || r.isRecorded(f.inode)
	if r.mappings[f.inode] != nil {
		return
	}
	file, err := os.Open(f.link)
	if err != nil {
		r.rec.Miss("mapped a file that could not be read")
		return
	}
	m := &mapping{openFile: *f, file: file, blocks: map[int64]uint64{}}
	m.link = fmt.Sprint("/proc/self/fd/", file.Fd())
	r.mappings[f.inode] = m
	// A file outside is not read until it matters. Until then all of it counts as changed.
	if r.isRecorded(f.inode) {
		r.rec.Fail(m.changedBlocks(r.buffer, func(int64, []byte) {}))
	}
}

// changedBlocks visits the blocks that differ from when they were last seen. It skips holes.
func (m *mapping) changedBlocks(buffer []byte, visit func(offset int64, data []byte)) error {
	for offset := int64(0); ; offset += blockSize {
		next, err := m.file.Seek(offset, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) {
			return nil
		}
		if err != nil {
			return err
		}
		offset = next - next%blockSize
		n, err := m.file.ReadAt(buffer[:blockSize], offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		hash := xxh3.Hash(buffer[:n])
		if hash != m.blocks[offset] {
			visit(offset, buffer[:n])
			m.blocks[offset] = hash
		}
	}
}

// flushMapping records the stores to one file, if it is mapped.
func (r *recorder) flushMapping(file inode) {
	m := r.mappings[file]
	if m == nil {
		return
	}
	r.rec.Fail(m.changedBlocks(r.buffer, func(offset int64, data []byte) {
		r.rec.Mapped = r.rec.Mapped || r.isRecorded(file)
		r.wrote(&m.openFile, offset, data)
	}))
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

// invalidateBlocks forgets the hashes of bytes that a system call has changed,
// or a store that put the former bytes back would go unnoticed.
func (r *recorder) invalidateBlocks(file inode, start, end int64) {
	if m := r.mappings[file]; m != nil {
		maps.DeleteFunc(m.blocks, func(offset int64, _ uint64) bool { return start < offset+blockSize && offset < end })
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
