package capture

import (
	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

var aliases = []alias{
	{tracer.Trap{Number: unix.SYS_RENAMEAT}, unix.SYS_RENAMEAT2, func(a [6]uint64) [6]uint64 {
		return [6]uint64{a[0], a[1], a[2], a[3]}
	}},
}
