package tracer

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const launcherName = "commitcheck-launcher"

// cannotExecute is the status that a shell gives for the same failure.
const cannotExecute = 126

// Go cannot run code between fork and exec, so the filter is installed by this
// executable, started again under another name. Initialisers run on the main
// thread, which is the one that is traced.
func init() {
	if len(os.Args) < 4 || os.Args[0] != launcherName {
		return
	}
	traps := os.Args[1]
	executable := os.Args[2]
	args := os.Args[3:]
	err := launch(traps, executable, args)
	fmt.Fprintf(os.Stderr, "commitcheck: cannot run %q: %v\n", executable, err)
	os.Exit(cannotExecute)
}

// launcher returns the command that turns into the program once it is traced.
// It takes no extra descriptor, so the program inherits ours under their own numbers.
func (p *Program) launcher() (*exec.Cmd, error) {
	executable, err := exec.LookPath(p.Args[0])
	if err != nil {
		return nil, err
	}
	traps, err := json.Marshal(p.Traps)
	if err != nil {
		return nil, err
	}
	return &exec.Cmd{
		Path: "/proc/self/exe", Args: append([]string{launcherName, string(traps), executable}, p.Args...),
		Stdin: p.Stdin, Stdout: p.Stdout, Stderr: p.Stderr,
		SysProcAttr: &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL},
	}, nil
}

// launch returns only to fail.
func launch(encodedTraps, executable string, args []string) error {
	var traps []Trap
	if err := json.Unmarshal([]byte(encodedTraps), &traps); err != nil {
		return err
	}
	// The first argument of this call is never a valid descriptor, so that only we make it.
	const noDescriptor = -2
	probe := Trap{Number: unix.SYS_FCHDIR, Equals: 1<<32 + noDescriptor}
	if err := install(compile(append(traps, probe))); err != nil {
		return fmt.Errorf("cannot install a seccomp filter: %w", err)
	}
	// A trapped call fails with ENOSYS until there is a tracer.
	for errors.Is(unix.Fchdir(noDescriptor), unix.ENOSYS) {
		time.Sleep(time.Millisecond)
	}
	return unix.Exec(executable, args, os.Environ())
}

// install filters the calling thread. Without CAP_SYS_ADMIN the kernel first
// wants the thread to give up gaining privileges.
func install(filter []unix.SockFilter) error {
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	seccomp := func() syscall.Errno {
		// Some kernels would otherwise slow the program with a mitigation meant for sandboxes.
		_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program)))
		return errno
	}
	errno := seccomp()
	if errno == unix.EACCES {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return err
		}
		errno = seccomp()
	}
	if errno != 0 {
		return errno
	}
	return nil
}
