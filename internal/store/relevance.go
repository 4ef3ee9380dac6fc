package store

import "slices"

// affecting returns the indexes of the changes whose loss could alter what is
// at a path that matters: those at such a path, and those inside whatever a
// loss could bring back to one, which is what exposed lists.
func (j *journal) affecting(matters func(path string) bool) (indexes []int, exposed []*inode) {
	inExposed := func(in *inode) bool {
		return slices.ContainsFunc(exposed, func(e *inode) bool {
			return e == in || e.unlinked == nil && in.unlinked == nil && Within(in.path, e.path)
		})
	}
	// Each exposed inode can make more changes count, so repeat until none is added.
	for known := -1; known < len(exposed); {
		known = len(exposed)
		indexes = indexes[:0]
		for i, c := range j.changes {
			affects := false
			for k := range c.effects {
				e := &c.effects[k]
				if e.version == 0 {
					continue
				}
				in := j.inode(e.inode)
				path := ""
				if in.unlinked == nil {
					path = Join(in.path, e.name)
				}
				if !inExposed(in) && (path == "" || !matters(path)) {
					continue
				}
				affects = true
				for _, id := range [2]uint64{e.before.inode, e.after.inode} {
					if held := j.inode(id); held != nil && (held.unlinked != nil || held.path != path) && !inExposed(held) {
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
