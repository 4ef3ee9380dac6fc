// Package readset runs code that is no process, such as a committer's reader or
// an invariant, and records which parts of the store its answer depends on.
//
// The code must be deterministic. It then gives the same answer after any change
// outside its read set, so a search need not run it again, and can treat that
// change as invisible.
package readset

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/afero"
	"github.com/zeebo/xxh3"

	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// Options say how to run the code.
type Options struct {
	// Who names the code in a sim.HarnessError, as in "the reader".
	Who string
	// MaxSteps, if positive, stops code that polls.
	MaxSteps int
	// Lag, if set, is a path that every listing gets wrong if it can.
	Lag string
}

// Set is a read set. The zero value is empty. Once it is filled, any number of
// goroutines may use it.
type Set struct {
	paths  map[string]access
	steps  []store.Op
	id     [2]uint64
	opened []string
}

// access is how a path was used.
type access uint8

const (
	traversed access = 1 << iota // on the way to another path
	statted                      // its existence, kind and content
	listed                       // its entries
	scanned                      // all beneath it
	opened
)

// Run calls code with a private copy of the tree, and adds what it reads to s.
// The code may change its copy, and use it on several goroutines. If it panics or
// hangs, Run panics with a sim.HarnessError.
func (s *Set) Run(tree *store.Tree, opts Options, code func(afero.Fs)) {
	files := tree.Snapshot()
	var mu sync.Mutex
	steps := 0
	ended := false
	var created []string
	step := func(op *store.Op) store.Result {
		mu.Lock()
		defer mu.Unlock()
		if ended { // a goroutine that the code left running
			return store.Result{Err: store.Crashed}
		}
		steps++
		if opts.MaxSteps > 0 && steps > opts.MaxSteps {
			panic("it does not stop reading")
		}
		if opts.Lag != "" && slices.Contains(files.Lags(op), opts.Lag) {
			stale := *op
			stale.Lag = opts.Lag
			op = &stale
		}
		r := files.Apply(-1, op)
		if op.CreatesExclusively() && r.Err == 0 && !isWithinAny(op.Path, created) {
			// The name may be random, and would make each run's set another. All that
			// the code has learnt is that the directory lacked it.
			s.add(path.Dir(op.Path), listed)
			created = append(created, op.Path)
		}
		s.addOutside(op, created)
		return r
	}
	defer func() {
		mu.Lock()
		defer mu.Unlock()
		ended = true
	}()
	sim.Protect(opts.Who, func() { code(sim.Mount(files.Profile(), mount.Driver{Step: step})) })
}

// Add records all that the result of op can depend on.
func (s *Set) Add(op *store.Op) { s.addOutside(op, nil) }

func isWithinAny(name string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return store.Within(name, root) })
}

// addOutside is Add, but leaves out what the code itself has created.
func (s *Set) addOutside(op *store.Op, created []string) {
	add := func(name string, how access) {
		if !isWithinAny(name, created) {
			s.add(name, how)
		}
	}
	switch op.Verb {
	case store.List:
		add(op.Path, listed)
	case store.Read, store.Open:
		add(op.Path, statted)
		add(op.Path, opened)
	case store.Scan, store.ListUploads, store.Copy, store.Rename, store.Exchange, store.Remove:
		// What is moved can be read later under another name, and a directory
		// is removed or replaced only if it is empty.
		add(op.Path, scanned)
		if op.To != "" {
			add(op.To, scanned)
		}
	default:
		add(op.Path, statted)
	}
}

var verbs = map[access]store.Verb{statted: store.Stat, listed: store.List, scanned: store.Scan}

func (s *Set) add(name string, how access) {
	if s.paths[name]&how != 0 {
		return
	}
	if s.paths == nil {
		s.paths = map[string]access{}
	}
	s.paths[name] |= how
	for dir := path.Dir(name); s.paths[dir]&traversed == 0; dir = path.Dir(dir) {
		s.paths[dir] |= traversed
	}
	if how == opened {
		s.opened = append(s.opened, name)
	} else {
		s.steps = append(s.steps, store.Op{Verb: verbs[how], Path: name})
	}
	hash := xxh3.HashString128Seed(name, uint64(how))
	s.id[0] += hash.Hi
	s.id[1] += hash.Lo
}

// Steps returns the set as distinct Stat, List and Scan steps, for
// sim.Effect.Reads. The caller must not change them.
func (s *Set) Steps() []store.Op { return s.steps }

// Opened returns the paths that were opened or read. The caller must not change them.
func (s *Set) Opened() []string { return s.opened }

// ID identifies the set, whatever the order of the reads. It covers the paths
// and how they were used, not what was found there.
func (s *Set) ID() [2]uint64 { return s.id }

// DependsOn reports whether a change at or beneath name, which may also create
// its missing ancestors, could alter the code's answer. The tree is the one
// before that change. The name "" stands for no path.
func (s *Set) DependsOn(tree *store.Tree, name string) bool {
	if name == "" {
		return false
	}
	for missing := strings.Count(name, "/") - tree.Depth(name); missing > 1; missing-- {
		name = path.Dir(name)
	}
	return s.Contains(name)
}

// Contains reports whether the code's answer can depend on whether name exists,
// or on the content of a file of that name. If so, it is true of name's ancestors too.
func (s *Set) Contains(name string) bool {
	if s.paths[name] != 0 || s.paths[path.Dir(name)]&listed != 0 {
		return true
	}
	for name != "/" {
		name = path.Dir(name)
		if s.paths[name]&scanned != 0 {
			return true
		}
	}
	return false
}
