package store

import (
	"slices"
	"strings"
)

// TrackedPath is a path in a trie of those that something may depend on.
type TrackedPath struct {
	Name string
	// Observed paths are never veiled, though some beneath them may be.
	Observed bool
	// Bit is the first of its LiveBits in a Abstraction's Live.
	Bit      int
	Children []*TrackedPath
}

// What may be needed of a path, as offsets from its TrackedPath's Bit.
const (
	LiveEntry   = iota // whether it exists; a file's content
	LiveEntries        // that of each of its entries
	LiveSubtree        // all beneath it
	LiveBits
)

// ContinuesDelete reports whether op is a step of a recursive delete, and not its first.
func (op *Op) ContinuesDelete() bool { return op.Flags&(Deleting|Part) == Deleting|Part }

// Abstraction hides, from a tree's hash, the paths of an TrackedPath trie that are
// neither observed nor needed.
type Abstraction struct {
	Root *TrackedPath
	Live []uint64
	// Orphans keeps one thing about what is veiled: whether it has any file.
	Orphans bool
	// Journal veils unsynced changes to veiled paths as well.
	Journal bool
}

func (v *Abstraction) isLive(in *TrackedPath, what int) bool {
	bit := in.Bit + what
	return v.Live[bit/64]>>(bit%64)&1 != 0
}

func (v *Abstraction) hides(parent, child *TrackedPath) bool {
	return !child.Observed && !v.isLive(child, LiveEntry) && !v.isLive(parent, LiveEntries)
}

// AbstractHash is Hash, but the same for trees that differ only under the veil.
func (t *Tree) AbstractHash(v *Abstraction) [2]uint64 {
	root, tables := t.abstractSum(v, t.root, v.Root), t.tables
	if t.journal == nil {
		return t.hashOf(root, tables)
	}
	indexes, exposed := t.journal.affecting(v.shows)
	if v.Journal {
		tables = tables.minus(t.journal.digest()).plus(t.journal.only(indexes).digest())
	}
	for _, in := range exposed { // power loss can bring these out from under the veil
		if in.orphan == nil {
			tables = tables.plus(t.nodeAt(in.place).named(hashString(in.path)))
		}
	}
	return t.hashOf(root, tables)
}

var orphanMark = &node{sum: hashString("\x00litter")}

func (t *Tree) abstractSum(v *Abstraction, dir *node, in *TrackedPath) digest {
	if v.isLive(in, LiveSubtree) {
		return dir.sum
	}
	sum, hasOrphans := dir.sum, false
	for _, c := range in.Children {
		child := dir.child(c.Name)
		switch {
		case child == nil:
		case v.hides(in, c):
			name := hashString(c.Name)
			sum = sum.minus(child.named(name))
			if !v.Orphans || hasOrphans || !child.hasFile() {
				break
			}
			// Where a delete can stop halfway, it matters where the litter lies.
			if hasOrphans = t.profile == HDFS; hasOrphans {
				name = digest{}
			}
			sum = sum.plus(orphanMark.named(name))
		case child.dir && len(child.entries) > 0:
			if abstracted := (node{dir: true, sum: t.abstractSum(v, child, c)}); abstracted.sum != child.sum {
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

// shows reports whether path is clear of the veil.
func (v *Abstraction) shows(path string) bool {
	in := v.Root
	for name := range strings.SplitSeq(path[1:], "/") {
		i := slices.IndexFunc(in.Children, func(c *TrackedPath) bool { return c.Name == name })
		if i < 0 || v.isLive(in, LiveSubtree) {
			break
		}
		if v.hides(in, in.Children[i]) {
			return false
		}
		in = in.Children[i]
	}
	return true
}

// affecting returns the indexes of the changes whose loss could alter what is
// at a path that matters: those at such a path, and those inside whatever a
// loss could bring back to one, which is what exposed lists.
func (j *journal) affecting(matters func(path string) bool) (indexes []int, exposed []*inode) {
	inExposed := func(in *inode) bool {
		return slices.ContainsFunc(exposed, func(e *inode) bool {
			return e == in || e.orphan == nil && in.orphan == nil && Within(in.path, e.path)
		})
	}
	for known := -1; known < len(exposed); {
		known, indexes = len(exposed), indexes[:0]
		for i, c := range j.changes {
			affects := false
			for k := range c.effects {
				e := &c.effects[k]
				if e.version == 0 {
					continue
				}
				in, path := j.inode(e.inode), ""
				if in.orphan == nil {
					path = Join(in.path, e.name)
				}
				if !inExposed(in) && (path == "" || !matters(path)) {
					continue
				}
				affects = true
				for _, id := range [2]uint64{e.before.inode, e.after.inode} {
					if held := j.inode(id); held != nil && (held.orphan != nil || held.path != path) && !inExposed(held) {
						exposed = append(exposed, held)
					}
				}
			}
			if affects {
				indexes = append(indexes, i)
			}
		}
	}
	return indexes, exposed
}

// only returns the journal of some changes alone.
func (j *journal) only(indexes []int) *journal {
	part := &journal{changes: make([]*change, len(indexes)), inodes: make([]inode, 0, len(j.inodes))}
	for k, i := range indexes {
		part.changes[k] = j.changes[i]
	}
	for _, in := range j.inodes {
		if part.refersTo(in.id, true) {
			part.inodes = append(part.inodes, in)
		}
	}
	return part
}

// PowerLossesAt is PowerLosses, leaving out the changes that cannot alter what
// is at any path that matters. The ancestors of such a path must matter too.
func (t *Tree) PowerLossesAt(matters func(path string) bool) (losses [][]int, every bool) {
	indexes, _ := t.journal.affecting(matters)
	part := Tree{journal: t.journal.only(indexes)}
	losses, every = part.PowerLosses()
	for _, lost := range losses {
		for k := range lost {
			lost[k] = indexes[lost[k]]
		}
	}
	return losses, every
}
