package store

import (
	"sync/atomic"
	"syscall"
)

// Tree is the state of one store. Copy it with Snapshot; plain assignment moves
// it. A Tree is for one goroutine, but trees that share nodes are independent,
// and any number of goroutines may read or Snapshot a snapshot that none changes.
type Tree struct {
	root    *node
	uploads *node // flat: path, NUL, id
	recent  *node // flat, by path: what was created or deleted since Settle, on S3Eventual
	open    *handles
	journal *journal // nil unless KeepJournal
	cursor  *Cursor  // nil unless UseCursor
	tables  digest   // of open and journal
	gen     uint64   // 0 until the first change after a snapshot
	profile Profile
	hashed  bool
	stale   bool // within a step: tables is out of date
}

var generations atomic.Uint64

// New returns an empty store.
func New(p Profile) Tree {
	return Tree{root: emptyDir, uploads: emptyDir, recent: emptyDir, profile: p}
}

// Profile returns the rules that t follows.
func (t *Tree) Profile() Profile { return t.profile }

// Snapshot returns an independent copy, in constant time.
func (t *Tree) Snapshot() Tree {
	if t.gen != 0 { // no write otherwise: a snapshot may be shared
		t.gen = 0
	}
	snapshot := *t
	snapshot.cursor = nil
	return snapshot
}

func (t *Tree) edit() editor {
	if t.gen == 0 {
		t.gen = generations.Add(1)
	}
	return editor{t.gen, t.hashed}
}

// find returns the node at path. If there is none, err is 0 when only the last
// element is missing, and otherwise says what is wrong with an ancestor.
func (t *Tree) find(path string) (n *node, err syscall.Errno) {
	n = t.root
	rest := path[1:]
	if near := t.cursor.rest(path); near != "" {
		if e := t.cursor.nearby(near); e != nil {
			return e.node, 0
		}
		n = t.cursor.dir
		rest = near
	}
	for rest != "" {
		if n == nil {
			return nil, syscall.ENOENT
		}
		if !n.dir {
			return nil, syscall.ENOTDIR
		}
		var name string
		name, rest = cutName(rest)
		if rest == "" && t.cursor != nil {
			return t.cursor.enter(path[:len(path)-len(name)], n, name), 0
		}
		n = n.child(name)
	}
	return n, 0
}

// graft puts n at path, or removes what is there if n is nil.
func (t *Tree) graft(path string, n *node) {
	e := t.edit()
	if t.cursor == nil || !t.cursor.graft(e, path, n) {
		t.root = e.graft(t.root, path[1:], n)
	}
}

// existing is find for a path that must be there. Only POSIX tells a missing
// path from one that leads through a file.
func (t *Tree) existing(path string) (*node, syscall.Errno) {
	n, err := t.find(path)
	if n == nil && (err == 0 || t.profile != Local) {
		err = syscall.ENOENT
	}
	return n, err
}

// Depth returns how many leading elements of path exist as directories.
func (t *Tree) Depth(path string) int {
	if path == "" {
		return 0
	}
	depth := 0
	for n, rest := t.root, path[1:]; rest != ""; depth++ {
		var name string
		name, rest = cutName(rest)
		n = n.child(name)
		if n == nil || !n.dir {
			break
		}
	}
	return depth
}

// Walk visits the files at or beneath path, each directory in order of name.
func (t *Tree) Walk(path string, visit func(path, data string)) {
	if n, _ := t.find(path); n != nil {
		walk(path, n, func(path string, n *node) {
			if !n.dir {
				visit(path, n.data)
			}
		})
	}
}

// walk visits all beneath n, then n.
func walk(path string, n *node, visit func(string, *node)) {
	n.each("", func(name string, child *node) bool {
		walk(Join(path, name), child, visit)
		return true
	})
	visit(path, n)
}

// Leaves maps each file to its content, and each empty directory, as "dir/", to "".
func (t *Tree) Leaves() map[string]string {
	leaves := map[string]string{}
	walk("/", t.root, func(path string, n *node) {
		if !n.dir {
			leaves[path] = n.data
		} else if len(n.entries) == 0 && path != "/" {
			leaves[path+"/"] = ""
		}
	})
	return leaves
}

// Settle makes all that is there durable and listed.
func (t *Tree) Settle() {
	t.recent = emptyDir
	if t.journal != nil {
		t.setJournal(emptyJournal)
	}
}
