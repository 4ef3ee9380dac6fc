//go:build unix

package wholefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// On Linux /dev/fd leads into /proc. On macOS it is a directory itself.
var descriptorPath = regexp.MustCompile(`^(/dev|/proc/\d+(/task/\d+)?)/fd/\d+$`)

func isDescriptor(path string) bool { return descriptorPath.MatchString(absolute(path)) }

// absolute is filepath.Abs for a path that may start with "..", which must be
// taken from the real working directory and not from $PWD.
func absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	dir, _ := unix.Getwd()
	return filepath.Join(dir, path)
}

// descriptorTarget chooses the descriptor to write through. Opening the path
// again would not do on Linux: it fails for a socket, and gives a file a second
// offset, from which the output would overwrite what else is printed there. For
// the same reason, standard output comes first if it is the same file.
func descriptorTarget(path string, info fs.FileInfo) (Target, error) {
	t := Target{Path: absolute(path), Info: info, Stream: true}
	if info == nil {
		return t, errors.New("that descriptor is not open")
	}
	number, _ := strconv.Atoi(filepath.Base(path))
	for _, fd := range []int{unix.Stdout, unix.Stderr, number} {
		if writesTo(fd, info) {
			t.descriptor = &fd
			return t, nil
		}
	}
	self, _ := filepath.EvalSymlinks("/proc/self")
	if strings.HasPrefix(t.Path, self+"/") {
		return t, errors.New("that descriptor is not open for writing")
	}
	return t, nil // another process's, such as a container's /proc/1/fd/1
}

// writesTo reports whether fd was inherited, and is open for writing to the file.
// The runtime's own descriptors are told apart by their close-on-exec flag.
func writesTo(fd int, file fs.FileInfo) bool {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	if err != nil || flags&unix.FD_CLOEXEC != 0 {
		return false
	}
	status, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	if err != nil || status&unix.O_ACCMODE == unix.O_RDONLY {
		return false
	}
	info, err := os.Stat("/dev/fd/" + strconv.Itoa(fd))
	return err == nil && os.SameFile(info, file)
}

func (t Target) openStream() (*os.File, error) {
	if t.descriptor == nil {
		return os.OpenFile(t.Path, os.O_WRONLY|os.O_APPEND, 0)
	}
	fd, err := unix.FcntlInt(uintptr(*t.descriptor), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), t.Path), nil
}

func canCreateIn(dir string) error { return unix.Access(dir, unix.W_OK|unix.X_OK) }

// copyOwner does what it may: only root can give a file away, and others can
// choose only among their own groups.
func copyOwner(file *os.File, from fs.FileInfo) {
	owner := from.Sys().(*syscall.Stat_t)
	_ = file.Chown(-1, int(owner.Gid))
	_ = file.Chown(int(owner.Uid), -1)
}

// lockWait is far longer than an update takes. A lock that outlasts it has
// another purpose, as under "flock . make", and waiting on could deadlock.
const lockWait = 5 * time.Second

// lockDirectory locks the directory, since the file itself is about to be replaced.
func lockDirectory(path string) (unlock func()) {
	dir, err := os.Open(path)
	if err != nil {
		return func() {}
	}
	deadline := time.Now().Add(lockWait)
	for errors.Is(unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) && time.Now().Before(deadline) {
		time.Sleep(5 * time.Millisecond)
	}
	return func() { dir.Close() }
}
