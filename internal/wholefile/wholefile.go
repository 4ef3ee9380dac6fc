// Package wholefile writes files that appear whole or not at all, and that
// replace nothing but an earlier file of their own format.
//
// A stream, such as a pipe, a terminal or whatever /dev/stdout stands for, is
// never replaced or truncated: the output follows what it already has.
package wholefile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Format is a kind of file that we write. It returns nil if the content of an
// existing file is of that kind, and otherwise says what is wrong with it.
type Format func(content *io.SectionReader) error

// Check finds the usual reasons why Write would fail, so that a command can
// refuse a path before its work rather than after.
func (f Format) Check(path string) error {
	_, err := f.target(path)
	return err
}

// Write puts what fill writes at path. A file that it replaces must be empty or
// of the format, and passes on its mode and, where allowed, its owner. On an
// error, that file is as it was.
func (f Format) Write(path string, fill func(io.Writer) error) error {
	return f.write(path, false, fill)
}

// WritePrivate is Write for a file that only its owner may read, whatever the
// mode of the one that it replaces. A stream keeps its mode.
func (f Format) WritePrivate(path string, fill func(io.Writer) error) error {
	return f.write(path, true, fill)
}

// Update is Write for content that depends on the file that it replaces, which
// change gets as Read returns it. On Unix, updates of one file take turns.
func (f Format) Update(path string, change func(old []byte) ([]byte, error)) error {
	t, err := f.target(path)
	if err != nil {
		return err
	}
	if !t.Stream {
		defer lockDirectory(filepath.Dir(t.Path))()
	}
	old, err := f.Read(path)
	if err != nil {
		return err
	}
	content, err := change(old)
	if err != nil {
		return err
	}
	return f.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Read returns the content that Write would replace: none, for a stream or a new file.
func (f Format) Read(path string) ([]byte, error) {
	t, err := f.target(path)
	if err != nil || t.Stream || t.Info == nil {
		return nil, err
	}
	return os.ReadFile(t.Path)
}

// target locates path, and refuses a file there that is of another format.
func (f Format) target(path string) (Target, error) {
	t, err := Locate(path)
	switch {
	case err != nil:
		return t, err
	case os.IsPathSeparator(path[len(path)-1]):
		return t, cannotWrite(path, errors.New("it names a directory"))
	case t.Stream || t.Info == nil || t.Info.Size() == 0:
		return t, nil
	}
	file, err := os.Open(t.Path)
	if err != nil {
		return t, cannotWrite(path, err)
	}
	defer file.Close()
	info, err := file.Stat() // another update may have replaced it since
	if err != nil {
		return t, cannotWrite(path, err)
	}
	if err := f(io.NewSectionReader(file, 0, info.Size())); err != nil {
		return t, fmt.Errorf("will not replace %s: %w; choose another name, or delete it first", path, err)
	}
	return t, nil
}

func (f Format) write(path string, private bool, fill func(io.Writer) error) error {
	t, err := f.target(path)
	if err != nil {
		return err
	}
	if t.Stream {
		err = t.append(fill)
	} else {
		err = t.replace(private, fill)
	}
	if err != nil {
		return cannotWrite(path, err)
	}
	return nil
}

func (t Target) append(fill func(io.Writer) error) error {
	file, err := t.openStream()
	if err != nil {
		return err
	}
	err = fill(file)
	return cmp.Or(err, file.Close())
}

func (t Target) replace(private bool, fill func(io.Writer) error) error {
	perm := fs.FileMode(0o666)
	if private || t.Info != nil {
		perm = 0o600 // nobody else may open it before it has its final mode
	}
	temp := filepath.Join(filepath.Dir(t.Path), ".commitcheck-"+rand.Text())
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	err = fill(file)
	if err == nil && t.Info != nil && !private {
		err = inherit(file, t.Info)
	}
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(temp, t.Path)
}

// inherit gives file the owner and mode of old.
func inherit(file *os.File, old fs.FileInfo) error {
	copyOwner(file, old) // first, since it clears the set-id bits
	info, err := file.Stat()
	if err != nil || info.Mode() == old.Mode() { // a file system with fixed modes may refuse any chmod
		return err
	}
	return file.Chmod(old.Mode())
}

// cannotWrite leaves out the system call's own path, which may be a temporary one.
func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}
