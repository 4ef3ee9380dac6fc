package faultfs

import (
	"io/fs"
	"path"
	"time"

	"github.com/commitcheck/commitcheck/internal/store"
)

// info shows an entry as an fs.FileInfo. Being
// one pointer, it goes into an interface without an allocation.
type info struct{ entry *store.Entry }

func newInfo(name string, dir bool, size int64) fs.FileInfo {
	return info{&store.Entry{Name: path.Base(name), Dir: dir, Size: size}}
}

func infos(entries []store.Entry) []fs.FileInfo {
	all := make([]fs.FileInfo, len(entries))
	for i := range entries {
		all[i] = info{&entries[i]}
	}
	return all
}

func (i info) Name() string       { return i.entry.Name }
func (i info) Size() int64        { return i.entry.Size }
func (i info) IsDir() bool        { return i.entry.Dir }
func (i info) ModTime() time.Time { return time.Unix(0, 0).UTC() }
func (i info) Sys() any           { return nil }

func (i info) Mode() fs.FileMode {
	if i.entry.Dir {
		return fs.ModeDir | 0o755
	}
	return 0o644
}
