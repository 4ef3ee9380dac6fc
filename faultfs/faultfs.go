// Package faultfs is an in-memory afero.Fs that follows the rules of a real
// store, and crashes or fails where a test says.
//
// A call is one or more atomic steps: on S3 a rename is a scan, then a copy and
// a delete for each object. [FS.Inject] aims a [Fault] at a step, [FS.Trace]
// lists the steps taken, and [FS.Snapshot] copies the store in constant time,
// which is also how to see what a crash left.
package faultfs

import (
	"io/fs"
	"sync"

	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/storefs"
)

// Store names the real store whose rules a file system follows.
type Store uint8

// The stores.
const (
	HDFS       Store = iota // atomic rename and recursive delete
	Local                   // afero.OsFs on Linux
	S3                      // whole objects; rename copies and deletes them one by one
	GCS                     // whole objects; a file's rename is atomic, a directory's is not
	S3Eventual              // S3, with listings that can lag
)

func (s Store) String() string { return store.Profile(s).String() }

// ErrCrashed is wrapped by the error of every call after a crash.
var ErrCrashed error = store.Crashed

// FS is a store and one process's access to it. It is safe for concurrent use.
type FS struct {
	calls *storefs.FS

	mu      sync.Mutex
	tree    store.Tree
	cursor  store.Cursor
	infos   []store.Entry // allocated ahead, for peek
	crashed bool
	tracing bool
	trace   []Step
	faults  []*armed
	late    []store.Op
}

// The process that an FS stands for.
const owner = 0

// New returns an empty file system, with its trace off.
func New(s Store) *FS { return over(store.New(store.Profile(s))) }

func over(tree store.Tree) *FS {
	f := &FS{tree: tree}
	f.tree.UseCursor(&f.cursor)
	f.calls = storefs.New(tree.Profile(), f.do)
	return f
}

// Snapshot returns an independent copy of the store as a new process finds it:
// not crashed, with no open files, faults or trace. Its cost does not depend on
// the size of the tree.
func (f *FS) Snapshot() *FS {
	f.mu.Lock()
	defer f.mu.Unlock()
	tree := f.tree.Snapshot()
	tree.Release(owner)
	return over(tree)
}

// Files maps the path of every file to its content, and that of every empty
// directory, with a final slash, to "". It takes no step and works after a crash.
func (f *FS) Files() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tree.Leaves()
}

// Crash stops the process now: every later call fails with [ErrCrashed].
func (f *FS) Crash() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.crash()
}

func (f *FS) crash() {
	f.crashed = true
	storefs.Cut(f.calls)
}

// Settle makes all that is there durable and listed. On [Local] it also starts
// tracking unsynced changes, which slows each later change.
func (f *FS) Settle() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tree.Settle()
	f.tree.KeepJournal()
}

// peek answers the commonest call without a step, when nothing watches the steps.
func (f *FS) peek(name string) fs.FileInfo {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.crashed || f.watched() {
		return nil
	}
	entry, found := f.tree.Peek(name)
	if !found {
		return nil
	}
	if len(f.infos) == cap(f.infos) {
		f.infos = make([]store.Entry, 0, 16)
	}
	f.infos = append(f.infos, entry)
	return storefs.Info(&f.infos[len(f.infos)-1])
}

func (f *FS) watched() bool { return f.faults != nil || f.tracing }

func (f *FS) do(op *store.Op) store.Result {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.crashed:
		return store.Result{Err: store.Crashed}
	case !f.watched():
		return f.tree.Apply(owner, op)
	}
	kind, r := f.inject(op)
	f.record(op, &r, kind)
	return r
}
