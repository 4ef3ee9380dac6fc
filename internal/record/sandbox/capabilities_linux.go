package sandbox

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// setupCapabilities are what building a sandbox takes, and what overlayfs later
// uses on behalf of the process that mounted it.
var setupCapabilities = []uintptr{
	unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP,
	unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_CHOWN,
}

// rootCapabilities are those that root's commands keep. None reaches beyond the
// copy and the sandbox's own processes, as mounting, raw devices and the clock would.
var rootCapabilities = []uintptr{
	unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_KILL,
	unix.CAP_SETGID, unix.CAP_SETUID, unix.CAP_NET_BIND_SERVICE, unix.CAP_SYS_CHROOT,
}

// capabilities is the calling thread's sets, 32 bits at a time.
type capabilities [2]unix.CapUserData

func capabilitiesHeader() *unix.CapUserHeader {
	return &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
}

func hasCapabilities(wanted ...uint) bool {
	var sets capabilities
	if unix.Capget(capabilitiesHeader(), &sets[0]) != nil {
		return false
	}
	return !slices.ContainsFunc(wanted, func(c uint) bool { return sets[c/32].Effective&(1<<(c%32)) == 0 })
}

// withholdCapabilities limits what the calling thread's children get.
func withholdCapabilities() error {
	for c := uintptr(0); ; c++ {
		if slices.Contains(rootCapabilities, c) {
			continue
		}
		err := unix.Prctl(unix.PR_CAPBSET_DROP, c, 0, 0, 0)
		if errors.Is(err, unix.EINVAL) { // past the last that this kernel knows
			break
		}
		if err != nil {
			return err
		}
	}
	var sets capabilities
	if err := unix.Capget(capabilitiesHeader(), &sets[0]); err != nil {
		return err
	}
	// This empties the ambient set too.
	sets[0].Inheritable = 0
	sets[1].Inheritable = 0
	return unix.Capset(capabilitiesHeader(), &sets[0])
}
