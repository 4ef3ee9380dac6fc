//go:build amd64 || arm64

package capture

import (
	"errors"
	"io/fs"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

// watcher decodes the job's system calls for the recorder.
//
// The calls that bear on the recording are ordered, so that the order recorded
// is the order on the disk, and what is seen before a call still holds when it runs.
type watcher struct {
	*recorder
	notice       func(string)
	ptraceNotice sync.Once
	servedByJob  map[uint64]bool // the devices of FUSE file systems that the job has mounted
}

// handler looks at a call before it runs. It fails if the arguments cannot be read.
type handler func(*watcher, *tracer.Call) (tracer.Watch, error)

const createsOrEmpties = unix.O_CREAT | unix.O_TRUNC

// watchedCalls are all that can change a name, a file's bytes or their durability.
var watchedCalls = []struct {
	tracer.Trap
	handler
}{
	{tracer.Trap{Number: unix.SYS_OPENAT, Arg: 2, AnyBit: createsOrEmpties}, (*watcher).openat},
	{tracer.Trap{Number: unix.SYS_OPENAT2}, (*watcher).openat2},
	{tracer.Trap{Number: unix.SYS_MKDIRAT}, (*watcher).mkdirat},
	{tracer.Trap{Number: unix.SYS_MKNODAT}, (*watcher).mkdirat},
	{tracer.Trap{Number: unix.SYS_SYMLINKAT}, (*watcher).symlinkat},
	{tracer.Trap{Number: unix.SYS_LINKAT}, (*watcher).linkat},
	{tracer.Trap{Number: unix.SYS_UNLINKAT}, (*watcher).unlinkat},
	{tracer.Trap{Number: unix.SYS_RENAMEAT2}, (*watcher).renameat2},

	{tracer.Trap{Number: unix.SYS_WRITE}, (*watcher).write},
	{tracer.Trap{Number: unix.SYS_PWRITE64}, (*watcher).write},
	{tracer.Trap{Number: unix.SYS_WRITEV}, (*watcher).write},
	{tracer.Trap{Number: unix.SYS_PWRITEV}, (*watcher).write},
	{tracer.Trap{Number: unix.SYS_PWRITEV2}, (*watcher).write},
	{tracer.Trap{Number: unix.SYS_SENDFILE}, (*watcher).sendfile},
	{tracer.Trap{Number: unix.SYS_COPY_FILE_RANGE}, (*watcher).copyFileRange},
	{tracer.Trap{Number: unix.SYS_SPLICE}, (*watcher).splice},
	{tracer.Trap{Number: unix.SYS_TRUNCATE}, (*watcher).truncate},
	{tracer.Trap{Number: unix.SYS_FTRUNCATE}, (*watcher).ftruncate},
	{tracer.Trap{Number: unix.SYS_FALLOCATE}, (*watcher).fallocate},
	{tracer.Trap{Number: unix.SYS_IOCTL, Arg: 1, Equals: unix.FICLONE}, (*watcher).reflink},
	{tracer.Trap{Number: unix.SYS_IOCTL, Arg: 1, Equals: unix.FICLONERANGE}, (*watcher).reflink},
	{tracer.Trap{Number: unix.SYS_MMAP, Arg: 3, AnyBit: unix.MAP_SHARED}, (*watcher).mmap},

	{tracer.Trap{Number: unix.SYS_FSYNC}, (*watcher).fsync},
	{tracer.Trap{Number: unix.SYS_FDATASYNC}, (*watcher).fsync},
	{tracer.Trap{Number: unix.SYS_SYNCFS}, (*watcher).syncfs},
	{tracer.Trap{Number: unix.SYS_SYNC}, (*watcher).sync},
	{tracer.Trap{Number: unix.SYS_MSYNC, Arg: 2, AnyBit: unix.MS_SYNC}, (*watcher).msync},

	{tracer.Trap{Number: unix.SYS_IO_URING_SETUP}, (*watcher).ioUringSetup},
	{tracer.Trap{Number: unix.SYS_IO_URING_ENTER}, (*watcher).ioUringEnter},
	{tracer.Trap{Number: unix.SYS_IO_SUBMIT}, (*watcher).ioSubmit},
	{tracer.Trap{Number: unix.SYS_MOUNT}, (*watcher).mount},
	{tracer.Trap{Number: unix.SYS_PTRACE}, (*watcher).ptrace},
}

// alias is an older call that only some processors have, and the watched call
// that does the same.
type alias struct {
	tracer.Trap
	same uint32
	args func(old [6]uint64) [6]uint64
}

// workingDirectory is AT_FDCWD as an argument.
const workingDirectory = 1<<64 + unix.AT_FDCWD

func traps() (all []tracer.Trap) {
	for _, call := range watchedCalls {
		all = append(all, call.Trap)
	}
	for _, call := range aliases {
		all = append(all, call.Trap)
	}
	return all
}

func (w *watcher) enter(c *tracer.Call) tracer.Watch {
	if c.Foreign {
		w.rec.Miss("ran a 32-bit program")
		return tracer.Watch{}
	}
	for _, call := range aliases {
		if call.Number == c.Number {
			c = &tracer.Call{Thread: c.Thread, Number: call.same, Args: call.args(c.Args)}
			break
		}
	}
	for _, call := range watchedCalls {
		if call.Number != c.Number {
			continue
		}
		watch, err := call.handler(w, c)
		if err == nil {
			return watch
		}
		// After any other error the call cannot change the directory: its arguments are bad, say, or its thread is dying.
		if errors.Is(err, fs.ErrPermission) {
			w.rec.Miss("ran a process that may not be inspected")
		}
		break
	}
	return tracer.Watch{}
}

// descriptor returns an argument that is a C int.
func descriptor(arg uint64) int { return int(int32(arg)) }

func (w *watcher) ptrace(*tracer.Call) (tracer.Watch, error) {
	w.ptraceNotice.Do(func() {
		w.notice("the job calls ptrace, as debuggers and LeakSanitizer do, and cannot trace its own processes while they are recorded")
	})
	return tracer.Watch{}, nil
}
