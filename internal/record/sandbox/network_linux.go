package sandbox

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// startLoopback brings up the only interface of a new network namespace.
func startLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}

// nameLoopback points the machine's name at the loopback in the copy. Programs
// such as Spark listen on that name, whose real address is not there.
func (b *builder) nameLoopback() error {
	hosts, err := filepath.EvalSymlinks("/etc/hosts")
	if err != nil {
		return nil // nothing reads what is not there
	}
	known, err := os.ReadFile(hosts)
	if err != nil {
		return nil
	}
	name, err := os.Hostname()
	if err != nil {
		return err
	}
	edited := b.newLayer()
	if err := os.WriteFile(edited, append([]byte("127.0.0.1 localhost\n127.0.1.1 "+name+"\n"), known...), 0o644); err != nil {
		return err
	}
	return bind(edited, b.inCopy(hosts))
}
