package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/store"
)

// chooseLayers enters the directory of layers, and finds how overlays work there.
// NFS and a container's own overlay cannot hold an upper layer, so there the
// layers are kept in memory.
func (b *builder) chooseLayers(dir string) error {
	if b.tryLayers(dir) == nil {
		return nil
	}
	if err := unix.Mount("commitcheck", dir, "tmpfs", 0, "mode=700"); err != nil {
		return fmt.Errorf("cannot mount a tmpfs (%w)", err)
	}
	if err := b.tryLayers(dir); err != nil {
		return fmt.Errorf("cannot mount an overlay (%w)", err)
	}
	return nil
}

func (b *builder) tryLayers(dir string) error {
	if err := os.Chdir(dir); err != nil {
		return err
	}
	lower, upper := b.newLayer(), b.newLayer()
	if err := errors.Join(os.Mkdir(lower, 0o700), os.Mkdir(upper, 0o700)); err != nil {
		return err
	}
	// Overlayfs keeps its state in extended attributes. Only with trusted ones
	// can it rename a directory of the lower layer.
	b.overlayOptions = "redirect_dir=on"
	if unix.Setxattr(upper, "trusted.commitcheck", nil, 0) != nil {
		b.overlayOptions = "userxattr"
		if err := unix.Setxattr(upper, "user.commitcheck", nil, 0); err != nil {
			return err
		}
	}
	if err := b.mountOverlay(lower, upper, lower); err != nil {
		return err
	}
	return unix.Unmount(lower, 0)
}

// overlay mounts a copy-on-write view of the real dir, without the mounts beneath it.
// Sockets and pipes in an overlay are not connected to the real ones.
func (b *builder) overlay(dir string) error {
	upper := b.newLayer()
	if err := b.prepareUpper(dir, upper); err != nil {
		return err
	}
	// A descriptor spares escaping the commas and colons in a path.
	lower, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(lower)
	return b.mountOverlay(fmt.Sprint("/proc/self/fd/", lower), upper, b.inCopy(dir))
}

func (b *builder) mountOverlay(lower, upper, target string) error {
	work := b.newLayer()
	if err := os.Mkdir(work, 0o700); err != nil {
		return err
	}
	// Without volatile, each unmount would sync the whole disk.
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,index=off,volatile,%s", lower, upper, work, b.overlayOptions)
	return unix.Mount("commitcheck", target, "overlay", unix.MS_NODEV, options)
}

// prepareUpper makes the upper layer for dir, with a whiteout for each hidden path.
//
// In a user namespace, overlayfs cannot copy up a directory of another owner,
// and so can write nothing beneath it. The writable directories are therefore
// put in the upper layer beforehand.
func (b *builder) prepareUpper(dir, upper string) error {
	if err := mirrorDirectory(dir, upper); err != nil {
		return err
	}
	// mirror reports whether it has made the real path, and those above it.
	mirror := func(path string) bool {
		reached := dir
		for name := range strings.FieldsFuncSeq(path[len(dir):], func(r rune) bool { return r == '/' }) {
			reached = filepath.Join(reached, name)
			if slices.Contains(b.Hidden, reached) {
				return false
			}
			err := mirrorDirectory(reached, filepath.Join(upper, reached[len(dir):]))
			if err != nil && !errors.Is(err, fs.ErrExist) {
				return false
			}
		}
		return true
	}
	for _, path := range b.writable {
		if store.Within(path, dir) {
			mirror(path)
		}
	}
	for _, path := range beneath(dir, b.Hidden) {
		if !mirror(filepath.Dir(path)) {
			continue // there is nothing to hide
		}
		err := unix.Mknod(filepath.Join(upper, path[len(dir):]), unix.S_IFCHR, 0)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
