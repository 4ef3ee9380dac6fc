//go:build amd64 || arm64

package capture

import (
	"io/fs"
	"path/filepath"

	"github.com/commitcheck/commitcheck/internal/record/tracer"
)

// A job can reach the directory through a bind mount, as in a container that it
// starts. The recorder gets our own path for it all the same.

// resolve returns the real path that an argument names.
func (w *watcher) resolve(c *tracer.Call, dirFD int, address uint64, followLast bool) (string, error) {
	path, err := c.Resolve(dirFD, address, followLast)
	if err != nil {
		return "", err
	}
	return w.ownPath(path), nil
}

// locate finds the path of an open file, which only some calls need.
func (w *watcher) locate(c *tracer.Call, f *openFile) error {
	path, err := c.Locate(f.link)
	if err != nil {
		return err
	}
	f.path = w.ownPath(path)
	return nil
}

func (r *recorder) ownPath(path string) string {
	if dir := r.ownDirectory(lstat(path)); dir != "" {
		return dir
	}
	parent, _ := stat(filepath.Dir(path))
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
