package sim

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Executor is the Runner that runs real code, each process on a coroutine. Use it
// within Guard, and close it.
type Executor struct {
	// Sources makes each store step name its source line in Aside.
	Sources bool

	ctx            context.Context
	system         *System
	yieldsEachStep bool
	label          string
	handles        []*Handle
	idle           []*coroutine

	harnessErr atomic.Pointer[HarnessError]
	// heartbeat is odd while a process's code runs; see Guard.
	heartbeat atomic.Uint64
	running   atomic.Pointer[Handle]
}

var executors atomic.Uint64

// NewExecutor returns a Runner for the System's real code. Once ctx is done, it
// waits only briefly for code that hangs.
func NewExecutor(ctx context.Context, sys *System) *Executor {
	label := "commitcheck-" + strconv.FormatUint(executors.Add(1), 10) + "."
	return &Executor{ctx: ctx, system: sys, handles: make([]*Handle, sys.Processes), label: label}
}

// coroutine runs one process after another, which spares each
// the cost of growing a stack.
type coroutine struct {
	resume  func() (struct{}, bool)
	stop    func()
	yield   func(struct{}) bool
	handle  *Handle
	open    map[uint32]string
	exiting bool // true unless the coroutine returns normally
}

func (e *Executor) newCoroutine() *coroutine {
	c := &coroutine{open: map[uint32]string{}}
	c.resume, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		// Goroutines inherit labels, which is how Close finds those left running.
		pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("run", e.label)))
		c.yield = yield
		c.exiting = true
		defer func() {
			// A Goexit would pass on to the scheduler; park it here instead.
			if c.exiting {
				c.handle = nil
				yield(struct{}{})
			}
		}()
		c.handle.run()
		for yield(struct{}{}) {
			c.handle.run()
		}
		c.exiting = false
	})
	return c
}

// finish ends the coroutine on a goroutine that a parked Goexit may take along.
func (c *coroutine) finish() {
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.stop()
	}()
	<-done
}

func (e *Executor) spawn(int) *Node { return notStarted }

func (e *Executor) first(p int) *Node {
	var c *coroutine
	if n := len(e.idle); n > 0 {
		c = e.idle[n-1]
		e.idle = e.idle[:n-1]
	} else {
		c = e.newCoroutine()
	}
	c.handle = &Handle{executor: e, process: p, coroutine: c}
	e.handles[p] = c.handle
	return e.proceed(c.handle)
}

func (e *Executor) next(p int, _ *Node, answer *store.Result) *Node {
	handle := e.handles[p]
	handle.answer = *answer
	handle.answer.Changed = false
	handle.steps++
	if handle.steps > e.system.MaxSteps {
		panic(HarnessError(fmt.Sprintf("%s took more than %d steps, the last being %v: a loop that polls or retries has no end to search to",
			e.system.Name(p), e.system.MaxSteps, &handle.node.Call)))
	}
	return e.proceed(handle)
}

func (e *Executor) stop(p int) {
	if handle := e.handles[p]; handle != nil {
		handle.stopped.Store(true)
		e.resume(handle)
	}
}

// proceed runs the process up to its next call.
func (e *Executor) proceed(handle *Handle) *Node {
	e.resume(handle)
	if err := e.harnessErr.Load(); err != nil {
		panic(*err)
	}
	return &handle.node
}

func (e *Executor) resume(handle *Handle) {
	c := handle.coroutine
	e.running.Store(handle)
	heartbeat := e.heartbeat.Add(1)
	c.resume()
	if !e.heartbeat.CompareAndSwap(heartbeat, heartbeat+1) {
		c.finish()
		runtime.Goexit() // Guard has given up on this goroutine
	}
	if !handle.ended {
		return
	}
	e.handles[handle.process] = nil
	if c.handle == nil {
		c.finish()
	} else {
		e.idle = append(e.idle, c)
	}
}

// Reset stops all processes, so that a new State can use e.
func (e *Executor) Reset() {
	for p := range e.handles {
		e.stop(p)
	}
}

// Close stops all processes. It returns any HarnessError that they have made,
// leaving a goroutine running included.
func (e *Executor) Close() error {
	err := e.Guard(e.Reset)
	for _, c := range e.idle {
		c.stop()
	}
	e.idle = nil
	// A goroutine that has said it is done may still need a moment to exit.
	for wait := time.Millisecond; err == nil && e.harnessErr.Load() == nil && e.leftGoroutines(); wait *= 2 {
		if wait > 200*time.Millisecond {
			return HarnessError("the code under test left a goroutine running, which could use the store at any time")
		}
		time.Sleep(wait)
	}
	if reported := e.harnessErr.Load(); reported != nil {
		return *reported
	}
	return err
}

func (e *Executor) leftGoroutines() bool {
	var profile bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1)
	return bytes.Contains(profile.Bytes(), []byte(e.label))
}
