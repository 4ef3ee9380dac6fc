package sim

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/store"
)

// A stopped process gets errors, so that a worker goroutine can still answer
// its caller. One that goes on asking is a retry loop, and is made to exit.
const refusalsBeforeExit = 20

// Handle is a process's only way to the store and the world.
type Handle struct {
	executor  *Executor
	process   int
	coroutine *coroutine
	node      Node
	answer    store.Result
	steps     int
	// operationSteps counts those of the operation under way.
	operationSteps int
	deleted        deletion

	busy     sync.Mutex // held during a call, to detect a second one
	stopped  atomic.Bool
	ended    bool
	refusals int

	open   map[uint32]string // files open for writing, on a store that needs them closed
	failed bool              // some step has failed, so that cleanup may be incomplete
}

// FS returns the process's file system.
func (h *Handle) FS() *faultfs.FS { return Mount(h.executor.system.Store, h.Driver()) }

// Driver returns what takes the process's steps, for a System that wraps it.
func (h *Handle) Driver() mount.Driver {
	return mount.Driver{Step: h.Do, TreeDeleted: h.noteTreeDeleted, Msync: h.executor.system.OnMsync}
}

func (h *Handle) noteTreeDeleted(r store.Result) {
	if h.busy.TryLock() {
		h.deleted = deletion{steps: h.operationSteps, err: r.Err, returnedFalse: r.False}
		h.busy.Unlock()
	}
}

// Do takes one store step.
func (h *Handle) Do(op *store.Op) store.Result {
	if !h.enter(op) {
		return store.Result{Err: store.Crashed}
	}
	h.node.Call = Call{Op: *op}
	if h.executor.Sources {
		h.node.Aside = caller()
	}
	return h.await()
}

// Signal tells or asks the world something, and waits for the answer.
func (h *Handle) Signal(name, note string) store.Result {
	if !h.enter(nil) {
		return store.Result{Err: store.Crashed}
	}
	h.node.Call = Call{Signal: name, Note: note}
	return h.await()
}

// Stopped reports whether the process has been cut off and should return.
func (h *Handle) Stopped() bool { return h.stopped.Load() }

// enter locks the handle for one call, unless the process has been cut off.
func (h *Handle) enter(op *store.Op) bool {
	if !h.busy.TryLock() {
		if !h.Stopped() {
			h.report("uses the store from two goroutines at once (%v), so its order is not deterministic", op)
		}
		return false
	}
	if !h.Stopped() && !h.ended {
		return true
	}
	h.refusals++
	afterEnd := h.ended && !h.Stopped()
	looping := h.refusals > refusalsBeforeExit
	h.busy.Unlock()
	if afterEnd {
		h.report("uses the store after it has ended (%v), from a goroutine that it left running", op)
	}
	if looping {
		runtime.Goexit()
	}
	return false
}

// await yields to the scheduler, and returns its answer to the call.
func (h *Handle) await() store.Result {
	defer h.busy.Unlock()
	if h.executor.yieldsEachStep {
		runtime.Gosched() // let a second goroutine, if there is one, show itself
	}
	h.node.after = h.deleted
	h.coroutine.yield(struct{}{})
	if h.Stopped() {
		return store.Result{Err: store.Crashed}
	}
	h.deleted = deletion{}
	if h.node.Op.Flags&store.Part == 0 {
		h.operationSteps = 0
	}
	h.operationSteps++
	h.noteOpenFiles()
	return h.answer
}

func (h *Handle) noteOpenFiles() {
	switch op := &h.node.Op; {
	case h.answer.Err != 0 || h.answer.False:
		h.failed = h.failed || op.Verb > store.Scan
	case op.Verb == store.Open && op.Flags&store.Writable != 0 && h.executor.system.Store == store.HDFS:
		if h.open == nil {
			h.open = h.coroutine.open
		}
		h.open[op.Handle] = op.Path
	case op.Verb == store.Close:
		delete(h.open, op.Handle)
	}
}

// report records a HarnessError, unless there is one already.
func (h *Handle) report(format string, args ...any) {
	err := HarnessError(h.executor.system.Name(h.process) + " " + fmt.Sprintf(format, args...))
	h.executor.harnessErr.CompareAndSwap(nil, &err)
}

// run runs the process from its start to its end.
func (h *Handle) run() {
	returned := false
	var last Call
	defer func() {
		if r := recover(); r != nil && !h.Stopped() {
			h.report("panicked at %s: %v", caller(), r)
		} else if !returned && !h.Stopped() {
			h.report("exited its goroutine at %s", caller())
		}
		if !h.busy.TryLock() {
			if !h.Stopped() {
				h.report("ended while a goroutine of its own was using the store")
			}
			h.busy.Lock()
		}
		defer h.busy.Unlock()
		h.ended = true
		h.node = Node{Call: last, Last: true, after: h.deleted}
		if len(h.open) > 0 && !h.failed && !last.Crashed && !h.Stopped() {
			path := slices.Max(slices.Collect(maps.Values(h.open)))
			h.report("left %s open, and HDFS does not promise to show the data of a file that is not closed", path)
		}
		clear(h.open)
	}()
	last = h.executor.system.Run(h.process, h)
	returned = true
}
