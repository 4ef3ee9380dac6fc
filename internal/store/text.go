package store

import (
	"fmt"
	"syscall"
)

var verbNames = [...]string{
	Stat: "stat", List: "list", Scan: "scan", Read: "read", ListUploads: "list-uploads", Sync: "sync",
	Close: "close", Mkdir: "mkdir", Open: "open", Write: "write", Truncate: "truncate", Put: "put",
	Copy: "copy", Rename: "rename", Exchange: "exchange", Remove: "delete", StartUpload: "start-upload",
	CompleteUpload: "complete-upload", AbortUpload: "abort-upload",
}

func (v Verb) String() string { return verbNames[v] }

// Name is the verb as a trace prints it.
func (o *Op) Name() string {
	switch {
	case o.Verb == Open && o.Flags&Create != 0:
		return "create"
	case o.Verb == Mkdir && o.Flags&Parents != 0:
		return "mkdirs"
	}
	return o.Verb.String()
}

func (o Op) String() string {
	if o.To == "" {
		return o.Name() + " " + o.Path
	}
	return o.Name() + " " + o.Path + " " + o.To
}

// errorNames are the same on every platform, which an Errno's text is not.
var errorNames = map[syscall.Errno]string{
	syscall.ENOENT: "not found", syscall.EEXIST: "already exists", syscall.ENOTDIR: "not a directory",
	syscall.EISDIR: "is a directory", syscall.ENOTEMPTY: "not empty", syscall.EIO: "I/O error",
	syscall.ENOTSUP: "not supported", Crashed: "crashed",
}

// Describe tells r, the result of o, in a few words. Plain success is "".
func (o *Op) Describe(r *Result) string {
	switch {
	case errorNames[r.Err] != "":
		return errorNames[r.Err]
	case r.Err != 0:
		return r.Err.Error()
	case r.False:
		return "false"
	case o.Verb == List || o.Verb == ListUploads || o.Verb == Scan && r.Dir:
		if len(r.Entries) == 1 {
			return "1 entry"
		}
		return fmt.Sprintf("%d entries", len(r.Entries))
	case o.Verb == Rename && r.Dir:
		return "a directory, to be moved file by file"
	case r.Dir && o.Verb != Open:
		return "directory"
	case o.Verb == Stat || o.Verb == Scan:
		return "file"
	}
	return ""
}
