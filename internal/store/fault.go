package store

import "syscall"

// Failure is a way in which one step can fail. This file is the only definition
// of where each can happen and what it does, for scripted tests and searches alike.
type Failure uint8

// The failures.
const (
	Error   Failure = iota + 1 // the step has no effect
	LostAck                    // the step takes effect
	Late                       // the step takes effect at any later time
)

// InFlight owns the late steps, and the handles that they write through. They
// outlive the process that asked for them.
const InFlight = 1 << 30

// CanHit reports whether the failure can happen to op. A step that only looks
// has no effect to keep or to delay.
func (f Failure) CanHit(op *Op) bool {
	switch {
	case f == Error:
		return true
	case op.Verb == Open:
		return op.Flags&(Create|Empty) != 0
	}
	return op.Verb.Mutates() || op.Verb == Sync
}

// CanReturnFalse reports whether a failure of op can reach its caller as false,
// as with Hadoop's verbs, and not only as an error.
func (op *Op) CanReturnFalse() bool { return op.Flags&Boolean != 0 }

// Applier is Tree.Apply, or a wrapper of it that watches what changes.
type Applier func(owner int, op *Op) Result

// Fail returns the answer to a step that fails: false if returnsFalse, or else
// EIO. For a Late failure it also returns the step to pass to Land.
func (t *Tree) Fail(owner int, op *Op, f Failure, returnsFalse bool, apply Applier) (answer Result, late *Op) {
	answer = Result{Err: syscall.EIO}
	if returnsFalse {
		answer = Result{False: true}
	}
	switch {
	case f == LostAck:
		answer.Changed = apply(owner, unanswered(op)).Changed
	case f == Late:
		late = t.delay(owner, op)
	case op.Verb == Close:
		t.Apply(owner, op) // close(2) frees the descriptor even when it fails
	}
	return answer, late
}

// unanswered returns op as it acts when its caller gets no answer: an Open
// creates or empties its file, and leaves no handle.
func unanswered(op *Op) *Op {
	step := *op
	if op.Verb == Open {
		step.Handle = 0
	}
	return &step
}

// delay gives a step on an open file a handle of its own, so that it reaches
// that file even if its caller closes or renames it, and never another of its name.
func (t *Tree) delay(owner int, op *Op) *Op {
	late := unanswered(op)
	if !late.FollowsHandle() {
		return late
	}
	at, _, err := t.target(owner, op)
	// The number depends on the caller alone, so that equal states get equal hashes.
	late.Handle = uint32(mix("", uint64(owner), uint64(op.Handle))[0]) | 1
	for t.open.index(InFlight, late.Handle) >= 0 {
		late.Handle += 2
	}
	if err == 0 {
		open := t.editHandles()
		open.list = append(open.list, handle{owner: InFlight, id: late.Handle, place: at, moved: at.path != op.Path})
		t.refresh()
	}
	return late
}

// Land lets a late step take effect.
func (t *Tree) Land(late *Op, apply Applier) Result {
	r := apply(InFlight, late)
	if late.FollowsHandle() {
		t.Apply(InFlight, &Op{Verb: Close, Handle: late.Handle})
	}
	return r
}
