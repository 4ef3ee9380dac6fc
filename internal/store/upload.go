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
			r = t.put(owner, op.Path, parked.data, op.Flags|Parents)
			if r.Err != 0 {
				return r
			}
		}
		t.uploads = t.edit().set(t.uploads, key, nil)
	}
	r.Changed = true
	return r
}
