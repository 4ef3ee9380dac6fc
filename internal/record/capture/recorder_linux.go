//go:build amd64 || arm64

package capture

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/record/recording"
	"github.com/commitcheck/commitcheck/internal/record/tracer"
	"github.com/commitcheck/commitcheck/internal/store"
)

// recorder turns calls that have succeeded, given by real path, into changes.
// Of what happens outside the directory it keeps only what has not been
// synced, in case that moves in later.
type recorder struct {
	rec *recording.Recording
	dir string
	// home is the directory, or the nearest above it, as it was before the job.
	home             fileInfo
	spansFileSystems bool

	files       map[inode]int    // the recording's file numbers
	directories map[inode]string // those that have been in the directory, and a path that each has had
	lastFile    int
	outsiders   int
	unsynced    map[inode]bool
	// unsyncedAbove has the directories in which a name on the way to dir is unsynced.
	unsyncedAbove map[string]bool

	siblings map[string]bool // the names beside the directory before the job
	beside   map[string]bool // those that the job has added

	mappings  map[inode]*mapping
	processes func() []tracer.Thread
	buffer    []byte
}

func newRecorder(rec *recording.Recording, processes func() []tracer.Thread) *recorder {
	r := &recorder{
		rec: rec, dir: string(rec.Dir), processes: processes, buffer: make([]byte, maxWrite),
		files: map[inode]int{}, directories: map[inode]string{},
		unsynced: map[inode]bool{}, unsyncedAbove: map[string]bool{},
		siblings: map[string]bool{}, beside: map[string]bool{}, mappings: map[inode]*mapping{},
	}
	existing := r.dir
	for existing != "/" && !lstat(existing).exists() {
		existing = filepath.Dir(existing)
	}
	r.home = lstat(existing)
	return r
}

// name returns the recording's name for path, or "" if it is not in the directory.
func (r *recorder) name(path string) recording.Name {
	if !store.Within(path, r.dir) {
		return ""
	}
	return recording.Name(recording.Dir + path[len(r.dir):])
}

// isRecorded reports whether a file has, or has had, a name in the directory.
func (r *recorder) isRecorded(file inode) bool { return r.files[file] != 0 }

// snapshot records what the directory holds before the job.
func (r *recorder) snapshot(ctx context.Context) {
	r.copyIn(ctx, r.dir, recording.Dir)
	r.rec.Start = len(r.rec.Changes)
	entries, _ := os.ReadDir(filepath.Dir(r.dir))
	for _, e := range entries {
		r.siblings[e.Name()] = true
	}
}

// copyIn records the making, under name, of what is now at path.
func (r *recorder) copyIn(ctx context.Context, path string, name recording.Name) {
	info := lstat(path)
	r.rec.Fail(ctx.Err())
	if r.rec.Err() != nil || !info.holdsData() {
		return
	}
	if r.isRecorded(info.inode) {
		r.rec.Add(recording.Change{Op: recording.Link, Path: name, File: r.files[info.inode]})
		return
	}
	r.flushMapping(info.inode)
	r.add(path, name, info)
	sync := recording.Change{Op: recording.Sync, File: r.lastFile}
	switch {
	case info.isDir():
		entries, err := os.ReadDir(path)
		r.rec.Fail(err)
		for _, e := range entries {
			r.copyIn(ctx, filepath.Join(path, e.Name()), name+recording.Name("/"+e.Name()))
		}
		sync = recording.Change{Op: recording.SyncDir, Path: name}
	case info.isRegular():
		f, err := os.Open(path)
		r.rec.Fail(err)
		if err == nil {
			r.rec.AddData(recording.Change{Op: recording.Write, Path: name, File: r.lastFile}, f)
			f.Close()
		}
	}
	if !r.unsynced[info.inode] {
		r.rec.Add(sync)
	}
}

// add records a new directory, empty file or symbolic link.
func (r *recorder) add(path string, name recording.Name, info fileInfo) {
	r.spansFileSystems = r.spansFileSystems || !info.sameFileSystem(r.home)
	if info.isDir() {
		r.directories[info.inode] = path
		r.rec.Add(recording.Change{Op: recording.Mkdir, Path: name})
		return
	}
	r.lastFile++
	r.files[info.inode] = r.lastFile
	if info.isRegular() {
		r.rec.Add(recording.Change{Op: recording.Create, Path: name, File: r.lastFile})
		return
	}
	target, err := os.Readlink(path)
	r.rec.Fail(err)
	r.rec.AddData(recording.Change{Op: recording.Symlink, Path: name, File: r.lastFile}, strings.NewReader(target))
}

// forget drops what is known of an inode, whose number may be used again.
func (r *recorder) forget(file inode) {
	delete(r.files, file)
	delete(r.directories, file)
	delete(r.unsynced, file)
	r.dropMapping(file)
}

// nameChanged notes that the directory that holds path has unsynced names. That
// matters inside too, for a directory that moves out and in again.
func (r *recorder) nameChanged(path string) {
	r.unsynced[lstat(filepath.Dir(path)).inode] = true
	if !store.Within(r.dir, path) {
		if filepath.Dir(path) == filepath.Dir(r.dir) && !r.siblings[filepath.Base(path)] {
			r.beside[path] = true
		}
		return
	}
	r.unsyncedAbove[filepath.Dir(path)] = true
	// What has moved there may hold the rest of the way.
	for above := filepath.Dir(r.dir); store.Within(above, path); above = filepath.Dir(above) {
		delete(r.unsyncedAbove, above)
		if r.unsynced[lstat(above).inode] {
			r.unsyncedAbove[above] = true
		}
	}
}

// finish completes the recording once the job has ended.
func (r *recorder) finish(status int) {
	r.flushMappings()
	r.rec.ExitStatus = status
	for _, path := range slices.Sorted(maps.Keys(r.beside)) {
		name := recording.Name(filepath.Base(path))
		if lstat(path).exists() {
			r.rec.Beside = append(r.rec.Beside, name)
		} else {
			r.rec.Transient = append(r.rec.Transient, name)
		}
	}
}

func (r *recorder) created(path string) {
	name := r.name(path)
	info := lstat(path)
	r.forget(info.inode)
	r.nameChanged(path)
	if name != "" && info.holdsData() {
		r.add(path, name, info)
	}
}

func (r *recorder) linked(path string) {
	name := r.name(path)
	info := lstat(path)
	r.nameChanged(path)
	switch {
	case name == "" || !info.holdsData():
	case r.isRecorded(info.inode):
		r.rec.Add(recording.Change{Op: recording.Link, Path: name, File: r.files[info.inode]})
	default:
		r.replaced(path, false, "a file from outside")
	}
}

// removed takes what was at path.
func (r *recorder) removed(path string, was fileInfo) {
	name := r.name(path)
	r.nameChanged(path)
	if name != "" && was.holdsData() {
		r.rec.Add(recording.Change{Op: recording.Remove, Path: name})
	}
	r.unlinked(was)
}

func (r *recorder) unlinked(was fileInfo) {
	if was.links == 1 || was.isDir() {
		r.forget(was.inode)
	}
}

// rename is a rename or an exchange, with what stood before it.
type rename struct {
	op             recording.Op
	from, to       string
	source, target fileInfo
	dirExisted     bool
}

func (r *recorder) renamed(m rename) {
	r.nameChanged(m.from)
	r.nameChanged(m.to)
	if m.op == recording.Rename {
		r.unlinked(m.target)
	}
	bothHoldData := m.source.holdsData() && (m.op == recording.Rename || m.target.holdsData())
	if r.name(m.from) != "" && r.name(m.to) != "" && bothHoldData {
		r.rec.Add(recording.Change{Op: m.op, Path: r.name(m.from), To: r.name(m.to)})
		return
	}
	for _, end := range []struct {
		path, other string
		existed     bool
	}{{m.from, m.to, m.source.holdsData()}, {m.to, m.from, m.target.holdsData()}} {
		other, _ := filepath.Rel(r.dir, end.other)
		switch {
		case r.name(end.path) != "":
			r.replaced(end.path, end.existed, other)
		case store.Within(r.dir, end.path):
			r.replaced(r.dir, m.dirExisted, other)
		}
	}
}

// replaced records one step that took what was at path out of the directory,
// or brought in what is there now, or both. Other is the name on the outside.
func (r *recorder) replaced(path string, existed bool, other string) {
	exists := lstat(path).holdsData()
	if !existed && !exists {
		return
	}
	// Syncing the directory that it came from makes a rename durable, so no two share one.
	r.outsiders++
	parent := recording.Name(fmt.Sprint(recording.Outside, "/", r.outsiders))
	r.rec.Add(recording.Change{Op: recording.Mkdir, Path: parent})
	r.rec.Add(recording.Change{Op: recording.SyncDir, Path: recording.Outside})
	outside := parent + "/item"
	c := recording.Change{Op: recording.Rename, Path: outside, To: r.name(path), Real: recording.Name(other)}
	if !exists {
		c.Path, c.To = c.To, c.Path
		r.rec.Add(c)
		return
	}
	r.copyIn(context.Background(), path, outside)
	r.rec.Add(recording.Change{Op: recording.SyncDir, Path: parent})
	if existed {
		c.Op = recording.Exchange
	}
	r.rec.Add(c)
}
