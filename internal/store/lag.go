package store

import (
	"strings"
	"syscall"
)

// createdFile and createdDir stand in Tree.recent for a path that exists. They
// hash unlike anything deleted, so that even an AbstractHash tells which files
// a lagging delete could miss.
var (
	createdFile = &node{sum: digest{1}}
	createdDir  = &node{sum: digest{2}}
)

// noteCreated remembers that a listing may still omit path.
func (t *Tree) noteCreated(path string, n *node) {
	if n.dir {
		t.noteRecent(path, createdDir)
	} else {
		t.noteRecent(path, createdFile)
	}
}

// noteDeleted remembers that a listing may still show path as it was.
func (t *Tree) noteDeleted(path string, was *node) {
	if was.dir {
		was = emptyDir
	}
	t.noteRecent(path, was)
}

func (t *Tree) noteRecent(path string, n *node) {
	if t.profile == S3Eventual {
		t.recent = t.edit().set(t.recent, path, n)
	}
}

// Lags returns the paths that a List or Scan could get wrong on S3Eventual:
// omit, if created since Settle, or still show, if deleted since. A Scan sees
// objects, so it can be wrong only about files.
func (t *Tree) Lags(op *Op) []string {
	if len(t.recent.entries) == 0 || op.Verb != List && op.Verb != Scan {
		return nil
	}
	if n, _ := t.find(op.Path); n == nil || !n.dir {
		return nil
	}
	var paths []string
	prefix := strings.TrimSuffix(op.Path, "/") + "/"
	t.recent.each(prefix, func(path string, was *node) bool {
		rel, beneath := strings.CutPrefix(path, prefix)
		if !beneath || op.Verb == List && strings.Contains(rel, "/") {
			return beneath
		}
		n, err := t.find(path)
		if n == nil {
			n = was
		}
		if err != syscall.ENOTDIR && (op.Verb == List || !n.dir) {
			paths = append(paths, path)
		}
		return true
	})
	return paths
}

// lagging answers op from a copy of the tree that is wrong about op.Lag.
func (t *Tree) lagging(owner int, op Op) Result {
	view := t.Snapshot()
	path := op.Lag
	op.Lag = ""
	if was := t.recent.child(path); was != nil && path != op.Path && Within(path, op.Path) {
		if n, err := t.find(path); n != nil {
			view.graft(path, nil)
		} else if err != syscall.ENOTDIR {
			view.graft(path, was)
		}
	}
	return view.look(owner, &op)
}
