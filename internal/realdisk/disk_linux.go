package realdisk

import (
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"
)

func exchange(a, b string) error { return renameat2(a, b, unix.RENAME_EXCHANGE) }

func renameNoReplace(src, dst string) error {
	err := renameat2(src, dst, unix.RENAME_NOREPLACE)
	if errors.Is(err, errors.ErrUnsupported) {
		return renamePortably(src, dst)
	}
	return err
}

func renameat2(from, to string, flags uint) error {
	err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, flags)
	if errors.Is(err, unix.EINVAL) { // how a file system declines a flag
		return fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
	}
	return err
}

// isMountPoint asks statx(2), which knows of bind mounts too since Linux 5.8.
func isMountPoint(p string, e fs.DirEntry) (bool, error) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, p, unix.AT_SYMLINK_NOFOLLOW|unix.AT_NO_AUTOMOUNT, 0, &stat)
	if err != nil || stat.Attributes_mask&unix.STATX_ATTR_MOUNT_ROOT == 0 {
		return changesDevice(p, e)
	}
	return stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0, nil
}
