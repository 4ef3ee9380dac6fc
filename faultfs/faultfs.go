// Package faultfs is an in-memory afero.Fs that follows the rules of a real
// store, and crashes or fails where a test says.
//
// A call is one or more atomic steps: on S3 a rename is a scan, then a copy and
// a delete for each object. [FS.Inject] aims a [Fault] at a step, [FS.Trace]
// lists the steps taken, and [FS.Snapshot] copies the store in constant time,
// which is also how to see what a crash left.
//
// It is also the file system that committers and functions get in every search
// of package properties. There the search chooses the faults, and a process may
// learn of the store only through steps. So Inject returns an error, and
// Snapshot, Files, Crash, Settle, Deliver, Unfired, SetTrace, Trace and
// PowerLosses panic.
package faultfs

import (
	"sync/atomic"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/store"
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

// FS is one process's access to a store. It is safe for concurrent use.
type FS struct {
	profile store.Profile
	driver  mount.Driver
	script  *script // nil in a search

	crashed atomic.Bool
	busy    atomic.Bool // op is in use
	op      store.Op
	handles numbers
}

var _ afero.Fs = (*FS)(nil)

// New returns an empty file system, with its trace off.
func New(s Store) *FS { return standalone(store.New(store.Profile(s))) }

func init() {
	mount.Driven = func(p store.Profile, d mount.Driver) afero.Fs { return &FS{profile: p, driver: d} }
	mount.Standalone = func(tree store.Tree) afero.Fs { return standalone(tree) }
	mount.DriverOf = func(fsys afero.Fs) mount.Driver {
		if f, ok := fsys.(*FS); ok {
			return f.driver
		}
		return mount.Driver{}
	}
}
