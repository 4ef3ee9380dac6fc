//go:build amd64 || arm64

package capture

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/realpath"
	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

// A job can reach the directory through a bind mount, as in a container that it
// starts. The recorder gets our own path for it all the same.

// resolve returns the real path that an argument names.
func (w *watcher) resolve(c *tracer.Call, dirFD int, address uint64, followLast bool) (string, error) {
	lookup := realpath.Lookup{FollowLast: followLast}
	if len(w.servedByJob) > 0 {
		lookup.MayEnter = w.mayEnter
	}
	path, err := c.Resolve(dirFD, address, lookup)
	if err != nil {
		return "", err
	}
	return w.ownPath(path), nil
}

// locate finds the path of an open file, which only some calls need.
func (w *watcher) locate(c *tracer.Call, f *openFile) error {
	if w.servedByJob[f.device] {
		return errServedByJob
	}
	path, err := c.Locate(f.link)
	if err != nil {
		return err
	}
	f.path = w.ownPath(path)
	return nil
}

// Asking anything of a FUSE file system that the job serves would deadlock, since
// its server waits for us. What that server does to the disk is seen like any other call.
var errServedByJob = errors.New("the job serves this file system")

func (w *watcher) mount(c *tracer.Call) (tracer.Watch, error) {
	kind, err := c.ReadString(c.Args[2])
	if err != nil || !strings.HasPrefix(kind, "fuse") {
		return tracer.Watch{}, nil // a bind mount has no kind
	}
	target, err := c.Resolve(unix.AT_FDCWD, c.Args[1], realpath.Lookup{FollowLast: true, MayEnter: w.mayEnter})
	return tracer.Watch{Ordered: true, Done: func(int64) {
		root := lstat(target)
		if root.exists() && !root.sameFileSystem(w.home) {
			w.servedByJob[root.device] = true
		}
	}}, err
}

func (w *watcher) mayEnter(dir string) error {
	info, _ := stat(dir)
	if w.servedByJob[info.device] {
		return errServedByJob
	}
	return nil
}

func (r *recorder) ownPath(path string) string {
	info := lstat(path)
	if dir := r.ownDirectory(info); dir != "" {
		return dir
	}
	parent, _ := stat(filepath.Dir(path))
	if info.exists() && info.mount != parent.mount {
		return path // something else is mounted on that name
	}
	if dir := r.ownDirectory(parent); dir != "" {
		return filepath.Join(dir, filepath.Base(path))
	}
	return path
}

// ownDirectory takes a directory that was reached through another mount. It
// returns our path for it if it is in or above the recorded one, or else "".
func (r *recorder) ownDirectory(wanted fileInfo) (found string) {
	if !wanted.isDir() || wanted.mount == r.home.mount {
		return ""
	}
	lastKnown, recorded := r.directories[wanted.inode]
	if !recorded {
		for above := filepath.Dir(r.dir); above != "/"; above = filepath.Dir(above) {
			if lstat(above).inode == wanted.inode {
				return above
			}
		}
		return ""
	}
	if lstat(lastKnown).inode == wanted.inode {
		return lastKnown
	}
	_ = filepath.WalkDir(r.dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() || lstat(path).inode != wanted.inode {
			return nil
		}
		found = path
		r.directories[wanted.inode] = path
		return fs.SkipAll
	})
	return found
}
