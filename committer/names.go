package committer

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// nameSet holds the paths of a write's files, and of their directories.
type nameSet map[string]fs.FileMode

// add refuses a file that could not be in one tree with those before it.
func (s nameSet) add(name string) error {
	if name == "." || !fs.ValidPath(name) {
		return fmt.Errorf("%q is not a clean UTF-8 path beneath the destination", name)
	}
	if _, taken := s[name]; taken {
		return fmt.Errorf("the write already has a file or directory named %q", name)
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if kind, taken := s[dir]; taken && !kind.IsDir() {
			return fmt.Errorf("%q is beneath the write's file %q", name, dir)
		}
		s[dir] = fs.ModeDir
	}
	s[name] = 0
	return nil
}

// checkName refuses a name that job commit could not give a file. Until then the
// file has another, so nothing else would notice before the data is written.
func (s staging) checkName(final string) error {
	elements := strings.Split(final, "/")
	if elements[0] == s.reserved {
		return fmt.Errorf("the name %s is the committer's own", s.reserved)
	}
	if !s.store.onDisk() {
		return nil
	}
	// A lookup stops at a missing directory, so each element needs its own.
	for _, name := range distinct(append(elements, final)) {
		if _, err := s.store.lstat(s.run + "/" + name); err != nil {
			return err
		}
	}
	return nil
}
