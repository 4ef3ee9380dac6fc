// Package realpath resolves a path as the kernel does. Unlike filepath.Abs, it
// takes ".." to the parent of the directory that a symbolic link has led to.
//
// [Clean], [Abs] and [Existing] work on any system. [Of] and [Lookup] follow
// Linux's rules, also for another process and for a path that does not exist yet.
package realpath

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

// MaxLinks is how many symbolic links Linux follows in one path.
const MaxLinks = 40

// Of returns the absolute path, free of symbolic links, that name leads to.
func Of(name string) (string, error) {
	lookup := Lookup{Root: "/", Thread: os.Getpid(), FollowLast: true}
	if !path.IsAbs(name) {
		start, err := syscall.Getwd() // os.Getwd trusts $PWD, which may hold links
		if err != nil {
			return "", fmt.Errorf("cannot find the working directory: %w", err)
		}
		lookup.Start = start
	}
	return lookup.Resolve(name)
}

// Lookup is what the meaning of a path depends on.
type Lookup struct {
	// Root and Start are the real paths at which absolute and relative paths begin.
	Root, Start string
	// Thread is the one that /proc/self stands for.
	Thread int
	// FollowLast says that a symbolic link in the last component is followed.
	FollowLast bool
	// MayEnter, if set, is asked before anything is looked up in a directory.
	MayEnter func(dir string) error
}

// Resolve returns the real path of name. A component that does not exist is
// taken for a directory that will.
func (l Lookup) Resolve(name string) (string, error) {
	resolved := l.Start
	if path.IsAbs(name) {
		resolved = l.Root
	}
	links := 0
	for rest := name; rest != ""; {
		var component string
		component, rest, _ = strings.Cut(strings.TrimLeft(rest, "/"), "/")
		next := path.Join(resolved, component)
		if next == resolved || component == ".." && resolved == l.Root {
			continue
		}
		if (component == "self" || component == "thread-self") && resolved == path.Join(l.Root, "proc") {
			resolved = fmt.Sprint("/proc/", l.Thread)
			continue
		}
		if l.MayEnter != nil {
			if err := l.MayEnter(resolved); err != nil {
				return "", err
			}
		}
		isLast := strings.Trim(rest, "/") == ""
		if isLast && !l.FollowLast {
			return next, nil
		}
		target, err := os.Readlink(next)
		if err != nil || component == ".." {
			resolved = next
			continue
		}
		links++
		if links > MaxLinks {
			return "", &fs.PathError{Op: "resolve", Path: name, Err: syscall.ELOOP}
		}
		if path.IsAbs(target) {
			resolved = l.Root
		}
		rest = target + "/" + rest
	}
	return resolved, nil
}

// Directory is Of for a directory to watch, which is there or could be made.
func Directory(name string) (string, error) {
	dir, err := Of(name)
	if err != nil {
		return "", err
	}
	if dir == "/" {
		return "", fmt.Errorf("%s is the root directory; give the one that the job writes", name)
	}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("%s is not a directory", name)
	}
	return dir, nil
}
