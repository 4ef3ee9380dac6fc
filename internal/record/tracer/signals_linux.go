package tracer

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

var (
	interrupts    = []unix.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGHUP, unix.SIGTERM}
	terminalStops = []unix.Signal{unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU}
)

// settle is how long we allow for a signal to reach all of a process group.
const settle = 200 * time.Millisecond

// takeOverSignals keeps this process running, since the program can handle no
// signal without its tracer. It returns the interrupts that this process gets.
func takeOverSignals() (signals <-chan os.Signal, restore func()) {
	caught := make(chan os.Signal, len(interrupts))
	for _, s := range interrupts {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	// Package signal could not give these their default action back.
	saved := make([]action, len(terminalStops))
	for i, s := range terminalStops {
		saved[i] = setAction(s, &action{handler: ignore})
	}
	// Each stop of a thread would otherwise also send us a signal.
	child := setAction(unix.SIGCHLD, nil)
	quiet := child
	quiet.flags |= noChildStops
	setAction(unix.SIGCHLD, &quiet)
	return caught, func() {
		signal.Stop(caught)
		setAction(unix.SIGCHLD, &child)
		for i, s := range terminalStops {
			setAction(s, &saved[i])
		}
	}
}

// action is the kernel's struct sigaction.
type action struct{ handler, flags, restorer, mask uint64 }

const (
	ignore       = 1 // SIG_IGN
	noChildStops = 1 // SA_NOCLDSTOP
)

// setAction only looks if a is nil.
func setAction(s unix.Signal, a *action) (former action) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(s), uintptr(unsafe.Pointer(a)), uintptr(unsafe.Pointer(&former)), unsafe.Sizeof(former.mask), 0, 0)
	return former
}

// relay passes on the interrupts that only this process got. It ends the
// processes that outlive the command at the next interrupt, and all of them if
// ctx ends for another reason.
func (p *Program) relay(ctx context.Context, signals <-chan os.Signal) {
	cancelled := ctx.Done()
	var deadline <-chan time.Time
	for {
		select {
		case <-p.allEnded:
			return
		case <-cancelled:
			cancelled = nil
			deadline = time.After(max(p.Grace, settle))
		case <-deadline:
			p.terminate()
		case caught := <-signals:
			cancelled = nil
			deadline = nil
			s := caught.(unix.Signal)
			since := time.Now().Add(-settle)
			if p.hasLeaderEnded() && !p.wasDelivered(s, since) {
				p.terminate()
			}
			time.AfterFunc(settle, func() { p.forward(s, since) })
		}
	}
}

// forward sends every process a signal, unless that went to the whole process group, as Ctrl-C does.
func (p *Program) forward(s unix.Signal, since time.Time) {
	if !p.wasDelivered(s, since) {
		p.signalAll(s)
	}
}

func (p *Program) terminate() {
	p.signalAll(unix.SIGTERM)
	for p.wait(max(p.Grace, settle)) {
		p.signalAll(unix.SIGKILL)
	}
}

// noteDelivery counts only while the command runs. Those that outlive it may ignore the signal for ever.
func (p *Program) noteDelivery(s unix.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.hasLeaderEnded() {
		p.delivered[s] = time.Now()
	}
	if s == unix.SIGINT || s == unix.SIGTERM && p.hasLeaderEnded() {
		p.interrupted = time.Now()
	}
}

// awaitOwnInterrupt gives ctx time to end. Ctrl-C can end the whole program before
// our own copy of the signal is handled, and that run must not pass for a finished one.
func (p *Program) awaitOwnInterrupt(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(p.interrupted.Add(settle))):
	}
}

func (p *Program) wasDelivered(s unix.Signal, since time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.delivered[s].After(since)
}

// noteLeaderStopped stops this process too after Ctrl-Z, so that the shell gets
// the terminal back. The other processes first have time to handle the signal.
func (p *Program) noteLeaderStopped(stopped bool) {
	p.mu.Lock()
	changed := p.leaderStopped != stopped
	p.leaderStopped = stopped
	p.mu.Unlock()
	recently := time.Now().Add(-10 * settle)
	fromTerminal := slices.ContainsFunc(terminalStops, func(s unix.Signal) bool { return p.wasDelivered(s, recently) })
	if !changed || !stopped || !fromTerminal || !hasTerminal() {
		return
	}
	time.AfterFunc(settle, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.leaderStopped && !p.hasLeaderEnded() {
			_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
		}
	})
}

func hasTerminal() bool {
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err == nil {
		unix.Close(terminal)
	}
	return err == nil
}
