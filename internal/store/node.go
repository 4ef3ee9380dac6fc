package store

import "strings"

// node is a file, a directory, or an inner page of a large directory. A
// directory is a B-tree whose root page is the directory's own node, so a small
// one is a single sorted slice.
type node struct {
	gen     uint64 // the editor that may change this node in place
	entries []entry
	data    string
	sum     digest // of data, or the sum of the entries' digests; only with hashing on
	spare   int32  // unused capacity behind data, which belongs to gen
	height  uint8  // above 0, entries are pages, each under its lowest possible name
	dir     bool
}

type entry struct {
	name string
	node *node
}

const pageSize = 32

// emptyDir is shared by all trees: no editor has generation 0.
var emptyDir = &node{dir: true}

// search returns where name is, or belongs, among the page's entries.
func (n *node) search(name string) (int, bool) {
	lo, hi := 0, len(n.entries)
	for lo < hi {
		mid := int(uint(lo+hi) >> 1)
		switch c := strings.Compare(n.entries[mid].name, name); {
		case c == 0:
			return mid, true
		case c < 0:
			lo = mid + 1
		default:
			hi = mid
		}
	}
	return lo, false
}

// pageFor returns which of an inner page's entries covers name.
func (n *node) pageFor(name string) int {
	i, found := n.search(name)
	if found || i == 0 {
		return i
	}
	return i - 1
}

func (n *node) leafFor(name string) *node {
	for n.height > 0 {
		n = n.entries[n.pageFor(name)].node
	}
	return n
}

func (n *node) child(name string) *node {
	if n.height > 0 {
		n = n.leafFor(name)
	}
	if len(n.entries) <= 4 {
		for i := range n.entries {
			if n.entries[i].name == name {
				return n.entries[i].node
			}
		}
	} else if i, found := n.search(name); found {
		return n.entries[i].node
	}
	return nil
}

// each visits, in order, the entries named from or later, until visit says stop.
func (n *node) each(from string, visit func(name string, child *node) bool) bool {
	if n.height > 0 {
		for _, page := range n.entries[n.pageFor(from):] {
			if !page.node.each(from, visit) {
				return false
			}
		}
		return true
	}
	start := 0
	if from != "" {
		start, _ = n.search(from)
	}
	for _, e := range n.entries[start:] {
		if !visit(e.name, e.node) {
			return false
		}
	}
	return true
}

func (n *node) count() int {
	if n.height == 0 {
		return len(n.entries)
	}
	total := 0
	for _, page := range n.entries {
		total += page.node.count()
	}
	return total
}

func (n *node) describe(name string) Entry {
	return Entry{Name: name, Dir: n.dir, Size: int64(len(n.data))}
}
