package faultfs

import (
	"io/fs"
	"sync"

	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/store"
)

// script drives a file system that is in no search: it owns the store, and
// fails the steps at which a test has aimed faults.
type script struct {
	mu      sync.Mutex
	tree    store.Tree
	cursor  store.Cursor
	infos   []store.Entry // allocated ahead, for peek
	crashed bool
	tracing bool
	trace   []Step
	faults  []*armed
	late    []*store.Op
}

// The process that a scripted FS stands for.
const owner = 0

// standalone takes over the tree, less its open files.
func standalone(tree store.Tree) *FS {
	s := &script{tree: tree}
	s.tree.ReleaseAll()
	s.tree.UseCursor(&s.cursor)
	return &FS{profile: tree.Profile(), driver: mount.Driver{Step: s.step}, script: s}
}

// lock returns the script, locked, for a method that cannot do without one.
func (f *FS) lock(method string) *script {
	if f.script == nil {
		panic(mount.InSearchError(method))
	}
	f.script.mu.Lock()
	return f.script
}

// Snapshot returns an independent copy of the store as a new process finds it:
// not crashed, with no open files, faults or trace. Its cost does not depend on
// the size of the tree.
func (f *FS) Snapshot() *FS {
	s := f.lock("Snapshot")
	defer s.mu.Unlock()
	return standalone(s.tree.Snapshot())
}

// Files maps the path of every file to its content, and that of every empty
// directory, with a final slash, to "". It takes no step and works after a crash.
func (f *FS) Files() map[string]string {
	s := f.lock("Files")
	defer s.mu.Unlock()
	return s.tree.Leaves()
}

// Crash stops the process now: every later call fails with [ErrCrashed].
func (f *FS) Crash() {
	s := f.lock("Crash")
	defer s.mu.Unlock()
	s.crashed = true
	f.crashed.Store(true)
}

// Settle makes all that is there durable and listed. On [Local] it also starts
// tracking unsynced changes, which slows each later change.
func (f *FS) Settle() {
	s := f.lock("Settle")
	defer s.mu.Unlock()
	s.tree.Settle()
	s.tree.KeepJournal()
}

// peek answers the commonest call without a step, when nothing watches the steps.
func (s *script) peek(name string) fs.FileInfo {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.crashed || s.watched() {
		return nil
	}
	entry, found := s.tree.Peek(name)
	if !found {
		return nil
	}
	if len(s.infos) == cap(s.infos) {
		s.infos = make([]store.Entry, 0, 16)
	}
	s.infos = append(s.infos, entry)
	return info{&s.infos[len(s.infos)-1]}
}

func (s *script) watched() bool { return s.faults != nil || s.tracing }

func (s *script) step(op *store.Op) store.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.crashed:
		return store.Result{Err: store.Crashed}
	case !s.watched():
		return s.tree.Apply(owner, op)
	}
	fault := s.faultFor(op)
	r := s.inject(fault, op)
	s.record(op, &r, fault.Kind)
	return r
}
