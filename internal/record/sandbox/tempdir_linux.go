package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/realpath"
)

const tempPrefix = "commitcheck-copies-"

// TempDir makes a directory for sandboxes, and returns it with a function that
// removes it. It first removes those that a killed run left. Nothing is ever
// mounted in one of them in our own namespace, so removal cannot reach real files.
func TempDir() (dir string, remove func(), err error) {
	entries, _ := os.ReadDir(os.TempDir())
	for _, e := range entries {
		if e.IsDir() && strings.HasPrefix(e.Name(), tempPrefix) {
			removeAbandoned(filepath.Join(os.TempDir(), e.Name()))
		}
	}
	dir, err = os.MkdirTemp("", tempPrefix)
	if err != nil {
		return "", nil, err
	}
	dir, err = realpath.Of(dir)
	if err != nil {
		return "", nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", nil, err
	}
	remove = func() {
		removeAll(dir)
		lock.Close()
	}
	err = unix.Flock(int(lock.Fd()), unix.LOCK_EX)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, lockedMark), nil, 0o600)
	}
	if err != nil {
		remove()
	}
	return dir, remove, err
}

// lockedMark appears once the directory's owner has locked it.
const lockedMark = "locked-by-commitcheck"

func removeAbandoned(dir string) {
	var mark unix.Stat_t
	if unix.Lstat(filepath.Join(dir, lockedMark), &mark) != nil || int(mark.Uid) != os.Geteuid() {
		return
	}
	lock, err := os.Open(dir)
	if err != nil {
		return
	}
	defer lock.Close()
	if unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		removeAll(dir)
	}
}

// removeAll also removes what overlayfs or a command has made unreadable.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
