package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/realpath"
	"github.com/commitcheck/commitcheck/internal/store"
)

// builder assembles the copy. Nothing real is ever mounted in it writable, so
// whatever it fails to copy is missing, not exposed.
//
// Its working directory is the sandbox's directory of layers.
type builder struct {
	Options
	mounts []string // the real mount points, sorted
	// writable directories are made ahead in the upper layers; see prepareUpper.
	writable       []string
	overlayOptions string
	layers         int
}

const newRoot = "root"

// maxCopiedFile bounds the files that are copied whole because no overlay can
// cover them. A larger one is read-only.
const maxCopiedFile = 16 << 20

// enterCopy makes the copy this process's root.
func enterCopy(s setup) error {
	b := &builder{Options: s.Options, writable: slices.Clone(s.Needed)}
	mounts, err := mountinfo.GetMounts(nil)
	if err != nil {
		return err
	}
	for _, m := range mounts {
		b.mounts = append(b.mounts, m.Mountpoint)
	}
	slices.Sort(b.mounts)
	b.mounts = slices.Compact(b.mounts)
	for _, usual := range []string{os.Getenv("HOME"), os.TempDir(), "/tmp", "/var/tmp"} {
		if dir, err := realpath.Of(usual); err == nil {
			b.writable = append(b.writable, dir)
		}
	}
	if err := b.chooseLayers(s.Layers); err != nil {
		return err
	}
	if err := b.build(); err != nil {
		return err
	}
	// With both arguments the same, the old root ends up on top of the new; see pivot_root(2).
	if err := os.Chdir(newRoot); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("cannot change the root (%w)", err)
	}
	return unix.Unmount(".", unix.MNT_DETACH)
}

func (b *builder) build() error {
	if err := os.Mkdir(newRoot, 0o755); err != nil {
		return err
	}
	if err := b.copyDirectory("/"); err != nil {
		return err
	}
	if err := b.mountKernelFiles(); err != nil {
		return err
	}
	if b.Network {
		return nil
	}
	return b.nameLoopback()
}

func (b *builder) inCopy(real string) string { return newRoot + real }

// newLayer returns an unused name in the directory of layers.
func (b *builder) newLayer() string {
	b.layers++
	return strconv.Itoa(b.layers)
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return store.Within(path, dir) })
}

// beneath returns the paths that lie strictly beneath dir.
func beneath(dir string, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == dir || !store.Within(path, dir) })
}

// copyDirectory mounts a copy of the real dir, and of all mounts beneath it, on
// its place in the copy.
func (b *builder) copyDirectory(dir string) error {
	inner := beneath(dir, b.mounts)
	overlayErr := b.overlay(dir)
	if overlayErr == nil {
		return b.copyMounts(dir, inner)
	}
	if err := b.mountEmpty(dir); err != nil {
		return err
	}
	// In a user namespace the kernel refuses an overlay that would uncover what is beneath a mount.
	if len(inner) > 0 {
		return b.copyEntries(dir)
	}
	if slices.ContainsFunc(b.Needed, func(needed string) bool { return store.Within(needed, dir) }) {
		return fmt.Errorf("cannot lay an overlay on %s (%w)", dir, overlayErr)
	}
	return nil
}

// copyMounts copies the outermost of these mounts, over their places in the overlay on dir.
func (b *builder) copyMounts(dir string, mounts []string) error {
	done := slices.Clone(b.Hidden)
	for _, mount := range mounts {
		if withinAny(mount, done) {
			continue
		}
		info, err := os.Lstat(mount)
		switch {
		case err != nil: // it is out of our reach, or under a later mount
			continue
		case withinAny(mount, kernelDirectories) && !store.Within(dir, sharedMemory):
		case info.IsDir():
			err = b.copyDirectory(mount)
		case info.Mode().IsRegular():
			err = b.copyFile(mount, info)
		}
		if err != nil {
			return err
		}
		done = append(done, mount)
	}
	return nil
}

// copyEntries fills an empty directory, one entry at a time.
func (b *builder) copyEntries(dir string) error {
	for _, name := range b.entries(dir) {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		switch {
		case err != nil || withinAny(path, b.Hidden):
			continue
		case info.IsDir():
			err = os.Mkdir(b.inCopy(path), 0o755)
			if err == nil && !slices.Contains(kernelDirectories, path) {
				err = b.copyDirectory(path)
			}
		case info.Mode().IsRegular():
			err = os.WriteFile(b.inCopy(path), nil, 0o600)
			if err == nil {
				err = b.copyFile(path, info)
			}
		default:
			err = copyLeaf(path, b.inCopy(path), info)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // it may just have gone
			return err
		}
	}
	return nil
}

// entries lists dir. If we may only pass through it, the names that we know still count.
func (b *builder) entries(dir string) (names []string) {
	listed, _ := os.ReadDir(dir)
	for _, e := range listed {
		names = append(names, e.Name())
	}
	for _, known := range beneath(dir, slices.Concat(b.mounts, b.writable)) {
		name, _, _ := strings.Cut(strings.TrimPrefix(known[len(dir):], "/"), "/")
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// copyFile covers the file's place in the copy.
func (b *builder) copyFile(path string, info fs.FileInfo) error {
	if info.Size() <= maxCopiedFile && unix.Access(path, unix.R_OK|unix.W_OK) == nil {
		copied := b.newLayer()
		if copyLeaf(path, copied, info) == nil {
			return bind(copied, b.inCopy(path))
		}
	}
	return bindReadOnly(path, b.inCopy(path))
}

// mountEmpty covers dir's place in the copy with an empty directory that looks like it.
func (b *builder) mountEmpty(dir string) error {
	empty := b.newLayer()
	if err := mirrorDirectory(dir, empty); err != nil {
		return err
	}
	return bind(empty, b.inCopy(dir))
}
