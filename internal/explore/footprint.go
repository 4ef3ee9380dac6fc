package explore

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// use is how a step uses a path.
type use uint8

const (
	reads   use = iota // whether it exists, and its content
	lists              // also its entries
	scans              // also all beneath it
	makes              // creates it as a directory, unless it is one
	writes             // may change anything at or beneath it
	deletes            // writes, without depending on what is beneath it
	uses
)

// access is one path of a step.
type access struct {
	path string
	use  use
	// parents says that the step makes the path's missing ancestors.
	parents bool
}

// accesses returns the paths of a step; a path is "" if there is none.
func accesses(op *store.Op) [2]access {
	first := access{path: op.Path, use: writes}
	parents := op.Flags&store.Parents != 0
	switch op.Verb {
	case store.Close:
		return [2]access{}
	case store.Stat, store.Read, store.Copy:
		first.use = reads
	case store.List, store.Sync:
		first.use = lists // what a sync makes durable depends on the entries
	case store.Scan, store.ListUploads:
		return [2]access{{path: op.Path, use: scans}, {path: op.To, use: scans}}
	case store.Open:
		if op.Flags&(store.Create|store.Empty) == 0 {
			first.use = reads
		}
	case store.Mkdir:
		if parents {
			first.use = makes
		}
	case store.Remove:
		if op.Flags&store.Recursive != 0 {
			first.use = deletes
		}
	}
	first.parents = parents && op.To == ""
	return [2]access{first, {path: op.To, use: writes, parents: parents}}
}

// overlaps reports whether a path of op is path itself, or lies above or beneath it.
func overlaps(op *store.Op, path string) bool {
	for _, a := range accesses(op) {
		if a.path != "" && (store.Within(a.path, path) || store.Within(path, a.path)) {
			return true
		}
	}
	return false
}

// lineage returns "/", each further ancestor of path, and path.
func lineage(path string) []string {
	line := []string{"/"}
	for i := 1; i <= len(path) && path != "/"; i++ {
		if i == len(path) || path[i] == '/' {
			line = append(line, path[:i])
		}
	}
	return line
}

// users are the processes that were ever seen to use one path.
type users struct {
	by [uses]sim.ProcessSet
	// The rest use a path beneath it.
	beneath       sim.ProcessSet // in any way
	through       sim.ProcessSet // and fail unless it exists
	changeBeneath sim.ProcessSet // and may change that path
	changeEntries sim.ProcessSet // and may change one of its own entries
}

func (u *users) replace() sim.ProcessSet { return u.by[writes] | u.by[deletes] }
func (u *users) observe() sim.ProcessSet { return u.by[reads] | u.by[lists] | u.by[scans] }
func (u *users) any() sim.ProcessSet     { return u.replace() | u.observe() | u.by[makes] | u.beneath }

// footprints is all that each process might do to the store, as far as is known.
// A footprint covers failed lookups, ancestors, listings and subtrees.
type footprints struct {
	paths map[string]users
	// journaled says that it matters who made a directory: power loss can undo it.
	journaled bool
}

func newFootprints(journaled bool) footprints {
	return footprints{paths: map[string]users{}, journaled: journaled}
}

// add notes that p may take the step. A negative p is no process.
func (f *footprints) add(p int, op *store.Op) {
	var who sim.ProcessSet
	if p >= 0 {
		who = sim.Only(p)
	}
	for _, a := range accesses(op) {
		if a.path == "" {
			continue
		}
		line := lineage(a.path)
		for i, path := range line {
			u := f.paths[path]
			switch {
			case i == len(line)-1:
				u.by[a.use] |= who
			case a.parents:
				u.by[makes] |= who
			default:
				u.through |= who
			}
			if i < len(line)-1 {
				u.beneath |= who
			}
			if i < len(line)-1 && a.use >= makes {
				u.changeBeneath |= who
				if a.parents || i == len(line)-2 {
					u.changeEntries |= who
				}
			}
			f.paths[path] = u
		}
	}
}

// conflicts returns the processes that might take a step which does not commute
// with this access, given that depth leading elements of its path are directories.
func (f *footprints) conflicts(a access, depth int) (set sim.ProcessSet) {
	line := lineage(a.path)
	last := len(line) - 1
	changes := a.use > makes || a.use == makes && depth < last
	var parent users
	for i, path := range line {
		u := f.paths[path]
		set |= u.replace()
		if changes {
			set |= u.by[scans]
		}
		switch missing := i > depth; {
		case i == last && a.use > makes:
			set |= u.any() | parent.by[lists]
		case missing && (i < last && a.parents || i == last && a.use == makes):
			// Two steps that would each make a directory commute.
			set |= u.observe() | u.through | parent.by[lists]
			if f.journaled {
				set |= u.by[makes]
			}
		case missing:
			set |= u.by[makes]
		}
		parent = u
	}
	switch a.use {
	case lists:
		set |= parent.changeEntries
	case scans:
		set |= parent.changeBeneath
	}
	return set
}

// conflictTable has the conflicts of a step's two paths, by how many leading
// elements of each are directories; or one entry, if that makes no difference.
type conflictTable [2][]sim.ProcessSet

func (f *footprints) table(op *store.Op) *conflictTable {
	var table conflictTable
	for i, a := range accesses(op) {
		if a.path == "" {
			continue
		}
		for depth := range lineage(a.path) {
			table[i] = append(table[i], f.conflicts(a, depth))
		}
		if len(slices.Compact(slices.Clone(table[i]))) == 1 {
			table[i] = table[i][:1]
		}
	}
	return &table
}

func (t *conflictTable) at(tree *store.Tree, op *store.Op) (set sim.ProcessSet) {
	for i, path := range [2]string{op.Path, op.To} {
		if len(t[i]) == 1 {
			set |= t[i][0]
		} else if t[i] != nil {
			set |= t[i][tree.Depth(path)]
		}
	}
	return set
}
