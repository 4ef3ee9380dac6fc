package realdisk

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// access is what decides who may use a directory, and what new entries inherit.
type access struct {
	uid, gid   uint32
	mode       uint32
	attributes map[string][]byte
}

// openDir never follows a link, which another user could put in a shared parent.
func openDir(dir string) (*os.File, error) {
	return os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
}

// CopyAccess gives dir the owner, group, mode, ACLs, SELinux label and user
// attributes of the directory model, durably. It does nothing if there is no
// such directory.
func CopyAccess(dir, model string) error {
	from, err := openDir(model)
	if Absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer from.Close()
	want, err := readAccess(int(from.Fd()))
	if err != nil {
		return &fs.PathError{Op: "read the attributes of", Path: model, Err: err}
	}
	to, err := openDir(dir)
	if err != nil {
		return err
	}
	defer to.Close()
	has, err := readAccess(int(to.Fd()))
	if err != nil {
		return &fs.PathError{Op: "read the attributes of", Path: dir, Err: err}
	}
	if reflect.DeepEqual(has, want) {
		return nil
	}
	if err := changeAccess(int(to.Fd()), has, want); err != nil {
		return fmt.Errorf("cannot keep the owner, group and permissions of %s: %w", model, err)
	}
	return to.Sync()
}

func readAccess(fd int) (access, error) {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return access{}, err
	}
	a := access{uid: stat.Uid, gid: stat.Gid, mode: stat.Mode &^ unix.S_IFMT, attributes: map[string][]byte{}}
	names, err := readSized(func(buffer []byte) (int, error) { return unix.Flistxattr(fd, buffer) })
	if errors.Is(err, errors.ErrUnsupported) {
		return a, nil
	}
	if err != nil {
		return a, err
	}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if !isCopied(name) {
			continue
		}
		a.attributes[name], err = readSized(func(buffer []byte) (int, error) { return unix.Fgetxattr(fd, name, buffer) })
		if err != nil {
			return a, err
		}
	}
	return a, nil
}

// isCopied leaves out the attributes in which a file system keeps its own state.
func isCopied(name string) bool {
	return strings.HasPrefix(name, "user.") || strings.HasPrefix(name, "system.posix_acl_") || name == "security.selinux"
}

// readSized calls an xattr function for the size of its result, then for the result.
func readSized(read func(buffer []byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	size, err = read(buffer)
	if err != nil {
		return nil, err
	}
	return buffer[:size], nil
}

// changeAccess sets only the owner and attributes that differ, since a process
// may have inherited a group or a label that it is not allowed to set.
func changeAccess(fd int, has, want access) error {
	if has.uid != want.uid || has.gid != want.gid {
		if err := unix.Fchown(fd, int(want.uid), int(want.gid)); err != nil {
			return os.NewSyscallError("chown", err)
		}
	}
	if err := replaceAttributes(fd, has.attributes, want.attributes); err != nil {
		return err
	}
	if err := unix.Fchmod(fd, want.mode); err != nil {
		return os.NewSyscallError("chmod", err)
	}
	// For a process outside the group, chmod(2) drops the setgid bit and succeeds.
	got, err := readAccess(fd)
	if err == nil && got.mode != want.mode {
		return fmt.Errorf("mode %04o became %04o: %w", want.mode, got.mode, fs.ErrPermission)
	}
	return err
}

func replaceAttributes(fd int, has, want map[string][]byte) error {
	for name := range has {
		if _, wanted := want[name]; wanted {
			continue
		}
		err := unix.Fremovexattr(fd, name)
		if err != nil && !errors.Is(err, unix.ENODATA) {
			return os.NewSyscallError("removexattr "+name, err)
		}
	}
	for name, value := range want {
		if old, found := has[name]; found && bytes.Equal(old, value) {
			continue
		}
		if err := unix.Fsetxattr(fd, name, value, 0); err != nil {
			return os.NewSyscallError("setxattr "+name, err)
		}
	}
	return nil
}
