package realdisk

import (
	"crypto/rand"
	"os"
	"runtime"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/feature"
)

// Disk is afero.OsFs with the optional methods that this system can give it.
// Embed it to watch a committer's calls.
type Disk struct{ afero.OsFs }

// FS is Disk, or a type that embeds it.
type FS interface {
	Nonce() string
	MkdirsBeneath(dir, rel string) error
	RenameNoReplace(src, dst string) error
	Exchange(a, b string) error
}

// Extend returns a Disk in place of an afero.OsFs, and any other store as it is.
func Extend(base afero.Fs) afero.Fs {
	switch base.(type) {
	case *afero.OsFs, afero.OsFs:
		return Disk{}
	}
	return base
}

// NonceMark starts a nonce.
const NonceMark = "~"

// Nonce returns a random suffix for a name.
func (Disk) Nonce() string { return NonceMark + rand.Text()[:16] }

// MkdirsBeneath creates dir/rel and its missing parents, but never dir.
func (Disk) MkdirsBeneath(dir, rel string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.MkdirAll(rel, dirMode)
}

// Supports reports whether the disk has a feature on this system.
func (Disk) Supports(name string) bool {
	switch name {
	case feature.ConsistentListing:
		return true
	case feature.AtomicFileRename, feature.AtomicDirRename, feature.Sync:
		// Windows promises neither an atomic rename nor a sync of a directory.
		return runtime.GOOS != "windows"
	case feature.Exchange:
		return runtime.GOOS == "linux"
	}
	return false
}

// Exchange swaps two paths atomically.
func (Disk) Exchange(a, b string) error { return linkError("exchange", a, b, exchange(a, b)) }

// RenameNoReplace renames src to dst unless dst exists.
func (Disk) RenameNoReplace(src, dst string) error {
	return linkError("rename", src, dst, renameNoReplace(src, dst))
}

func linkError(op, from, to string, err error) error {
	if err == nil {
		return nil
	}
	return &os.LinkError{Op: op, Old: from, New: to, Err: err}
}

// renamePortably is renameNoReplace where the system has no such call. A link
// replaces nothing, and the rename of a directory at most an empty one that
// appears after package os has looked.
func renamePortably(src, dst string) error {
	info, err := os.Lstat(src)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return os.Rename(src, dst)
	}
	if err := os.Link(src, dst); err != nil {
		return err
	}
	_ = os.Remove(src) // dst is in place, and a second name for it does no harm
	return nil
}
