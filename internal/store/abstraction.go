package store

import (
	"slices"
	"strings"
)

// TrackedPath is a path in a trie of those that something may depend on.
type TrackedPath struct {
	Name string
	// Observed paths are never dead, though some beneath them may be.
	Observed bool
	// Bit is the first of its LiveBits in an Abstraction's Live.
	Bit      int
	Children []*TrackedPath
}

// What can be live of a path, as offsets from its TrackedPath's Bit.
const (
	LiveEntry   = iota // whether it exists; a file's content
	LiveEntries        // that of each of its entries
	LiveSubtree        // all beneath it
	LiveBits
)

// Abstraction leaves the dead paths out of a tree's hash: those of a TrackedPath
// trie that are neither observed nor live.
type Abstraction struct {
	Root *TrackedPath
	Live []uint64
	// Orphans keeps one thing about a dead subtree: whether it has any file.
	Orphans bool
	// Journal leaves out the unsynced changes to dead paths as well.
	Journal bool
}

func (a *Abstraction) isLive(tracked *TrackedPath, what int) bool {
	bit := tracked.Bit + what
	return a.Live[bit/64]>>(bit%64)&1 != 0
}

func (a *Abstraction) isDead(parent, child *TrackedPath) bool {
	return !child.Observed && !a.isLive(child, LiveEntry) && !a.isLive(parent, LiveEntries)
}

// AbstractHash is Hash, but the same for trees that differ only in dead paths.
func (t *Tree) AbstractHash(a *Abstraction) [2]uint64 {
	root := t.abstractSum(a, t.root, a.Root)
	tables := t.tables
	if t.journal == nil {
		return t.hashOf(root, tables)
	}
	indexes, exposed := t.journal.affecting(a.keeps)
	if a.Journal {
		tables = tables.minus(t.journal.digest()).plus(t.journal.only(indexes).digest())
	}
	for _, in := range exposed { // power loss can bring these back to a live path
		if in.unlinked == nil {
			tables = tables.plus(t.nodeAt(in.place).named(hashString(in.path)))
		}
	}
	return t.hashOf(root, tables)
}

// orphanMark stands for a dead subtree that has a file.
var orphanMark = &node{sum: hashString("\x00orphan")}

// abstractSum returns the digest of a directory's entries, less the dead ones.
func (t *Tree) abstractSum(a *Abstraction, dir *node, tracked *TrackedPath) digest {
	if a.isLive(tracked, LiveSubtree) {
		return dir.sum
	}
	sum := dir.sum
	marked := false
	for _, c := range tracked.Children {
		child := dir.child(c.Name)
		switch {
		case child == nil:
		case a.isDead(tracked, c):
			name := hashString(c.Name)
			sum = sum.minus(child.named(name))
			if !a.Orphans || marked || !child.hasFile() {
				break
			}
			// Where a delete can stop halfway, it matters which entry has the files.
			// On HDFS one nameless mark is enough.
			if t.profile == HDFS {
				marked = true
				name = digest{}
			}
			sum = sum.plus(orphanMark.named(name))
		case child.dir && len(child.entries) > 0:
			if abstracted := (node{dir: true, sum: t.abstractSum(a, child, c)}); abstracted.sum != child.sum {
				name := hashString(c.Name)
				sum = sum.minus(child.named(name)).plus(abstracted.named(name))
			}
		}
	}
	return sum
}

func (n *node) hasFile() bool {
	return !n.dir || slices.ContainsFunc(n.entries, func(e entry) bool { return e.node.hasFile() })
}

// keeps reports whether path is kept in the hash.
func (a *Abstraction) keeps(path string) bool {
	tracked := a.Root
	for name := range strings.SplitSeq(path[1:], "/") {
		i := slices.IndexFunc(tracked.Children, func(c *TrackedPath) bool { return c.Name == name })
		if i < 0 || a.isLive(tracked, LiveSubtree) {
			break
		}
		if a.isDead(tracked, tracked.Children[i]) {
			return false
		}
		tracked = tracked.Children[i]
	}
	return true
}
