package tracer

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// Trap selects the calls with one number.
type Trap struct {
	Number uint32
	// If AnyBit or Equals is set, it tests the low 32 bits of argument Arg.
	Arg    uint32
	AnyBit uint32
	Equals uint32
}

// nativeArch names our ABI. The package assumes one that is little-endian and has 64 bits.
var nativeArch = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]

// x32Bit is set in the call numbers of amd64's 32-bit ABI.
const x32Bit = 0x40000000

// Offsets in the kernel's struct seccomp_data.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

// compile returns a classic BPF program that stops the trapped calls, and all
// calls of a foreign ABI.
func compile(traps []Trap) []unix.SockFilter {
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	jump := func(test uint16, value uint32, skipIfTrue, skipIfFalse uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_K | test, K: value, Jt: skipIfTrue, Jf: skipIfFalse}
	}
	stop := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_TRACE}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}

	program := []unix.SockFilter{
		load(archOffset), jump(unix.BPF_JEQ, nativeArch, 1, 0), stop,
		load(numberOffset), jump(unix.BPF_JSET, x32Bit, 0, 1), stop,
	}
	for _, trap := range traps {
		body := []unix.SockFilter{stop}
		loadArg := load(argsOffset + 8*trap.Arg)
		switch {
		case trap.AnyBit != 0:
			body = []unix.SockFilter{loadArg, jump(unix.BPF_JSET, trap.AnyBit, 0, 1), stop, load(numberOffset)}
		case trap.Equals != 0:
			body = []unix.SockFilter{loadArg, jump(unix.BPF_JEQ, trap.Equals, 0, 1), stop, load(numberOffset)}
		}
		program = append(program, jump(unix.BPF_JEQ, trap.Number, 0, uint8(len(body))))
		program = append(program, body...)
	}
	return append(program, allow)
}
