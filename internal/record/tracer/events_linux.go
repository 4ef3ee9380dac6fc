package tracer

import (
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// eventLoop answers the stops of every traced thread; see ptrace(2).
type eventLoop struct {
	*Program
	status unix.WaitStatus // the leader's

	running map[Thread]Watch // the calls whose results are wanted
	turn    Thread           // the thread whose ordered call is running, or 0
	waiting []*Call          // ordered calls, oldest first
	err     error
}

// syscallStop is the signal of a stop at the end of a call, under PTRACE_O_TRACESYSGOOD.
const syscallStop = unix.SIGTRAP | 0x80

func seize(t Thread) error {
	const options = unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_EXITKILL |
		unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACEEXEC
	if err := ptrace(unix.PTRACE_SEIZE, t, options); err != nil {
		return fmt.Errorf("recording needs ptrace (%w): sysctl kernel.yama.ptrace_scope must be 0 or 1, "+
			"a container must allow the call, and commitcheck cannot itself run under strace -f or a debugger", err)
	}
	return nil
}

func ptrace(request int, t Thread, data uintptr) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(t), 0, data, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// syscallInfo is the kernel's struct ptrace_syscall_info.
type syscallInfo struct {
	_    [4]byte
	arch uint32
	_    [2]uint64
	// value is the call's number before it runs, and its result after.
	value int64
	args  [6]uint64
}

func (l *eventLoop) syscallInfo(t Thread) (info syscallInfo, ok bool) {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(t), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	if errno != 0 {
		l.check(fmt.Errorf("recording needs Linux 5.8 or later: %w", errno))
	}
	return info, errno == 0
}

// check ends the program if a thread cannot be controlled. One that has just
// been killed is no failure: its death is the next that we hear of it.
func (l *eventLoop) check(err error) {
	if err == nil || errors.Is(err, unix.ESRCH) {
		return
	}
	if l.err == nil {
		l.err = err
	}
	l.signalAll(unix.SIGKILL)
}

// run returns when no traced thread is left.
func (l *eventLoop) run() error {
	for {
		id, status, err := nextEvent()
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case errors.Is(err, unix.ECHILD):
			return l.err
		case err != nil:
			return err
		case status.Stopped():
			l.stopped(Thread(id), status)
		default:
			l.ended(Thread(id), status)
		}
		l.passTurn()
	}
}

// nextEvent polls briefly before it sleeps: calls come in bursts, and waking an
// idle processor takes longer than answering one.
func nextEvent() (id int, status unix.WaitStatus, err error) {
	// These flags match this thread's tracees, and no other child of this process.
	const tracees = unix.WCLONE | unix.WNOTHREAD
	const pollFor = 100 * time.Microsecond
	for start := time.Now(); time.Since(start) < pollFor; {
		id, err = unix.Wait4(-1, &status, tracees|unix.WNOHANG, nil)
		if id != 0 {
			return id, status, err
		}
	}
	id, err = unix.Wait4(-1, &status, tracees, nil)
	return id, status, err
}

func (l *eventLoop) stopped(t Thread, status unix.WaitStatus) {
	l.setLive(t, true)
	signal := status.StopSignal()
	event := int(status >> 16)
	switch {
	case event == unix.PTRACE_EVENT_SECCOMP:
		info, ok := l.syscallInfo(t)
		if ok {
			foreign := info.arch != nativeArch || info.value&x32Bit != 0
			l.enter(&Call{Thread: t, Number: uint32(info.value), Args: info.args, Foreign: foreign})
		}
	case signal == syscallStop:
		l.leave(t)
	case event == unix.PTRACE_EVENT_EXEC:
		l.executed(t)
	case event == unix.PTRACE_EVENT_STOP:
		l.jobControl(t, signal != unix.SIGTRAP)
	case event != 0:
		l.resume(t, 0)
	default:
		l.noteDelivery(signal)
		l.resume(t, signal)
	}
}

// jobControl keeps a thread stopped until SIGCONT, or lets a new or continued one run.
func (l *eventLoop) jobControl(t Thread, stopped bool) {
	if t == l.leader {
		l.noteLeaderStopped(stopped)
	}
	if stopped {
		l.check(ptrace(unix.PTRACE_LISTEN, t, 0))
	} else {
		l.resume(t, 0)
	}
}

func (l *eventLoop) resume(t Thread, signal unix.Signal) {
	l.check(ptrace(unix.PTRACE_CONT, t, uintptr(signal)))
}

func (l *eventLoop) enter(c *Call) {
	watch := l.Enter(c)
	switch {
	case watch.Ordered && l.turn != 0:
		l.waiting = append(l.waiting, c)
	case watch.Done == nil:
		l.resume(c.Thread, 0)
	default:
		l.running[c.Thread] = watch
		if watch.Ordered {
			l.turn = c.Thread
		}
		l.check(ptrace(unix.PTRACE_SYSCALL, c.Thread, 0))
	}
}

func (l *eventLoop) leave(t Thread) {
	info, ok := l.syscallInfo(t)
	if !ok {
		return
	}
	watch := l.release(t)
	if watch.Done != nil && info.value >= 0 {
		watch.Done(info.value)
	}
	l.resume(t, 0)
}

// release takes the thread's call off the running ones.
func (l *eventLoop) release(t Thread) Watch {
	watch := l.running[t]
	delete(l.running, t)
	if l.turn == t {
		l.turn = 0
	}
	return watch
}

func (l *eventLoop) passTurn() {
	for l.turn == 0 && len(l.waiting) > 0 {
		next := l.waiting[0]
		l.waiting = l.waiting[1:]
		l.enter(next)
	}
}

// executed handles an exec by any thread of a process. That thread takes over
// the id of the first one, which vanishes without a report of its death.
func (l *eventLoop) executed(t Thread) {
	l.abandonCall(t)
	formerID, err := unix.PtraceGetEventMsg(int(t))
	if err == nil && Thread(formerID) != t {
		l.setLive(Thread(formerID), false)
	}
	l.resume(t, 0)
}

func (l *eventLoop) ended(t Thread, status unix.WaitStatus) {
	l.setLive(t, false)
	l.abandonCall(t)
	if t == l.leader && !l.hasLeaderEnded() {
		l.status = status
		close(l.leaderEnded)
	}
}

func (l *eventLoop) abandonCall(t Thread) {
	l.waiting = slices.DeleteFunc(l.waiting, func(c *Call) bool { return c.Thread == t })
	watch := l.release(t)
	if watch.Done != nil {
		watch.Done(Killed)
	}
}
