package faultfs

import (
	"strings"
	"syscall"

	"github.com/commitcheck/commitcheck/internal/feature"
	"github.com/commitcheck/commitcheck/internal/store"
)

func failed(r store.Result) bool { return r.Err != 0 || r.False }

func ignore(r store.Result, err syscall.Errno) store.Result {
	if r.Err == err {
		r.Err = 0
	}
	return r
}

// continuation takes the steps of a rename or delete that follow its first, and flags
// them as part of it.
type continuation struct {
	fs    *FS
	flags store.Flags
}

func (f *FS) continuation(first store.Flags) *continuation {
	return &continuation{f, first&(store.Boolean|store.Moving|store.Deleting) | store.Part}
}

func (c *continuation) change(op store.Op) store.Result {
	op.Flags |= c.flags
	c.flags |= store.Midway
	return c.fs.step(&op)
}

// move renames in as many steps as the store needs.
func (f *FS) move(from, to string, flags store.Flags) store.Result {
	if to == "" {
		return store.Result{Err: syscall.ENOENT}
	}
	atomicFiles := f.Supports(feature.AtomicFileRename)
	if atomicFiles {
		r := f.step(&store.Op{Verb: store.Rename, Flags: flags, Path: from, To: to})
		if failed(r) || !r.Dir {
			return r
		}
		flags |= store.Part
	}
	flags |= store.Moving
	plan := f.step(&store.Op{Verb: store.Scan, Flags: flags, Path: from, To: to})
	if failed(plan) || plan.Data == "" {
		return plan
	}
	c := f.continuation(flags)
	return eachScanned(plan, func(e store.Entry, leaf bool) (r store.Result) {
		op := store.Op{Verb: store.Copy, Flags: store.Parents, Path: store.Join(from, e.Name), To: store.Join(plan.Data, e.Name)}
		switch {
		case !e.Dir && atomicFiles:
			op.Verb = store.Rename
			r = c.change(op)
			if r.Dir { // another process made it a directory
				r.Err = syscall.EISDIR
			}
			return r
		case !e.Dir:
			r = c.change(op)
		case leaf:
			r = c.change(store.Op{Verb: store.Mkdir, Flags: store.Parents, Path: op.To})
		}
		if failed(r) {
			return r
		}
		return c.removeObject(op.Path)
	})
}

// eachScanned visits a scan's entries and then its root, up to the first failure.
func eachScanned(plan store.Result, visit func(e store.Entry, leaf bool) store.Result) store.Result {
	previous := ""
	for _, e := range plan.Entries {
		if r := visit(e, !e.Dir || !strings.HasPrefix(previous, e.Name+"/")); failed(r) {
			return r
		}
		previous = e.Name
	}
	return visit(store.Entry{Dir: plan.Dir}, len(plan.Entries) == 0)
}

// removeObject deletes one key. An object store minds neither that the key is
// gone, nor that keys which the scan missed keep a directory in being.
func (c *continuation) removeObject(path string) store.Result {
	if path == "/" {
		return store.Result{}
	}
	r := c.change(store.Op{Verb: store.Remove, Path: path})
	return ignore(ignore(r, syscall.ENOENT), syscall.ENOTEMPTY)
}

// removeTree deletes recursively in as many steps as the store needs.
func (f *FS) removeTree(path string, flags store.Flags) (r store.Result) {
	if f.profile == store.HDFS {
		return f.step(&store.Op{Verb: store.Remove, Flags: flags | store.Recursive, Path: path})
	}
	if f.driver.TreeDeleted != nil && path != "" {
		defer func() { f.driver.TreeDeleted(r) }()
	}
	flags |= store.Deleting
	c := f.continuation(flags)
	if f.profile == store.Local {
		return c.removeLocal(path, flags)
	}
	plan := f.step(&store.Op{Verb: store.Scan, Flags: flags, Path: path})
	if failed(plan) {
		return plan
	}
	return eachScanned(plan, func(e store.Entry, _ bool) store.Result {
		return c.removeObject(store.Join(path, e.Name))
	})
}

// removeLocal works as os.RemoveAll does: it lists each directory on reaching
// it, goes on after an error, and reports the first. An entry that is added
// after its directory was listed makes it fail with ENOTEMPTY.
func (c *continuation) removeLocal(path string, flags store.Flags) store.Result {
	listing := c.fs.step(&store.Op{Verb: store.List, Flags: flags, Path: path})
	if listing.Err != 0 && listing.Err != syscall.ENOTDIR {
		return listing
	}
	var first store.Result
	note := func(r store.Result) {
		r = ignore(r, syscall.ENOENT)
		if first.Err == 0 || r.Err == store.Crashed {
			first = r
		}
	}
	for _, e := range listing.Entries {
		if child := store.Join(path, e.Name); e.Dir {
			note(c.removeLocal(child, flags|store.Part))
		} else {
			note(c.change(store.Op{Verb: store.Remove, Path: child}))
		}
		if first.Err == store.Crashed {
			return first
		}
	}
	note(c.change(store.Op{Verb: store.Remove, Path: path}))
	return first
}
