package store

import "syscall"

// look answers the steps that only read the tree.
func (t *Tree) look(owner int, op *Op) Result {
	if op.Lag != "" {
		return t.lagging(owner, *op)
	}
	if op.Verb == Scan {
		return t.scan(op)
	}
	at, n, err := t.target(owner, op)
	switch {
	case err == syscall.ENOENT && op.Verb != Stat && t.refusesBeneathFile(op.Path):
		return Result{Err: syscall.ENOTDIR}
	case err != 0:
		return Result{Err: err}
	case op.Verb == Stat:
		return Result{Dir: n.dir, Size: int64(len(n.data))}
	case op.Verb == Read:
		return Result{Dir: n.dir, Data: n.data}
	case !n.dir:
		return Result{Err: syscall.ENOTDIR}
	case at.unlinked != nil:
		return Result{Err: syscall.ENOENT}
	}
	return Result{Dir: true, Entries: n.list(make([]Entry, 0, n.count()))}
}

func (n *node) list(to []Entry) []Entry {
	for _, e := range n.entries {
		if n.height > 0 {
			to = e.node.list(to)
		} else {
			to = append(to, e.node.describe(e.name))
		}
	}
	return to
}

// scan lists all beneath Path by relative name, a directory after its content.
// With To it also checks a rename, and answers in Data where Path would end up.
func (t *Tree) scan(op *Op) Result {
	n, err := t.existing(op.Path)
	var r Result
	switch {
	case op.To != "":
		to, refusal := t.destination(op)
		if to == "" {
			return refusal
		}
		r.Data = to
	case err != 0 || op.Path == "/" && op.Flags&Hadoop != 0: // Hadoop will not delete the root
		return missing(op, err)
	}
	r.Dir = n.dir
	if n.dir {
		walk("/", n, func(path string, n *node) {
			if path != "/" {
				r.Entries = append(r.Entries, n.describe(path[1:]))
			}
		})
	}
	return r
}
