//go:build amd64 || arm64

package capture

import (
	"encoding/binary"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/record/recording"
	"github.com/commitcheck/commitcheck/internal/record/tracer"
	"github.com/commitcheck/commitcheck/internal/store"
)

// The calls that change names. Each is recognised by what is on the disk before and
// after it, which also settles a call whose thread was killed.

// concerns reports whether a change to the name path can bear on the recording.
// Nothing moves in from another file system. A missing parent may be one that
// another thread is about to make.
func (w *watcher) concerns(path string) bool {
	if w.name(path) != "" {
		return true
	}
	parent, _ := stat(filepath.Dir(path))
	return !parent.exists() || parent.sameFileSystem(w.home)
}

// watchName calls changed, with what was at the path, if the call has put
// something else there.
func (w *watcher) watchName(c *tracer.Call, dirArg int, changed func(path string, before fileInfo)) (tracer.Watch, error) {
	path, err := w.resolve(c, descriptor(c.Args[dirArg]), c.Args[dirArg+1], false)
	if err != nil || !w.concerns(path) {
		return tracer.Watch{}, err
	}
	before := lstat(path)
	return w.afterStores([]string{path}, func() {
		if lstat(path).inode != before.inode {
			changed(path, before)
		}
	}), nil
}

// afterStores orders a call. If that changes the directory, it is recorded after
// the stores that the job has made to mapped files.
func (w *watcher) afterStores(paths []string, record func()) tracer.Watch {
	return tracer.Watch{Ordered: true, Done: func(int64) {
		if slices.ContainsFunc(paths, func(path string) bool { return w.name(path) != "" || store.Within(w.dir, path) }) {
			w.flushMappings()
		}
		record()
	}}
}

func (w *watcher) mkdirat(c *tracer.Call) (tracer.Watch, error) {
	return w.watchName(c, 0, func(path string, _ fileInfo) { w.created(path) })
}

func (w *watcher) symlinkat(c *tracer.Call) (tracer.Watch, error) {
	return w.watchName(c, 1, func(path string, _ fileInfo) { w.created(path) })
}

func (w *watcher) linkat(c *tracer.Call) (tracer.Watch, error) {
	return w.watchName(c, 2, func(path string, _ fileInfo) { w.linked(path) })
}

func (w *watcher) unlinkat(c *tracer.Call) (tracer.Watch, error) {
	return w.watchName(c, 0, w.removed)
}

func (w *watcher) openat(c *tracer.Call) (tracer.Watch, error) { return w.open(c, c.Args[2]) }

func (w *watcher) openat2(c *tracer.Call) (tracer.Watch, error) {
	var flags [8]byte // the first field of struct open_how
	if err := c.Read(c.Args[2], flags[:]); err != nil {
		return tracer.Watch{}, err
	}
	return w.open(c, binary.NativeEndian.Uint64(flags[:]))
}

func (w *watcher) open(c *tracer.Call, flags uint64) (tracer.Watch, error) {
	if flags&createsOrEmpties == 0 {
		return tracer.Watch{}, nil
	}
	path, err := w.resolve(c, descriptor(c.Args[0]), c.Args[1], true)
	if err != nil {
		return tracer.Watch{}, err
	}
	before := lstat(path)
	// Opening a pipe or a device can wait for ever, so it must not take a turn.
	if before.exists() && !before.holdsData() || !w.concerns(path) {
		return tracer.Watch{}, nil
	}
	return w.afterStores([]string{path}, func() {
		switch after := lstat(path); {
		case !after.exists():
		case !before.exists():
			w.created(path)
		case after.inode == before.inode:
			w.resized(&openFile{fileInfo: before, link: path, path: path})
		case w.name(path) != "": // overlayfs has parted it from its other hard links
			w.replaced(path, true, "a copy")
		}
	}), nil
}

func (w *watcher) renameat2(c *tracer.Call) (tracer.Watch, error) {
	from, err := w.resolve(c, descriptor(c.Args[0]), c.Args[1], false)
	if err != nil {
		return tracer.Watch{}, err
	}
	to, err := w.resolve(c, descriptor(c.Args[2]), c.Args[3], false)
	if err != nil || !w.concerns(to) {
		return tracer.Watch{}, err
	}
	r := rename{op: recording.Rename, from: from, to: to, source: lstat(from), target: lstat(to), dirExisted: lstat(w.dir).exists()}
	if c.Args[4]&unix.RENAME_EXCHANGE != 0 {
		r.op = recording.Exchange
	}
	return w.afterStores([]string{from, to}, func() {
		// Renaming one link of a file onto another does nothing.
		if lstat(from).inode != r.source.inode || lstat(to).inode != r.target.inode {
			w.renamed(r)
		}
	}), nil
}
