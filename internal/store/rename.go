package store

import "syscall"

// destination applies the store's rename rules. It returns the path that op.Path
// would get, or else "" and the answer, which is success if there is nothing to do.
func (t *Tree) destination(op *Op) (string, Result) {
	switch {
	case op.Flags&Hadoop == 0:
		return t.posixDestination(op)
	case t.profile == S3 || t.profile == S3Eventual:
		return t.s3aDestination(op.Path, op.To)
	}
	return t.hdfsDestination(op.Path, op.To)
}

// posixDestination follows os.Rename, which unlike rename(2) never replaces a
// directory. The cases are in the order in which Linux finds them.
func (t *Tree) posixDestination(op *Op) (string, Result) {
	src, srcErr := t.find(op.Path)
	dst, err := t.creatable(op.To, op.Flags)
	switch {
	case srcErr != 0:
		err = srcErr
	case err != 0:
	case src == nil:
		err = syscall.ENOENT
	case dst != nil && (dst.dir || op.Flags&Exclusive != 0):
		err = syscall.EEXIST
	case op.Path == op.To:
	case Within(op.To, op.Path):
		err = syscall.EINVAL
	case dst != nil && src.dir:
		err = syscall.ENOTDIR
	default:
		return op.To, Result{}
	}
	return "", Result{Err: err}
}

func (t *Tree) hdfsDestination(from, to string) (string, Result) {
	src, _ := t.find(from)
	dst, err := t.find(to)
	if dst != nil && dst.dir {
		_, name := Split(from)
		to = Join(to, name)
		dst = dst.child(name)
	}
	switch {
	case (src == nil || err != 0) && (t.refusesBeneathFile(from) || t.refusesBeneathFile(to)):
		return "", Result{Err: syscall.ENOTDIR}
	case src == nil || from == "/":
	case from == to:
		return "", Result{}
	case dst == nil && err == 0 && !Within(to, from):
		return to, Result{}
	}
	return "", Result{False: true}
}

func (t *Tree) s3aDestination(from, to string) (string, Result) {
	src, _ := t.find(from)
	dst, err := t.find(to)
	switch {
	case from == "/" || to == "/":
		return "", Result{False: true}
	case src == nil:
		return "", Result{Err: syscall.ENOENT}
	case from == to:
		return "", Result{False: src.dir}
	case dst != nil && !dst.dir:
		return "", Result{Err: syscall.EEXIST}
	case err == syscall.ENOTDIR || Within(to, from):
		return "", Result{False: true}
	case dst != nil && !src.dir:
		_, name := Split(from)
		to = Join(to, name)
		if to == from {
			return "", Result{}
		}
	case dst != nil && len(dst.entries) > 0:
		return "", Result{False: true}
	}
	return to, Result{}
}

// rename answers Dir, and does nothing, for a directory that this store can only
// move file by file.
func (t *Tree) rename(owner int, op *Op) Result {
	if t.profile == S3 || t.profile == S3Eventual {
		return Result{Err: syscall.ENOTSUP}
	}
	from := op.Path
	to, refusal := t.destination(op)
	if to == "" {
		return refusal
	}
	n, _ := t.find(from)
	if n.dir && t.profile.Objects() {
		return Result{Dir: true}
	}
	if t.journal != nil {
		t.linkParents(owner, to)
		t.recordMove(owner, from, to, false)
	}
	t.detach(to)
	t.follow(from, to)
	t.graft(from, nil)
	t.graft(to, n)
	return Result{Changed: true}
}

func (t *Tree) exchange(owner int, op *Op) Result {
	a, errA := t.find(op.Path)
	b, errB := t.find(op.To)
	switch {
	case t.profile != Local:
		return Result{Err: syscall.ENOTSUP}
	case errA != 0:
		return Result{Err: errA}
	case errB != 0:
		return Result{Err: errB}
	case a == nil || b == nil:
		return Result{Err: syscall.ENOENT}
	case op.Path == op.To:
		return Result{}
	case Within(op.Path, op.To) || Within(op.To, op.Path):
		return Result{Err: syscall.EINVAL}
	}
	if t.journal != nil {
		t.recordMove(owner, op.Path, op.To, true)
	}
	t.follow(op.Path, op.To)
	t.graft(op.Path, b)
	t.graft(op.To, a)
	return Result{Changed: true}
}

// follow moves all that is held beneath a to b, and the other way round.
func (t *Tree) follow(a, b string) {
	t.relocate(func(p place) place {
		if Within(p.path, a) {
			p.path = b + p.path[len(a):]
		} else if Within(p.path, b) {
			p.path = a + p.path[len(b):]
		}
		return p
	})
}
