package store

import (
	"slices"
	"syscall"
)

// place says where a file or directory is now: at a path or, once unlinked, in
// a node of its own that all who refer to it share.
type place struct {
	path     string
	unlinked *node
}

type handle struct {
	owner int
	id    uint32
	place
	// moved says that the file has left the name under which it was opened.
	moved bool
}

type handles struct {
	gen  uint64
	list []handle
}

func (h *handles) all() []handle {
	if h == nil {
		return nil
	}
	return h.list
}

func (h *handles) index(owner int, id uint32) int {
	list := h.all()
	for i := len(list) - 1; i >= 0; i-- {
		if list[i].id == id && list[i].owner == owner {
			return i
		}
	}
	return -1
}

func (t *Tree) editHandles() *handles {
	if gen := t.edit().gen; t.open == nil || t.open.gen != gen {
		old := t.open.all()
		t.open = &handles{gen, append(make([]handle, 0, len(old)+1), old...)}
	}
	t.stale = true
	return t.open
}

func (t *Tree) bind(owner int, id uint32, path string) {
	t.unbind(owner, id)
	open := t.editHandles()
	open.list = append(open.list, handle{owner: owner, id: id, place: place{path: path}})
}

func (t *Tree) unbind(owner int, id uint32) bool {
	i := t.open.index(owner, id)
	if i >= 0 {
		open := t.editHandles()
		open.list = slices.Delete(open.list, i, i+1)
	}
	return i >= 0
}

// Release closes the handles of a process that has died.
func (t *Tree) Release(owner int) {
	owned := func(h handle) bool { return h.owner == owner }
	if slices.ContainsFunc(t.open.all(), owned) {
		open := t.editHandles()
		open.list = slices.DeleteFunc(open.list, owned)
		t.refresh()
	}
}

// ReleaseAll closes every handle.
func (t *Tree) ReleaseAll() {
	if t.open != nil {
		t.open = nil
		t.stale = true
		t.refresh()
	}
}

// Resolve returns the path at which op would act: its Path, or where its handle's
// file is now. That is "" if the file is unlinked or the handle closed.
func (t *Tree) Resolve(owner int, op *Op) string {
	if op.Handle == 0 || op.Verb == Open {
		return op.Path
	}
	at, _, _ := t.target(owner, op)
	return at.path
}

// RenamedOpenFiles yields the owner and the present path of each handle whose
// file was renamed after it was opened. Steps on such a handle do not act on
// the Path that they name.
func (t *Tree) RenamedOpenFiles(yield func(owner int, path string) bool) {
	for _, h := range t.open.all() {
		if h.moved && h.unlinked == nil && !yield(h.owner, h.path) {
			return
		}
	}
}

// target finds the existing file or directory that op names by handle or path.
func (t *Tree) target(owner int, op *Op) (place, *node, syscall.Errno) {
	if op.Handle == 0 {
		n, err := t.existing(op.Path)
		return place{path: op.Path}, n, err
	}
	i := t.open.index(owner, op.Handle)
	if i < 0 {
		return place{}, nil, syscall.EBADF
	}
	at := t.open.list[i].place
	return at, t.nodeAt(at), 0
}

func (t *Tree) nodeAt(at place) *node {
	if at.unlinked != nil {
		return at.unlinked
	}
	n, _ := t.find(at.path)
	return n
}

// relocate passes every place that a handle or the journal holds through to.
func (t *Tree) relocate(to func(place) place) {
	for i, h := range t.open.all() {
		if p := to(h.place); p != h.place {
			open := &t.editHandles().list[i]
			open.place = p
			open.moved = true
		}
	}
	if t.journal != nil {
		for i, in := range t.journal.inodes {
			if p := to(in.place); p != in.place {
				t.editJournal().inodes[i].moveTo(p)
			}
		}
	}
}

// detach lets those who hold something at or beneath path keep it when it goes.
func (t *Tree) detach(path string) {
	if t.journal == nil && len(t.open.all()) == 0 {
		return
	}
	var nodes map[string]*node
	t.relocate(func(p place) place {
		if !Within(p.path, path) {
			return p
		}
		if nodes == nil {
			nodes = map[string]*node{}
		}
		if nodes[p.path] == nil {
			n := t.nodeAt(p)
			nodes[p.path] = &node{dir: n.dir, data: n.data}
		}
		return place{unlinked: nodes[p.path]}
	})
}
