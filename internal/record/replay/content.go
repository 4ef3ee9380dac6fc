package replay

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sort"
	"sync"

	"github.com/commitcheck/commitcheck/internal/record/recording"
)

// Content stands for a file's bytes, which stay on disk. It is one more than
// the index of the change that gave the file those bytes; 0 is a new, empty file.
type Content uint32

// token is what the store holds in place of the bytes.
func (c Content) token() string { return string(binary.BigEndian.AppendUint32(nil, uint32(c))) }

func contentOf(token string) Content {
	if token == "" {
		return 0
	}
	return Content(binary.BigEndian.Uint32([]byte(token)))
}

// extent says that bytes start to end of a file lie in the recording's data, from at.
type extent struct{ start, end, at int64 }

// layout is a file's extents, in order. Zeros fill the gaps.
type layout []extent

// from returns the index of the first extent that ends after offset.
func (l layout) from(offset int64) int {
	return sort.Search(len(l), func(i int) bool { return l[i].end > offset })
}

// apply changes l in place.
func (l layout) apply(c *recording.Change) layout {
	e := extent{c.Offset, c.Offset + c.Size, c.At}
	if c.Op == recording.Truncate {
		e = extent{start: c.Size, end: 1 << 62}
	}
	first := l.from(e.start)
	after := l.from(e.end)
	var with []extent
	if first < len(l) && l[first].start < e.start {
		with = append(with, extent{l[first].start, e.start, l[first].at})
	}
	if c.Op != recording.Truncate && c.Size > 0 {
		with = append(with, e)
	}
	if after < len(l) && l[after].start < e.end {
		with = append(with, extent{e.end, l[after].end, l[after].at + e.end - l[after].start})
		after++
	}
	return slices.Replace(l, first, after, with...)
}

// span returns how many bytes from offset, and before size, lie together in the
// recording's data and where, or at -1 for zeros.
func (l layout) span(offset, size int64) (at, n int64) {
	switch i := l.from(offset); {
	case i == len(l):
		return -1, size - offset
	case l[i].start > offset:
		return -1, l[i].start - offset
	default:
		return l[i].at + offset - l[i].start, l[i].end - offset
	}
}

// contents turns a Content back into bytes.
type contents struct {
	rec      *recording.Recording
	previous []Content // by Content: what the same file held before
	sizes    []int64   // by Content

	mu sync.Mutex
	// latest has each file's last layout, so that going through a file's
	// contents in order does not start from its first write each time.
	latest map[int]*version
	fixed  map[Content]layout
	same   map[[2]Content]bool
}

type version struct {
	content Content
	layout  layout
}

func edits(c *recording.Change) bool {
	return c.Op == recording.Write || c.Op == recording.Truncate || c.Op == recording.Symlink
}

func newContents(rec *recording.Recording) *contents {
	n := len(rec.Changes) + 1
	cs := &contents{
		rec: rec, previous: make([]Content, n), sizes: make([]int64, n),
		latest: map[int]*version{}, fixed: map[Content]layout{}, same: map[[2]Content]bool{},
	}
	current := map[int]Content{}
	for i := range rec.Changes {
		if c := &rec.Changes[i]; edits(c) {
			content := Content(i + 1)
			cs.previous[content] = current[c.File]
			cs.sizes[content] = c.Size
			if c.Op == recording.Write {
				cs.sizes[content] = max(cs.sizes[current[c.File]], c.Offset+c.Size)
			}
			current[c.File] = content
		}
	}
	return cs
}

// Size returns the length of c in bytes.
func (cs *contents) Size(c Content) int64 { return cs.sizes[c] }

func (cs *contents) isSymlink(c Content) bool {
	return c != 0 && cs.rec.Changes[c-1].Op == recording.Symlink
}

// advance brings v to c, which is a content of the same file.
func (cs *contents) advance(v *version, c Content) layout {
	if c < v.content {
		*v = version{}
	}
	var steps []Content
	for at := c; at != v.content; at = cs.previous[at] {
		steps = append(steps, at)
	}
	for _, step := range slices.Backward(steps) {
		v.layout = v.layout.apply(&cs.rec.Changes[step-1])
	}
	v.content = c
	return v.layout
}

func (cs *contents) layout(c Content) layout { return cs.advance(&version{}, c) }

// Same reports whether two contents are the same bytes. It is quickest when
// successive contents of a file are compared with few references.
func (cs *contents) Same(c, reference Content) (bool, error) {
	size := cs.sizes[c]
	if size != cs.sizes[reference] || cs.isSymlink(c) != cs.isSymlink(reference) {
		return false, nil
	}
	if c == reference || size == 0 {
		return true, nil
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	same, known := cs.same[[2]Content{c, reference}]
	if known {
		return same, nil
	}
	file := cs.rec.Changes[c-1].File
	if cs.latest[file] == nil {
		cs.latest[file] = &version{}
	}
	if cs.fixed[reference] == nil {
		cs.fixed[reference] = cs.layout(reference)
	}
	same, err := cs.compare(cs.advance(cs.latest[file], c), cs.fixed[reference], size)
	if err == nil {
		cs.same[[2]Content{c, reference}] = same
	}
	return same, err
}

// compare reads only where the layouts differ.
func (cs *contents) compare(a, b layout, size int64) (bool, error) {
	for offset := int64(0); offset < size; {
		atA, nA := a.span(offset, size)
		atB, nB := b.span(offset, size)
		n := min(nA, nB)
		if atA != atB {
			if same, err := sameBytes(cs.reader(a, offset, offset+n), cs.reader(b, offset, offset+n)); !same {
				return false, err
			}
		}
		offset += n
	}
	return true, nil
}

// open returns a reader of all of c.
func (cs *contents) open(c Content) io.Reader { return cs.reader(cs.layout(c), 0, cs.sizes[c]) }

func (cs *contents) reader(l layout, offset, end int64) io.Reader {
	return &layoutReader{cs.rec, l, offset, end}
}

type layoutReader struct {
	data        io.ReaderAt
	layout      layout
	offset, end int64
}

func (r *layoutReader) Read(p []byte) (int, error) {
	if r.offset == r.end {
		return 0, io.EOF
	}
	at, n := r.layout.span(r.offset, r.end)
	p = p[:min(n, r.end-r.offset, int64(len(p)))]
	r.offset += int64(len(p))
	if at < 0 {
		clear(p)
		return len(p), nil
	}
	return r.data.ReadAt(p, at)
}

var buffers = sync.Pool{New: func() any { return new([2][128 << 10]byte) }}

func sameBytes(a, b io.Reader) (bool, error) {
	buf := buffers.Get().(*[2][128 << 10]byte)
	defer buffers.Put(buf)
	for {
		nA, errA := fill(a, buf[0][:])
		nB, errB := fill(b, buf[1][:])
		if err := errors.Join(errA, errB); err != nil || !bytes.Equal(buf[0][:nA], buf[1][:nB]) {
			return false, err
		}
		if nA < len(buf[0]) {
			return true, nil
		}
	}
}

// fill reads until p is full or r ends.
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}
