package realdisk

import (
	"errors"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

var errLowerLayer = errors.New("overlayfs cannot move a directory of a lower layer, such as a container's image; write to one beneath it")

// checkMovable refuses a directory that overlayfs will not rename. That depends
// on its layers and on redirect_dir, so it asks for a rename that cannot succeed:
// onto a directory that is not empty. Overlayfs answers EXDEV before it looks there.
func checkMovable(dir string) error {
	if !mayHaveLowerLayer(dir) {
		return nil
	}
	// Not in a write's scratch, which another run may empty.
	occupied := path.Dir(dir) + "/.probe" + Disk{}.Nonce()
	for _, p := range []string{occupied, occupied + "/occupant"} {
		if err := os.Mkdir(p, 0o700); err != nil {
			return err
		}
		defer os.Remove(p)
	}
	if errors.Is(unix.Rename(dir, occupied), unix.EXDEV) {
		return errLowerLayer
	}
	return nil
}

func mayHaveLowerLayer(dir string) bool {
	var system unix.Statfs_t
	if unix.Statfs(dir, &system) != nil || system.Type != unix.OVERLAYFS_SUPER_MAGIC {
		return false
	}
	// A chown that changes nothing merges a lower directory with an upper one, and
	// a merged directory has a link count of 1.
	var stat unix.Stat_t
	return unix.Lchown(dir, -1, -1) == nil && unix.Lstat(dir, &stat) == nil && stat.Nlink == 1
}
