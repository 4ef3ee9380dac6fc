package sim

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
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
	idle           []*thread

	harnessErr atomic.Pointer[HarnessError]
	// beat is odd while a process's code runs; see Guard.
	beat    atomic.Uint64
	running atomic.Pointer[Handle]
}

var executors atomic.Uint64

// NewExecutor returns a Runner for the System's real code. Once ctx is done, it
// waits only briefly for code that hangs.
func NewExecutor(ctx context.Context, sys *System) *Executor {
	return &Executor{ctx: ctx, system: sys, handles: make([]*Handle, sys.Processes), label: "commitcheck-" + strconv.FormatUint(executors.Add(1), 10) + "."}
}

// thread is a coroutine that runs one process after another, which spares each
// the cost of growing a stack.
type thread struct {
	resume  func() (struct{}, bool)
	stop    func()
	yield   func(struct{}) bool
	handle  *Handle
	open    map[uint32]string
	exiting bool
}

func (l *Executor) newThread() *thread {
	t := &thread{open: map[uint32]string{}}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		// Goroutines inherit labels, which is how Close finds those left running.
		pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("run", l.label)))
		t.yield, t.exiting = yield, true
		defer func() {
			// A Goexit would pass on to the scheduler; park it here instead.
			if t.exiting {
				t.handle = nil
				yield(struct{}{})
			}
		}()
		for t.handle.run(); yield(struct{}{}); {
			t.handle.run()
		}
		t.exiting = false
	})
	return t
}

// finish ends the coroutine on a goroutine that a parked Goexit may take along.
func (t *thread) finish() {
	var wg sync.WaitGroup
	wg.Add(1)
	go func() {
		defer wg.Done()
		t.stop()
	}()
	wg.Wait()
}

func (l *Executor) spawn(int) *Node { return notStarted }

func (l *Executor) first(p int) *Node {
	var t *thread
	if n := len(l.idle); n > 0 {
		t, l.idle = l.idle[n-1], l.idle[:n-1]
	} else {
		t = l.newThread()
	}
	t.handle = &Handle{executor: l, process: p, thread: t}
	l.handles[p] = t.handle
	return l.proceed(t.handle)
}

func (l *Executor) next(p int, _ *Node, answer *store.Result) *Node {
	handle := l.handles[p]
	handle.answer = *answer
	handle.answer.Changed = false
	if handle.steps++; handle.steps > l.system.MaxSteps {
		panic(HarnessError(fmt.Sprintf("%s took more than %d steps, the last being %v: a loop that polls or retries has no end to search to",
			l.system.Name(p), l.system.MaxSteps, &handle.node.Call)))
	}
	return l.proceed(handle)
}

func (l *Executor) stop(p int) {
	if handle := l.handles[p]; handle != nil {
		handle.stopped.Store(true)
		l.resume(handle)
	}
}

// proceed runs the process up to its next call.
func (l *Executor) proceed(handle *Handle) *Node {
	l.resume(handle)
	if t := l.harnessErr.Load(); t != nil {
		panic(*t)
	}
	return &handle.node
}

func (l *Executor) resume(handle *Handle) {
	t := handle.thread
	l.running.Store(handle)
	beat := l.beat.Add(1)
	t.resume()
	if !l.beat.CompareAndSwap(beat, beat+1) {
		t.finish()
		runtime.Goexit() // Guard has given up on this goroutine
	}
	if !handle.ended {
		return
	}
	l.handles[handle.process] = nil
	if t.handle == nil {
		t.finish()
	} else {
		l.idle = append(l.idle, t)
	}
}

// Reset stops all processes, so that a new State can use l.
func (l *Executor) Reset() {
	for p := range l.handles {
		l.stop(p)
	}
}

// Close stops all processes. It returns any HarnessError that they have made,
// leaving a goroutine running included.
func (l *Executor) Close() error {
	err := l.Guard(l.Reset)
	for _, t := range l.idle {
		t.stop()
	}
	l.idle = nil
	// A goroutine that has said it is done may still need a moment to exit.
	for wait := time.Millisecond; err == nil && l.harnessErr.Load() == nil && l.leftGoroutines(); wait *= 2 {
		if wait > 200*time.Millisecond {
			return HarnessError("the code under test left a goroutine running, which could use the store at any time")
		}
		time.Sleep(wait)
	}
	if t := l.harnessErr.Load(); t != nil {
		return *t
	}
	return err
}

func (l *Executor) leftGoroutines() bool {
	var profile bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1)
	return bytes.Contains(profile.Bytes(), []byte(l.label))
}
