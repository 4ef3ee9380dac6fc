package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Ways to put one real file or directory in the copy.

// copyTree copies what we can read of a real path, with its modes and times.
func copyTree(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return nil
	}
	if !info.IsDir() {
		if err := copyLeaf(from, to, info); !errors.Is(err, fs.ErrPermission) {
			return err
		}
		return nil
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(from)
	for _, e := range entries {
		if err := copyTree(from+"/"+e.Name(), to+"/"+e.Name()); err != nil {
			return err
		}
	}
	return copyAttributes(to, info)
}

// copyLeaf copies a file or symbolic link. A pipe, socket or device leads to
// something real, and is left out.
func copyLeaf(from, to string, info fs.FileInfo) error {
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close(), copyAttributes(to, info))
}

func copyAttributes(to string, info fs.FileInfo) error {
	real := info.Sys().(*syscall.Stat_t)
	mode := real.Mode & 0o7777
	// What we cannot give to its owner stays ours, and the owner's bits then apply to us.
	if os.Geteuid() != 0 && int(real.Uid) != os.Geteuid() {
		mode |= mode<<3&0o700 | mode<<6&0o700
	}
	_ = os.Chown(to, int(real.Uid), int(real.Gid))
	return errors.Join(unix.Chmod(to, mode), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// mirrorDirectory makes an empty directory with the owner and mode of a real one.
func mirrorDirectory(real, to string) error {
	info, err := os.Lstat(real)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return &fs.PathError{Op: "copy", Path: real, Err: unix.ENOTDIR}
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	return copyAttributes(to, info)
}

func bind(from, to string) error {
	if err := unix.Mount(from, to, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return fmt.Errorf("cannot mount %s (%w)", from, err)
	}
	return nil
}

// bindReadOnly attaches the mount only once it is read-only, so a failure exposes nothing.
func bindReadOnly(from, to string) error {
	tree, err := unix.OpenTree(unix.AT_FDCWD, from, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil {
		defer unix.Close(tree)
		err = unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	}
	if err == nil {
		err = unix.MoveMount(tree, "", unix.AT_FDCWD, to, unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err != nil {
		return fmt.Errorf("cannot mount %s read-only (%w)", from, err)
	}
	return nil
}
