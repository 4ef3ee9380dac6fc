package sim

import (
	"fmt"
	"time"
)

// StepTimeout is how long the code under test may run without taking a step.
// Only tests change it.
var StepTimeout = 10 * time.Second

const guardTick = 50 * time.Millisecond

// Guard runs f, which drives l, on a goroutine of its own, and returns the
// HarnessError that stopped it. If a process hangs, that goroutine is stuck with
// it: Guard leaves both behind, and f never goes on.
func (l *Executor) Guard(f func()) error {
	type outcome struct {
		err   error
		other any // a panic that is not ours to judge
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
		beat := l.beat.Load()
		if stuck += guardTick; beat != last || beat%2 == 0 {
			last, stuck = beat, 0
		}
		if (stuck >= StepTimeout || stuck > 4*guardTick && l.ctx.Err() != nil) && l.beat.CompareAndSwap(beat, beat+1) {
			handle := l.running.Load()
			l.handles[handle.process] = nil
			handle.stopped.Store(true)
			handle.complain("hung: it took no step for %v", stuck)
			return *l.harnessErr.Load()
		}
	}
}

// Protect runs user code that is no process, such as a reader, and turns a
// panic or a hang in it into HarnessError.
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
