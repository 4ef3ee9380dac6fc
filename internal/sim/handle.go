package sim

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/store"
)

// A stopped process gets errors, so that a worker goroutine can still answer
// its caller. One that goes on asking is a retry loop, and is made to exit.
const refusalsBeforeExit = 20

// Handle is a process's only way to the store and the world.
type Handle struct {
	executor *Executor
	process  int
	thread   *thread
	node     Node
	answer   store.Result
	steps    int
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
func (p *Handle) FS() *faultfs.FS { return Mount(p.executor.system.Store, p.Driver()) }

// Driver returns what takes the process's steps, for a System that wraps it.
func (p *Handle) Driver() mount.Driver {
	return mount.Driver{Step: p.Do, TreeDeleted: p.noteTreeDeleted, Msync: p.executor.system.OnMsync}
}

func (p *Handle) noteTreeDeleted(r store.Result) {
	if p.busy.TryLock() {
		p.deleted = deletion{p.operationSteps, r.Err, r.False}
		p.busy.Unlock()
	}
}

// deletion is a recursive delete of several steps that has just returned.
type deletion struct {
	steps   int
	err     syscall.Errno
	refused bool
}

// Do takes one store step.
func (p *Handle) Do(op *store.Op) store.Result {
	if !p.enter(op) {
		return store.Result{Err: store.Crashed}
	}
	p.node.Call = Call{Op: *op}
	if p.executor.Sources {
		p.node.Aside = caller()
	}
	return p.await()
}

// Signal tells or asks the world something, and waits for the answer.
func (p *Handle) Signal(name, note string) store.Result {
	if !p.enter(nil) {
		return store.Result{Err: store.Crashed}
	}
	p.node.Call = Call{Signal: name, Note: note}
	return p.await()
}

// Stopped reports whether the process has been cut off and should return.
func (p *Handle) Stopped() bool { return p.stopped.Load() }

// enter takes the port for one call, unless the process has been cut off.
func (p *Handle) enter(op *store.Op) bool {
	if !p.busy.TryLock() {
		if !p.Stopped() {
			p.complain("uses the store from two goroutines at once (%v), so its order is not deterministic", op)
		}
		return false
	}
	if !p.Stopped() && !p.ended {
		return true
	}
	p.refusals++
	late, looping := p.ended && !p.Stopped(), p.refusals > refusalsBeforeExit
	p.busy.Unlock()
	if late {
		p.complain("uses the store after it has ended (%v), from a goroutine that it left running", op)
	}
	if looping {
		runtime.Goexit()
	}
	return false
}

func (p *Handle) await() store.Result {
	defer p.busy.Unlock()
	if p.executor.yieldsEachStep {
		runtime.Gosched() // let a second goroutine, if there is one, show itself
	}
	p.node.after = p.deleted
	p.thread.yield(struct{}{})
	if p.Stopped() {
		return store.Result{Err: store.Crashed}
	}
	if p.deleted, p.operationSteps = (deletion{}), p.operationSteps+1; p.node.Op.Flags&store.Part == 0 {
		p.operationSteps = 1
	}
	p.noteOpenFiles()
	return p.answer
}

func (p *Handle) noteOpenFiles() {
	switch op := &p.node.Op; {
	case p.answer.Err != 0 || p.answer.False:
		p.failed = p.failed || op.Verb > store.Scan
	case op.Verb == store.Open && op.Flags&store.Writable != 0 && p.executor.system.Store == store.HDFS:
		if p.open == nil {
			p.open = p.thread.open
		}
		p.open[op.Handle] = op.Path
	case op.Verb == store.Close:
		delete(p.open, op.Handle)
	}
}

func (p *Handle) complain(format string, args ...any) {
	t := HarnessError(p.executor.system.Name(p.process) + " " + fmt.Sprintf(format, args...))
	p.executor.harnessErr.CompareAndSwap(nil, &t)
}

// run is the process's whole life.
func (p *Handle) run() {
	returned := false
	var last Call
	defer func() {
		if r := recover(); r != nil && !p.Stopped() {
			p.complain("panicked at %s: %v", caller(), r)
		} else if !returned && !p.Stopped() {
			p.complain("exited its goroutine at %s", caller())
		}
		if !p.busy.TryLock() {
			if !p.Stopped() {
				p.complain("ended while a goroutine of its own was using the store")
			}
			p.busy.Lock()
		}
		defer p.busy.Unlock()
		p.ended, p.node = true, Node{Call: last, Last: true, after: p.deleted}
		if len(p.open) > 0 && !p.failed && !p.Stopped() {
			first := ""
			for _, path := range p.open {
				first = max(first, path)
			}
			p.complain("left %s open, and HDFS promises readers nothing of a file that is not closed", first)
		}
		clear(p.open)
	}()
	last = p.executor.system.Run(p.process, p)
	returned = true
}
