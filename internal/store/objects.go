package store

import (
	"fmt"
	"strings"
	"syscall"
)

// Upload splits an entry of a ListUploads result.
func (e Entry) Upload() (path, id string) {
	i := strings.LastIndexByte(e.Name, 0)
	return e.Name[:i], e.Name[i+1:]
}

func uploadKey(path, id string) string { return path + "\x00" + id }

// Uploads returns the path of each pending upload, sorted.
func (t *Tree) Uploads() []string {
	var paths []string
	for _, e := range t.uploads.list(nil) {
		path, _ := e.Upload()
		paths = append(paths, path)
	}
	return paths
}

// upload serves the multipart verbs. StartUpload answers with the id in Data.
func (t *Tree) upload(owner int, op *Op) Result {
	if !t.profile.Objects() {
		return Result{Err: syscall.ENOTSUP}
	}
	var r Result
	switch op.Verb {
	case ListUploads:
		t.uploads.each(op.Path, func(key string, n *node) bool {
			if path, _ := n.describe(key).Upload(); Within(path, op.Path) {
				r.Entries = append(r.Entries, n.describe(key))
			}
			return strings.HasPrefix(key, op.Path)
		})
		return r
	case StartUpload:
		base := hashString(uploadKey(op.Path, op.Data))[0]
		for i := 0; r.Data == "" || t.uploads.child(uploadKey(op.Path, r.Data)) != nil; i++ {
			r.Data = fmt.Sprintf("%016x-%d", base, i)
		}
		e := t.edit()
		t.uploads = e.set(t.uploads, uploadKey(op.Path, r.Data), e.file(op.Data))
	default:
		key := uploadKey(op.Path, op.Data)
		parked := t.uploads.child(key)
		if parked == nil {
			return Result{Err: syscall.ENOENT}
		}
		if op.Verb == CompleteUpload {
			if r = t.put(owner, op.Path, parked.data, op.Flags|Parents); r.Err != 0 {
				return r
			}
		}
		t.uploads = t.edit().set(t.uploads, key, nil)
	}
	r.Changed = true
	return r
}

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
	view, path := t.Snapshot(), op.Lag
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
