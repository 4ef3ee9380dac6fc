package store

import (
	"slices"
	"unsafe"
)

// editor changes the nodes of its own generation in place and copies all others.
type editor struct {
	gen    uint64
	hashed bool
}

func (e editor) file(data string) *node {
	n := &node{gen: e.gen, data: data}
	if e.hashed {
		n.sum = hashString(data)
	}
	return n
}

// extended returns the file with tail added. A large file grows into spare
// capacity, which no existing string covers, so appending is not quadratic.
func (e editor) extended(old *node, tail string) *node {
	if old.data == "" || len(old.data)+len(tail) < 1024 {
		return e.file(old.data + tail)
	}
	size := len(old.data)
	capacity := size
	if old.gen == e.gen {
		capacity += int(old.spare)
	}
	buf := append(unsafe.Slice(unsafe.StringData(old.data), capacity)[:size], tail...)
	n := e.file(unsafe.String(&buf[0], len(buf)))
	n.spare = int32(cap(buf) - len(buf))
	return n
}

// own returns a directory or page that may be changed in place.
func (e editor) own(n *node) *node {
	if n.gen == e.gen {
		return n
	}
	c := newPage(len(n.entries))
	c.gen = e.gen
	c.sum = n.sum
	c.height = n.height
	c.dir = true
	c.entries = append(c.entries, n.entries...)
	return c
}

// newPage allocates a small page together with room for its entries.
func newPage(size int) *node {
	switch {
	case size <= 2:
		p := new(struct {
			node
			room [2]entry
		})
		p.entries = p.room[:0]
		return &p.node
	case size <= 5:
		p := new(struct {
			node
			room [5]entry
		})
		p.entries = p.room[:0]
		return &p.node
	}
	return &node{entries: make([]entry, 0, size+1)}
}

// graft returns dir with n at the relative path rel, or with nothing there if n
// is nil. It makes missing ancestors; none may be a file.
func (e editor) graft(dir *node, rel string, n *node) *node {
	name, rest := cutName(rel)
	if rest == "" {
		return e.set(dir, name, n)
	}
	dir = e.own(dir)
	page := dir
	for page.height > 0 {
		below := &page.entries[page.pageFor(name)]
		below.node = e.own(below.node)
		page = below.node
	}
	i, found := page.search(name)
	if !found {
		return e.set(dir, name, e.graft(emptyDir, rest, n))
	}
	child := page.entries[i].node
	var key digest
	if e.hashed {
		key = hashString(name)
		dir.sum = dir.sum.minus(child.named(key))
	}
	child = e.graft(child, rest, n)
	page.entries[i].node = child
	if e.hashed {
		dir.sum = dir.sum.plus(child.named(key))
	}
	return dir
}

// set returns dir with name bound to n, or unbound if n is nil.
func (e editor) set(dir *node, name string, n *node) *node {
	dir = e.own(dir)
	old := e.setInPage(dir, name, n)
	switch {
	case len(dir.entries) > pageSize:
		left := &node{gen: e.gen, dir: true, height: dir.height, entries: dir.entries}
		right := e.split(left)
		dir.entries = []entry{{"", left}, right}
		dir.height++
	case len(dir.entries) == 0:
		dir.height = 0
	case len(dir.entries) == 1 && dir.height > 0:
		only := e.own(dir.entries[0].node)
		dir.entries = only.entries
		dir.height = only.height
	}
	if e.hashed && old != nil {
		dir.sum = dir.sum.minus(old.named(hashString(name)))
	}
	if e.hashed && n != nil {
		dir.sum = dir.sum.plus(n.named(hashString(name)))
	}
	return dir
}

// setInPage may leave page empty or one entry too full; its parent mends that.
// Sparse pages are not merged: height is bounded by the size once reached.
func (e editor) setInPage(page *node, name string, n *node) (old *node) {
	if page.height > 0 {
		i := page.pageFor(name)
		below := e.own(page.entries[i].node)
		page.entries[i].node = below
		if name < page.entries[i].name {
			page.entries[i].name = name
		}
		old = e.setInPage(below, name, n)
		if len(below.entries) == 0 {
			page.entries = slices.Delete(page.entries, i, i+1)
		} else if len(below.entries) > pageSize {
			page.entries = slices.Insert(page.entries, i+1, e.split(below))
		}
		return old
	}
	i, found := page.search(name)
	return page.setAt(i, found, name, n)
}

// setAt binds or unbinds name at the place in a leaf page where search ended.
func (n *node) setAt(i int, found bool, name string, child *node) (old *node) {
	switch {
	case found && child == nil:
		old = n.entries[i].node
		n.entries = slices.Delete(n.entries, i, i+1)
	case found:
		old = n.entries[i].node
		n.entries[i].node = child
	case child != nil:
		n.entries = slices.Insert(n.entries, i, entry{name, child})
	}
	return old
}

// split moves the upper half of page to a new one.
func (e editor) split(page *node) entry {
	upper := page.entries[pageSize/2:]
	right := &node{gen: e.gen, dir: true, height: page.height, entries: append(make([]entry, 0, pageSize+1), upper...)}
	clear(upper)
	page.entries = page.entries[:pageSize/2]
	return entry{right.entries[0].name, right}
}
