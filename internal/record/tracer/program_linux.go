package tracer

import (
	"context"
	"errors"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Program is a command and what to do about its calls.
type Program struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	Traps []Trap
	// Enter is shown each trapped call before the kernel performs it, and again
	// if the call had to wait for its turn. Enter and the functions that it
	// returns run one at a time.
	Enter func(*Call) Watch

	// Lingering, if set, is told once of processes that outlive the command for long.
	Lingering func(pids []int)
	// Grace is how long the processes get to end by themselves when they are to
	// be ended, and again after SIGTERM, before they are killed.
	Grace time.Duration

	leader                Thread // the command's own process
	leaderEnded, allEnded chan struct{}

	mu            sync.Mutex
	threads       map[Thread]bool
	delivered     map[unix.Signal]time.Time // when a process last got each signal
	interrupted   time.Time                 // when one last got a signal that may be on its way to us too
	leaderStopped bool                      // by job control
}

// Call is a system call at which a thread is stopped.
type Call struct {
	Thread
	Number uint32
	Args   [6]uint64
	// Foreign says that Number and Args belong to another ABI, such as i386.
	Foreign bool
}

// Watch says how to go on with a call. The zero value just lets it run.
type Watch struct {
	// Ordered calls take turns: none starts until the Done of the one before has
	// returned. A call that can wait for another of the program's must not be ordered.
	Ordered bool
	// Done, if set, gets the call's result before the thread does, unless the call failed.
	Done func(result int64)
}

// Killed is the result of a call whose thread died in it. All, part or none of
// the call may have happened.
const Killed = -1

const lingerNotice = 5 * time.Second

// Run returns the command's exit status once it, and every process that it
// started, has ended. If this process dies first, the kernel kills them all.
//
// Meanwhile the signals that a user sends to interrupt or suspend are the
// program's to answer, as they would be without us. So one program runs at a time.
func (p *Program) Run(ctx context.Context) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	cmd, err := p.launcher()
	if err != nil {
		return 0, err
	}
	// The tracer is a thread, not a process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	// The event loop reaps the process, so Wait has only the copying of its output to wait for.
	defer cmd.Wait() //nolint:errcheck // it finds no process
	p.leader = Thread(cmd.Process.Pid)
	if err := seize(p.leader); err != nil {
		return 0, errors.Join(err, cmd.Process.Kill())
	}
	p.threads = map[Thread]bool{p.leader: true}
	p.delivered = map[unix.Signal]time.Time{}
	p.leaderEnded = make(chan struct{})
	p.allEnded = make(chan struct{})

	signals, restore := takeOverSignals()
	defer restore()
	var supervisor sync.WaitGroup
	supervisor.Go(p.reportLingering)
	supervisor.Go(func() { p.relay(ctx, signals) })
	loop := eventLoop{Program: p, running: map[Thread]Watch{}}
	err = loop.run()
	close(p.allEnded)
	supervisor.Wait()
	p.awaitOwnInterrupt(ctx)
	if err := errors.Join(ctx.Err(), err); err != nil {
		return 0, err
	}
	return ExitStatus(loop.status), nil
}

// ExitStatus words the end of a process as a shell does.
func ExitStatus(status unix.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// Processes lists the program's live processes, each by its first thread.
func (p *Program) Processes() []Thread {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.threads)), func(t Thread) bool {
		return errors.Is(unix.Tgkill(int(t), int(t), 0), unix.ESRCH)
	})
}

func (p *Program) setLive(t Thread, live bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if live {
		p.threads[t] = true
	} else {
		delete(p.threads, t)
	}
}

func (p *Program) signalAll(signal unix.Signal) {
	for _, process := range p.Processes() {
		_ = unix.Kill(int(process), signal) // it may just have ended
	}
}

// wait reports whether any process is left after d.
func (p *Program) wait(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-p.allEnded:
		return false
	}
}

func (p *Program) hasLeaderEnded() bool {
	select {
	case <-p.leaderEnded:
		return true
	default:
		return false
	}
}

func (p *Program) reportLingering() {
	select {
	case <-p.leaderEnded:
	case <-p.allEnded:
	}
	if !p.wait(lingerNotice) {
		return
	}
	var pids []int
	for _, process := range p.Processes() {
		pids = append(pids, int(process))
	}
	if p.Lingering != nil {
		p.Lingering(pids)
	}
}
