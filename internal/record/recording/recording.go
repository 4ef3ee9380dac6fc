// Package recording is what a program did to a directory: the changes in
// order, their data on disk, and the file that keeps both.
package recording

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/store"
)

// maxChanges bounds a recording, and with it the memory that one takes.
const maxChanges = 2_000_000

// Every path in a recording is, or lies beneath, one of these.
const (
	// Dir is the recorded directory.
	Dir = "dir"
	// Outside holds what is about to move into Dir, or has moved out of it.
	Outside = "outside"
	// Parent holds those two. It is only ever synced.
	Parent = "."
)

// Op is a kind of change.
type Op string

// The kinds of change, with the fields that each uses.
const (
	Mkdir    Op = "mkdir"    // Path
	Create   Op = "create"   // Path becomes File, new and empty
	Symlink  Op = "symlink"  // Path becomes File, a link whose target is Size bytes At
	Link     Op = "link"     // Path becomes another name of File
	Write    Op = "write"    // Size bytes At go to Offset of File
	Truncate Op = "truncate" // File becomes Size bytes long
	Sync     Op = "sync"     // File
	SyncDir  Op = "sync-dir" // Path
	SyncAll  Op = "sync-all" // since version 2
	Rename   Op = "rename"   // Path, To
	Exchange Op = "exchange" // Path, To
	Remove   Op = "remove"   // Path
)

// Name is a path as the kernel has it: any bytes. JSON gets it percent-encoded.
type Name string

// MarshalText encodes n.
func (n Name) MarshalText() ([]byte, error) {
	return []byte(strings.ReplaceAll(url.PathEscape(string(n)), "%2F", "/")), nil
}

// UnmarshalText decodes n.
func (n *Name) UnmarshalText(text []byte) error {
	s, err := url.PathUnescape(string(text))
	*n = Name(s)
	return err
}

// Within reports whether n is dir or lies beneath it.
func (n Name) Within(dir Name) bool { return store.Within(string(n), string(dir)) }

// Change is one call that succeeded.
type Change struct {
	Op   Op   `json:"op"`
	Path Name `json:"path,omitempty"`
	To   Name `json:"to,omitempty"`
	// Real is what Path or To was really called, when that is beneath Outside.
	Real Name `json:"real,omitempty"`
	// File numbers the files from 1, in the order of their creation.
	File   int   `json:"file,omitempty"`
	Offset int64 `json:"offset,omitempty"`
	Size   int64 `json:"size,omitempty"`
	// At is a position in the recording's data.
	At int64 `json:"at,omitempty"`
}

// Recording is one run of a program. Close it when done.
type Recording struct {
	Version    int      `json:"version"`
	Dir        Name     `json:"dir"`
	Command    []string `json:"command"`
	ExitStatus int      `json:"exit_status"`
	// Route is the path that led the job's working directory to Dir. Version 1 has none.
	Route Name `json:"route,omitempty"`
	// Mapped says that a file was written through mmap, whose stores arrive
	// late and merged: some states are missing.
	Mapped bool `json:"mapped,omitempty"`
	// Unseen has the other ways in which changes may have been missed. Each goes
	// on from "The job".
	Unseen []string `json:"unseen,omitempty"`
	// Beside has the names that the job made next to the directory and left there.
	Beside []Name `json:"beside,omitempty"`
	// Transient has those that it made there and removed again.
	Transient []Name `json:"transient,omitempty"`
	// Start is how many of the changes build the tree from before the run.
	Start   int      `json:"start"`
	Changes []Change `json:"changes"`

	file       *os.File
	base, size int64 // where the data lies in file
	err        error // the first failure to add something
}

// New starts a recording, with its data in a temporary file that has no name
// and so cannot outlive this process.
func New(dir string, command []string) (*Recording, error) {
	f, err := os.CreateTemp("", "commitcheck-data-")
	if err != nil {
		return nil, err
	}
	return &Recording{Version: version, Dir: Name(dir), Command: command, file: f}, os.Remove(f.Name())
}

// Close releases the recording's data.
func (r *Recording) Close() error { return r.file.Close() }

// Add appends c. Failures wait for Err, so that they never affect the program.
func (r *Recording) Add(c Change) {
	if len(r.Changes) == maxChanges {
		r.Fail(fmt.Errorf("more than %d changes; record a smaller job", maxChanges))
	}
	if r.err == nil {
		r.Changes = append(r.Changes, c)
	}
}

// AddData appends c with all of data as its bytes.
func (r *Recording) AddData(c Change, data io.Reader) {
	if r.err != nil {
		return
	}
	n, err := io.Copy(r.file, data)
	r.Fail(err)
	c.At = r.size
	c.Size = n
	r.size += n
	r.Add(c)
}

// Miss notes a way in which changes may have gone unseen.
func (r *Recording) Miss(how string) {
	if !slices.Contains(r.Unseen, how) {
		r.Unseen = append(r.Unseen, how)
	}
}

// Fail marks the recording as incomplete, unless err is nil.
func (r *Recording) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Err says why the recording is incomplete, if it is.
func (r *Recording) Err() error { return r.err }

// ReadAt reads the recording's data.
func (r *Recording) ReadAt(p []byte, at int64) (int, error) {
	n, err := r.file.ReadAt(p, r.base+at)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
