package store

import (
	"slices"
	"syscall"
)

// Verb names a step that every store performs atomically.
type Verb uint8

// The verbs. Those before Mkdir change no file and no name.
const (
	Stat        Verb = iota // kind and size of Path
	List                    // the entries of the directory Path
	Scan                    // everything beneath Path: the plan of a rename or delete that is not atomic
	Read                    // the content of Path, or of Handle
	ListUploads             // the pending uploads beneath Path
	Sync                    // make Handle's data, or a directory's names, survive power loss
	Close                   // release Handle

	Mkdir
	Open     // bind Handle to Path, creating or emptying the file as Flags say
	Write    // put Data at Offset of Handle
	Truncate // make Handle Offset bytes long
	Put      // create the object Path, whole, from Data
	Copy     // copy the object Path to To
	Rename
	Exchange
	Remove
	StartUpload    // park Data, out of sight, for the object Path
	CompleteUpload // publish the upload of Path whose id is Data
	AbortUpload    // drop the upload of Path whose id is Data
)

// Mutates reports whether a step with this verb can change a file, a name or an upload.
func (v Verb) Mutates() bool { return v >= Mkdir }

// Flags modify a verb.
type Flags uint16

// The flags.
const (
	Parents   Flags = 1 << iota // create missing ancestors of the path that is created
	Create                      // Open: create the file if it is absent
	Exclusive                   // Open, Put, Rename: fail if the target exists
	Empty                       // Open: truncate
	Append                      // Write: at the end, whatever Offset says
	Writable                    // Open: for writing
	Recursive                   // Remove: with all beneath
	Hadoop                      // Hadoop's rules apply, not those of package os
	Boolean                     // the caller tells "returned false" from "failed"
	Part                        // continues an operation that an earlier step began
	Moving                      // one of the several steps of a rename
	Deleting                    // one of the several steps of a recursive delete
	Midway                      // a change that follows another within one write, rename or delete
)

// Op is one step. Paths are clean, absolute and slash-separated.
//
// A step looks up the ancestors of Path and To, creates them only under
// Parents, and otherwise reads or changes nothing outside the subtrees at Path
// and To. The search derives which steps commute from that promise.
type Op struct {
	Verb  Verb
	Flags Flags
	// Handle is an open file of the calling process, or 0. Path is then the
	// name under which it was opened.
	Handle uint32
	Offset int64
	Path   string
	To     string
	Data   string
	// Lag is the path that a lagging listing gets wrong; see Tree.Lags.
	Lag string
}

// FollowsHandle reports whether op acts on an open file under whatever name that
// has now, which Tree.Resolve tells.
func (op *Op) FollowsHandle() bool { return op.Handle != 0 && op.Verb != Open && op.Verb != Close }

// ContinuesDelete reports whether op is a step of a recursive delete, and not its first.
func (op *Op) ContinuesDelete() bool { return op.Flags&(Deleting|Part) == Deleting|Part }

// CreatesExclusively reports whether op creates Path, and fails if that exists.
func (op *Op) CreatesExclusively() bool {
	return op.Verb == Mkdir && op.Flags&Parents == 0 || (op.Verb == Open || op.Verb == Put) && op.Flags&Exclusive != 0
}

// Entry is one name in a listing.
type Entry struct {
	Name string
	Dir  bool
	Size int64
}

// Result is the store's answer to an Op.
type Result struct {
	// Err is 0 on success. An injected failure is EIO, and Crashed ends a process.
	Err syscall.Errno
	// False is a Boolean step's "returned false".
	False bool
	// Changed says that a file, name or upload changed. The caller never sees it.
	Changed bool
	Dir     bool
	Size    int64
	Data    string
	Entries []Entry
}

// Crashed is the answer to every step of a process that has been stopped.
const Crashed = syscall.ECANCELED

// Equal reports whether a process could not tell r from o.
func (r *Result) Equal(o *Result) bool {
	return r.Err == o.Err && r.False == o.False && r.Dir == o.Dir && r.Size == o.Size &&
		r.Data == o.Data && slices.Equal(r.Entries, o.Entries)
}
