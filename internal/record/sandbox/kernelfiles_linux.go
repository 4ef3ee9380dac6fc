package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// kernelDirectories hold no files to copy: a write there acts on the machine.
var kernelDirectories = []string{"/proc", "/sys", "/dev"}

// sharedMemory is the exception beneath them.
const sharedMemory = "/dev/shm"

// devices are those that store nothing. Without a terminal of its own, a command cannot open tty.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

var deviceLinks = map[string]string{
	"/dev/fd": "/proc/self/fd", "/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2", "/dev/ptmx": "pts/ptmx",
}

func (b *builder) mountKernelFiles() error {
	if err := b.mountProc(); err != nil {
		return err
	}
	if err := bindReadOnly("/sys", b.inCopy("/sys")); err != nil {
		return err
	}
	return b.mountDevices()
}

// mountProc shows the sandbox's own processes, and keeps the kernel's settings read-only.
func (b *builder) mountProc() error {
	proc := b.inCopy("/proc")
	if err := unix.Mount("proc", proc, "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("cannot mount /proc (%w)", err)
	}
	entries, err := os.ReadDir(proc)
	if err != nil {
		return err
	}
	for _, e := range entries {
		_, notProcess := strconv.Atoi(e.Name())
		info, err := e.Info()
		if notProcess == nil || err != nil || e.Type() == fs.ModeSymlink {
			continue
		}
		if e.IsDir() || info.Mode()&0o222 != 0 {
			if err := bindReadOnly(proc+"/"+e.Name(), proc+"/"+e.Name()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) mountDevices() error {
	if err := b.mountEmpty("/dev"); err != nil {
		return err
	}
	for _, device := range devices {
		if _, err := os.Stat(device); err != nil {
			continue
		}
		if err := os.WriteFile(b.inCopy(device), nil, 0o600); err != nil {
			return err
		}
		// A device on a read-only mount can still be written, but its mode cannot be changed.
		if err := bindReadOnly(device, b.inCopy(device)); err != nil {
			return err
		}
	}
	for link, target := range deviceLinks {
		if err := os.Symlink(target, b.inCopy(link)); err != nil {
			return err
		}
	}
	for _, dir := range []string{"/dev/pts", sharedMemory} {
		if err := os.Mkdir(b.inCopy(dir), 0o755); err != nil {
			return err
		}
	}
	if err := unix.Mount("devpts", b.inCopy("/dev/pts"), "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666"); err != nil {
		return fmt.Errorf("cannot mount /dev/pts (%w)", err)
	}
	if info, err := os.Lstat(sharedMemory); err != nil || !info.IsDir() {
		return nil
	}
	return b.copyDirectory(sharedMemory)
}
