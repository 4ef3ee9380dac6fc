package sim

import (
	"fmt"
	"time"
)

// HarnessError is why the code under test gets no verdict: it panicked, hung or
// was not deterministic. A Runner panics with it, and Catch makes it an error.
type HarnessError string

func (e HarnessError) Error() string { return string(e) }

// Catch runs f and returns the HarnessError that stopped it, if any.
func Catch(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case HarnessError:
			err = r
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// StepTimeout is how long the code under test may run without taking a step.
// Only tests change it.
var StepTimeout = 10 * time.Second

const guardTick = 50 * time.Millisecond

// Guard runs f, which drives e, on a goroutine of its own, and returns the
// HarnessError that stopped it. If a process hangs, that goroutine is stuck with
// it: Guard leaves both behind, and f never goes on.
func (e *Executor) Guard(f func()) error {
	type outcome struct {
		err   error
		other any // a panic that is no HarnessError
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			o.other = recover()
			done <- o
		}()
		o.err = Catch(f)
	}()
	tick := time.NewTicker(guardTick)
	defer tick.Stop()
	var last uint64
	for stuck := time.Duration(0); ; {
		select {
		case o := <-done:
			if o.other != nil {
				panic(o.other)
			}
			return o.err
		case <-tick.C:
		}
		heartbeat := e.heartbeat.Load()
		stuck += guardTick
		if heartbeat != last || heartbeat%2 == 0 {
			last = heartbeat
			stuck = 0
		}
		timedOut := stuck >= StepTimeout || stuck > 4*guardTick && e.ctx.Err() != nil
		if !timedOut {
			continue
		}
		// The swap fails if the process has just come back after all.
		if e.heartbeat.CompareAndSwap(heartbeat, heartbeat+1) {
			handle := e.running.Load()
			e.handles[handle.process] = nil
			handle.stopped.Store(true)
			handle.report("hung: it took no step for %v", stuck)
			return *e.harnessErr.Load()
		}
	}
}

// Protect runs user code that is no process, such as an invariant, and turns a
// panic or a hang in it into a HarnessError.
func Protect(who string, f func()) {
	done := make(chan HarnessError, 1)
	go func() {
		harnessErr := HarnessError(who + " exited its goroutine")
		defer func() {
			if r := recover(); r != nil {
				harnessErr = HarnessError(fmt.Sprintf("%s panicked at %s: %v", who, caller(), r))
			}
			done <- harnessErr
		}()
		f()
		harnessErr = ""
	}()
	timer := time.NewTimer(StepTimeout)
	defer timer.Stop()
	select {
	case harnessErr := <-done:
		if harnessErr != "" {
			panic(harnessErr)
		}
	case <-timer.C:
		panic(HarnessError(fmt.Sprintf("%s hung: it did not return within %v", who, StepTimeout)))
	}
}
