package store

import (
	"strings"
	"syscall"
)

// MaxFileSize is the size past which a write fails with EFBIG.
const MaxFileSize = 1 << 30

// Apply performs one step for the process owner.
func (t *Tree) Apply(owner int, op *Op) Result {
	if op.Verb <= Read {
		return t.look(owner, op)
	}
	r := t.act(owner, op)
	t.refresh()
	return r
}

// act performs the steps that can change the tree, its handles or its journal.
func (t *Tree) act(owner int, op *Op) Result {
	switch op.Verb {
	case Sync:
		at, _, err := t.target(owner, op)
		if err == 0 {
			t.sync(at)
		}
		return Result{Err: err}
	case Close:
		if !t.unbind(owner, op.Handle) {
			return Result{Err: syscall.EBADF}
		}
		return Result{}
	case Mkdir:
		return t.mkdir(owner, op)
	case Open:
		return t.openFile(owner, op)
	case Write, Truncate:
		return t.write(owner, op)
	case Put:
		return t.put(owner, op.Path, op.Data, op.Flags)
	case Copy:
		n, err := t.existing(op.Path)
		if err != 0 {
			return Result{Err: err}
		}
		if n.dir {
			return Result{Err: syscall.EISDIR}
		}
		return t.put(owner, op.To, n.data, op.Flags)
	case Rename:
		return t.rename(owner, op)
	case Exchange:
		return t.exchange(owner, op)
	case Remove:
		return t.remove(owner, op)
	case ListUploads, StartUpload, CompleteUpload, AbortUpload:
		return t.upload(owner, op)
	}
	return Result{Err: syscall.ENOTSUP}
}

// missing is the answer when there is nothing to delete.
func missing(op *Op, err syscall.Errno) Result {
	if op.Flags&Hadoop != 0 {
		return Result{False: true}
	}
	return Result{Err: err}
}

// refusesBeneathFile reports whether path lies beneath a file on HDFS, where
// only a stat takes that for a missing path.
func (t *Tree) refusesBeneathFile(path string) bool {
	if t.profile != HDFS {
		return false
	}
	_, err := t.find(path)
	return err == syscall.ENOTDIR
}

// creatable is find for a path that is about to be created.
func (t *Tree) creatable(path string, flags Flags) (*node, syscall.Errno) {
	n, err := t.find(path)
	if err == syscall.ENOENT && flags&Parents != 0 {
		err = 0
	}
	return n, err
}

func (t *Tree) mkdir(owner int, op *Op) Result {
	n, err := t.creatable(op.Path, op.Flags)
	switch {
	case err != 0:
		return Result{Err: err}
	case n == nil:
		t.link(owner, op.Path, emptyDir)
		return Result{Changed: true}
	case op.Flags&Parents != 0 && n.dir:
		return Result{}
	case op.Flags&(Parents|Hadoop) == Parents:
		return Result{Err: syscall.ENOTDIR} // as os.MkdirAll
	}
	return Result{Err: syscall.EEXIST}
}

// emptyFile is shared like emptyDir.
var emptyFile = editor{hashed: true}.file("")

func (t *Tree) openFile(owner int, op *Op) Result {
	var r Result
	n, err := t.creatable(op.Path, op.Flags)
	switch {
	case err != 0:
		return Result{Err: err}
	case n == nil && op.Flags&Create == 0:
		return Result{Err: syscall.ENOENT}
	case n == nil:
		t.link(owner, op.Path, emptyFile)
		r.Changed = true
	case op.Flags&(Create|Exclusive) == Create|Exclusive:
		return Result{Err: syscall.EEXIST}
	case n.dir && op.Flags&(Create|Writable|Empty) != 0:
		return Result{Err: syscall.EISDIR}
	case op.Flags&Empty != 0:
		if t.profile != Local {
			t.detach(op.Path) // overwriting makes a new file, which earlier writers do not reach
		}
		r.Changed = t.rewrite(owner, place{path: op.Path}, n, emptyFile)
	default:
		r.Dir = n.dir
	}
	if op.Handle != 0 {
		t.bind(owner, op.Handle, op.Path)
	}
	return r
}

// write serves Write and Truncate. An appending Write answers with the new size.
func (t *Tree) write(owner int, op *Op) Result {
	at, old, err := t.target(owner, op)
	if err != 0 {
		return Result{Err: err}
	}
	var r Result
	size := int64(len(old.data))
	offset := op.Offset
	if op.Flags&Append != 0 {
		offset = size
		r.Size = size + int64(len(op.Data))
	}
	var n *node
	e := t.edit()
	end := offset + int64(len(op.Data))
	switch {
	case old.dir:
		return Result{Err: syscall.EISDIR}
	case at.unlinked != nil && t.profile == HDFS: // the name node has forgotten the file
		return Result{Err: syscall.ENOENT}
	case offset < 0:
		return Result{Err: syscall.EINVAL}
	case offset > MaxFileSize || end > MaxFileSize:
		return Result{Err: syscall.EFBIG}
	case offset >= size:
		n = e.extended(old, strings.Repeat("\x00", int(offset-size))+op.Data)
	case op.Verb == Truncate:
		n = e.file(old.data[:offset])
	default:
		n = e.file(old.data[:offset] + op.Data + old.data[min(end, size):])
	}
	r.Changed = t.rewrite(owner, at, old, n)
	return r
}

func (t *Tree) put(owner int, path, data string, flags Flags) Result {
	old, err := t.creatable(path, flags)
	switch {
	case err != 0:
		return Result{Err: err}
	case old != nil && flags&Exclusive != 0:
		return Result{Err: syscall.EEXIST}
	case old != nil && old.dir:
		return Result{Err: syscall.EISDIR}
	case old != nil:
		return Result{Changed: t.rewrite(owner, place{path: path}, old, t.edit().file(data))}
	case t.journal != nil: // the name and the data can be lost apart
		t.link(owner, path, emptyFile)
		t.rewrite(owner, place{path: path}, emptyFile, t.edit().file(data))
	default:
		t.link(owner, path, t.edit().file(data))
	}
	return Result{Changed: true}
}

func (t *Tree) remove(owner int, op *Op) Result {
	n, err := t.existing(op.Path)
	switch {
	case err != 0 && t.refusesBeneathFile(op.Path):
		return Result{Err: syscall.ENOTDIR}
	case err != 0:
		return missing(op, err)
	case len(n.entries) > 0 && op.Flags&Recursive == 0:
		return Result{Err: syscall.ENOTEMPTY}
	case op.Path == "/":
		return missing(op, syscall.EBUSY)
	case len(n.entries) > 0 && t.tracksNames():
		t.Snapshot() // so that n stays as it is while it is walked
		walk(op.Path, n, func(path string, n *node) { t.unlink(owner, path, n) })
	default:
		t.unlink(owner, op.Path, n)
	}
	return Result{Changed: true}
}

// tracksNames reports whether each name that comes or goes must be noted.
func (t *Tree) tracksNames() bool { return t.journal != nil || t.profile == S3Eventual }

// link puts n at a free path, making missing ancestors.
func (t *Tree) link(owner int, path string, n *node) {
	if t.tracksNames() {
		t.linkParents(owner, path)
		t.noteCreated(path, n)
		t.recordName(owner, "name ", path, true)
	}
	t.graft(path, n)
}

func (t *Tree) linkParents(owner int, path string) {
	if _, err := t.find(path); err != 0 {
		dir, _ := Split(path)
		t.link(owner, dir, emptyDir)
	}
}

func (t *Tree) unlink(owner int, path string, n *node) {
	if t.tracksNames() {
		t.noteDeleted(path, n)
		t.recordName(owner, "delete ", path, false)
	}
	t.detach(path)
	t.graft(path, nil)
}

// rewrite replaces the content of a file, and reports whether the tree changed.
func (t *Tree) rewrite(owner int, at place, old, n *node) bool {
	if old.data == n.data {
		return false
	}
	t.recordData(owner, at, old.data, n.data)
	if at.unlinked == nil {
		t.graft(at.path, n)
		return true
	}
	t.relocate(func(p place) place {
		if p == at {
			p.unlinked = n
		}
		return p
	})
	return false
}
