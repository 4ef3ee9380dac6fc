package sim

import (
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/store"
)

// Mount returns a file system whose steps the driver takes.
func Mount(p store.Profile, d mount.Driver) *faultfs.FS { return mount.Driven(p, d).(*faultfs.FS) }

// Files returns an independent copy of the tree, as a new process would find it.
func Files(tree *store.Tree) *faultfs.FS { return mount.Standalone(tree.Snapshot()).(*faultfs.FS) }
