package capture

import (
	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

var aliases = []alias{
	{tracer.Trap{Number: unix.SYS_OPEN, Arg: 1, AnyBit: createsOrEmpties}, unix.SYS_OPENAT, onePath},
	{tracer.Trap{Number: unix.SYS_CREAT}, unix.SYS_OPENAT, func(a [6]uint64) [6]uint64 {
		return [6]uint64{workingDirectory, a[0], createsOrEmpties}
	}},
	{tracer.Trap{Number: unix.SYS_MKDIR}, unix.SYS_MKDIRAT, onePath},
	{tracer.Trap{Number: unix.SYS_MKNOD}, unix.SYS_MKNODAT, onePath},
	{tracer.Trap{Number: unix.SYS_UNLINK}, unix.SYS_UNLINKAT, onePath},
	{tracer.Trap{Number: unix.SYS_RMDIR}, unix.SYS_UNLINKAT, onePath},
	{tracer.Trap{Number: unix.SYS_SYMLINK}, unix.SYS_SYMLINKAT, func(a [6]uint64) [6]uint64 {
		return [6]uint64{a[0], workingDirectory, a[1]}
	}},
	{tracer.Trap{Number: unix.SYS_LINK}, unix.SYS_LINKAT, twoPaths},
	{tracer.Trap{Number: unix.SYS_RENAME}, unix.SYS_RENAMEAT2, twoPaths},
	{tracer.Trap{Number: unix.SYS_RENAMEAT}, unix.SYS_RENAMEAT2, withoutFlags},
}

func onePath(a [6]uint64) [6]uint64 { return [6]uint64{workingDirectory, a[0], a[1]} }

func twoPaths(a [6]uint64) [6]uint64 {
	return [6]uint64{workingDirectory, a[0], workingDirectory, a[1]}
}

func withoutFlags(a [6]uint64) [6]uint64 { return [6]uint64{a[0], a[1], a[2], a[3]} }
