package committer_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

const (
	accessACL  = "system.posix_acl_access"
	defaultACL = "system.posix_acl_default"
)

// aclFor returns the kernel's form of an ACL that opens a directory to its owner, and lets one more user read it.
func aclFor(uid int) []byte {
	const version, owner, user, group, mask, other, noID = 2, 0x01, 0x02, 0x04, 0x10, 0x20, ^uint32(0)
	type entry struct {
		Tag, Permissions uint16
		ID               uint32
	}
	entries := []entry{{owner, 7, noID}, {user, 5, uint32(uid)}, {group, 0, noID}, {mask, 5, noID}, {other, 0, noID}}
	data, _ := binary.Append(binary.LittleEndian.AppendUint32(nil, version), binary.LittleEndian, entries)
	return data
}

func accessOf(t *testing.T, p string) string {
	t.Helper()
	var stat unix.Stat_t
	testenv.Must(t, unix.Lstat(p, &stat))
	text := fmt.Sprintf("%o %d:%d", stat.Mode, stat.Uid, stat.Gid)
	for _, name := range []string{accessACL, defaultACL, "user.origin"} {
		value := make([]byte, 256)
		if size, err := unix.Getxattr(p, name, value); err == nil {
			text += fmt.Sprintf(" %s=%x", name, value[:size])
		}
	}
	return text
}

func TestSwapKeepsWhoMayUseTheDestinationAndOpensItsScratchToNobodyElse(t *testing.T) {
	for name, prepare := range map[string]func(dest string) error{
		"private":           func(dest string) error { return os.Chmod(dest, 0o700) },
		"wider than umask":  func(dest string) error { return os.Chmod(dest, 0o777) },
		"setgid and sticky": func(dest string) error { return os.Chmod(dest, 0o770|fs.ModeSetgid|fs.ModeSticky) },
		"attribute":         func(dest string) error { return unix.Setxattr(dest, "user.origin", []byte("etl"), 0) },
		"ACLs": func(dest string) error {
			return errors.Join(unix.Setxattr(dest, accessACL, aclFor(os.Getuid()), 0), unix.Setxattr(dest, defaultACL, aclFor(os.Getuid()), 0))
		},
		"ACL on the parent only": func(dest string) error { return unix.Setxattr(filepath.Dir(dest), defaultACL, aclFor(os.Getuid()), 0) },
		"another owner": func(dest string) error {
			return errors.Join(os.Chown(dest, 1234, 5678), os.Chmod(dest, 0o750|fs.ModeSetgid))
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			dest := dir + "/out"
			putFile(t, dest+"/old", "old")
			if err := prepare(dest); err != nil {
				t.Skip("this user or file system cannot set that up:", err)
			}
			want := accessOf(t, dest)
			putFile(t, dest+"/p=0/file", "what a plain write inherits")
			wantInherited := []string{accessOf(t, dest+"/p=0"), accessOf(t, dest+"/p=0/file")}

			options := swapKind.options(committer.Overwrite)
			options.FS = pausingDisk{pause: func() {
				if runs, _ := filepath.Glob(dir + "/.out.swap@w/*"); len(runs) > 0 {
					equal(t, "the scratch", want, accessOf(t, dir+"/.out.swap@w"))
				}
			}}
			mustPublish(t, dest, "w", options, "new")
			equal(t, "the destination", want, accessOf(t, dest))
			equal(t, "what is in it", wantInherited, []string{accessOf(t, dest+"/p=0"), accessOf(t, dest+"/p=0/file")})
		})
	}
}

func TestSwapKeepsAModeThatIsSetDuringTheJob(t *testing.T) {
	for stepAt, steps := 1, 1; stepAt <= steps; stepAt++ {
		dest := t.TempDir() + "/out"
		options := swapKind.options(committer.Overwrite)
		made := false
		steps = 0
		options.FS = pausingDisk{pause: func() {
			steps++
			if steps == stepAt {
				made = os.Mkdir(dest, 0o700) == nil
			}
		}}
		mustPublish(t, dest, "w", options, "new")
		info, err := os.Stat(dest)
		testenv.Must(t, err)
		if made && info.Mode().Perm() != 0o700 {
			t.Errorf("a destination that was made private at step %d is now %v", stepAt, info.Mode())
		}
	}
}

func TestSwapRefusesADestinationWhoseOwnerItCannotKeep(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can make another user's directory")
	}
	dir := t.TempDir()
	putFile(t, dir+"/out/old", "old")
	for _, p := range []string{filepath.Dir(dir), dir, dir + "/out"} {
		testenv.Must(t, os.Chmod(p, 0o777))
	}
	// The thread is never unlocked, so it ends with the test.
	runtime.LockOSThread()
	testenv.Must(t, syscall.Setfsuid(1234))
	defer func() { testenv.Must(t, syscall.Setfsuid(0)) }()
	wantRefusal(t, swapKind, diskJob(dir+"/out", committer.Overwrite, "w"), dir, "cannot keep the owner")
}

func TestSwapFollowsNoLinkInThePlaceOfItsScratch(t *testing.T) {
	dir := t.TempDir()
	putFile(t, dir+"/bystander/file", "precious")
	testenv.Must(t, errors.Join(os.Mkdir(dir+"/out", 0o700), os.Symlink("bystander", dir+"/.out.swap@w")))
	before := tree(t, dir+"/bystander")
	if _, err := committer.Begin(dir+"/out", "w", swapKind.options(committer.Overwrite)); err == nil {
		t.Error("the link was accepted")
	}
	equal(t, "the bystander", before, tree(t, dir+"/bystander"))
}
