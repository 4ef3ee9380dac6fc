package store

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// maxLosses is the most losses that are all tried: every subset of 8 unrelated changes.
const maxLosses = 256

// PowerLosses returns the sets of indexes into Unsynced that are worth losing,
// smallest first, starting with the empty set. If every, they give each tree
// that any subset gives. Otherwise they are each suffix plus at most one
// earlier change, and each suffix of one owner's changes.
func (t *Tree) PowerLosses() (losses [][]int, every bool) {
	changes := t.journal.pending()
	if all := distinctLosses(changes); all != nil {
		return all, true
	}
	span := func(set []int, from, to int) []int {
		for i := from; i < to; i++ {
			set = append(set, i)
		}
		return set
	}
	n := len(changes)
	losses = [][]int{nil}
	for start := n; start > 0; start-- {
		// With earlier at start-1, this is the next suffix itself.
		for earlier := start - 1; earlier >= 0; earlier-- {
			losses = append(losses, span(append(make([]int, 0, 1+n-start), earlier), start, n))
		}
	}
	for end := 1; end < n; end++ {
		if owner := changes[end-1].owner; owner != changes[end].owner {
			for start := end - 2; start >= 0 && changes[start].owner == owner; start-- {
				losses = append(losses, span(nil, start, end))
			}
		}
	}
	slices.SortStableFunc(losses, func(a, b []int) int { return len(a) - len(b) })
	return losses, false
}

// distinctLosses returns the subsets in which no lost change is hidden by later
// ones that are kept, or nil if there are too many.
func distinctLosses(changes []*change) [][]int {
	if len(changes) > 64 {
		return nil
	}
	// later[i] has, for each effect of change i, the changes that overwrite it.
	later := make([][]uint64, len(changes))
	for i, c := range changes {
		for _, e := range c.effects {
			if e.version == 0 {
				continue
			}
			var mask uint64
			for k, other := range changes {
				for _, o := range other.effects {
					if o.slot == e.slot && o.version > e.version {
						mask |= 1 << k
					}
				}
			}
			later[i] = append(later[i], mask)
		}
	}
	sets := []uint64{0}
	seen := map[uint64]bool{0: true}
	for next := 0; next < len(sets); next++ {
		set := sets[next]
		for i := range changes {
			shows := slices.ContainsFunc(later[i], func(mask uint64) bool { return mask&^set == 0 })
			if grown := set | 1<<i; shows && !seen[grown] {
				sets = append(sets, grown)
				seen[grown] = true
			}
		}
		if len(sets) > maxLosses {
			return nil
		}
	}
	losses := make([][]int, len(sets))
	for k, set := range sets {
		for i := range changes {
			if set>>i&1 != 0 {
				losses[k] = append(losses[k], i)
			}
		}
	}
	return losses
}

// Lose returns the tree after power returns, without the changes that lost
// indexes in Unsynced. It is settled and has no open handles.
func (t *Tree) Lose(lost []int) Tree {
	after := t.Snapshot()
	if len(lost) > 0 {
		r := recovery{before: t, editor: after.edit(), repairs: t.journal.repairs(lost)}
		after.root = r.rebuild("/", t.root)
	}
	after.open = nil
	after.stale = true
	after.Settle()
	after.refresh()
	return after
}

// repair is a slot that does not keep its present value.
type repair struct {
	inode string // the address of the slot's inode
	path  string // inode, and the entry's name if it is a directory
	value
}

// address is the inode's path, or a stand-in that lies outside the tree.
func (in *inode) address() string {
	if in.unlinked != nil {
		return strconv.FormatUint(in.id, 16)
	}
	return in.path
}

// repairs returns the slots whose last change is lost, outermost first, each with
// the value of its last kept change, or else its durable value.
func (j *journal) repairs(lost []int) []repair {
	gone := make([]bool, len(j.changes))
	for _, i := range lost {
		gone[i] = true
	}
	repairs := make([]repair, 0, len(lost)+1)
	for _, i := range lost {
		for k := range j.changes[i].effects {
			e := &j.changes[i].effects[k]
			if v, last := j.survivor(e, gone); last && v != e.after {
				at := j.inode(e.inode).address()
				repairs = append(repairs, repair{at, Join(at, e.name), v})
			}
		}
	}
	slices.SortFunc(repairs, func(a, b repair) int {
		return cmp.Or(len(a.path)-len(b.path), len(a.inode)-len(b.inode), strings.Compare(a.path, b.path))
	})
	return repairs
}

// survivor returns what the slot of e holds after the loss, if e is its last effect.
func (j *journal) survivor(e *effect, gone []bool) (v value, last bool) {
	first := e
	var kept *effect
	for i, c := range j.changes {
		for k := range c.effects {
			o := &c.effects[k]
			if o.inode != e.inode || o.version == 0 || o.name != e.name {
				continue
			}
			if o.version > e.version {
				return value{}, false
			}
			if o.version < first.version {
				first = o
			}
			if !gone[i] && (kept == nil || o.version > kept.version) {
				kept = o
			}
		}
	}
	if kept != nil {
		return kept.after, true
	}
	return first.before, e.version > 0
}

type recovery struct {
	editor
	before  *Tree
	repairs []repair
	inside  []uint64 // the inodes being rebuilt; none may contain itself
}

// rebuild returns n, the inode at address at, with the repairs beneath it made.
func (r *recovery) rebuild(at string, n *node) *node {
	var replaced []string
	for _, fix := range r.repairs {
		if !Within(fix.inode, at) || slices.ContainsFunc(replaced, func(p string) bool { return Within(fix.path, p) }) {
			continue
		}
		var child *node
		if id := fix.value.inode; fix.path == fix.inode {
			child = r.file(fix.data)
		} else if id != 0 && !slices.Contains(r.inside, id) {
			in := r.before.journal.inode(id)
			r.inside = append(r.inside, id)
			child = r.rebuild(in.address(), r.restored(in))
			r.inside = r.inside[:len(r.inside)-1]
		}
		if fix.path == at {
			return child
		}
		n = r.graft(n, strings.TrimPrefix(fix.path[len(at):], "/"), child)
		replaced = append(replaced, fix.path)
	}
	return n
}

// restored returns an inode's present node, fit to be linked into a tree.
func (r *recovery) restored(in *inode) *node {
	n := r.before.nodeAt(in.place)
	if in.unlinked != nil && !n.dir {
		return r.file(n.data) // an unlinked node carries no digest
	}
	return n
}
