package sim

import (
	"syscall"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Runner supplies what processes do: an Executor from real code, and a Memo from memory.
type Runner interface {
	// spawn returns the first node of p, or notStarted.
	spawn(p int) *Node
	// first returns the first node of p.
	first(p int) *Node
	// next returns the node that p reaches when its call at a node gets the answer.
	next(p int, at *Node, answer *store.Result) *Node
	stop(p int)
}

// Node is the local state of a process: the point at which it waits for the
// answer to a call.
type Node struct {
	Call
	// Last says that the process ends with this signal.
	Last bool
	// ID numbers a Memo's nodes, and Site its distinct calls: nodes of one
	// process that make the same call share it.
	ID, Site int
	// after is the recursive delete that has just returned, if any.
	after deletion
}

// deletion is the outcome of a recursive delete that took several steps.
type deletion struct {
	steps         int
	err           syscall.Errno
	returnedFalse bool
}

var (
	// notStarted is a spawned process whose code has yet to run. Starting late
	// keeps a System of 100,000 processes from needing as many stacks.
	notStarted = &Node{ID: 1}
	// halted is a process that only waits for an interruption to end it.
	halted = &Node{ID: 2}
)
