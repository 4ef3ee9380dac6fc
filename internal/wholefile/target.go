package wholefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/commitcheck/commitcheck/internal/realpath"
)

// Target is where the output for a path goes.
type Target struct {
	// Path has no symbolic link in it, but for a descriptor's own.
	Path string
	// Info describes what is there now, and is nil if nothing is.
	Info fs.FileInfo
	// Stream says that it is added to, and not replaced.
	Stream bool

	// descriptor is the open descriptor to write through, if there is one.
	descriptor *int
}

// Locate follows path as the kernel would to create a file there, and says why
// nothing can be written if that is so.
func Locate(path string) (Target, error) {
	t, err := locate(path)
	if err != nil {
		return t, cannotWrite(path, err)
	}
	return t, nil
}

// Conflicts reports whether two targets are one file, which need not exist yet,
// and that file cannot take both outputs.
func (t Target) Conflicts(other Target) bool {
	if t.Info == nil && other.Info == nil {
		return filepath.Base(t.Path) == filepath.Base(other.Path) && sameFile(filepath.Dir(t.Path), filepath.Dir(other.Path))
	}
	return os.SameFile(t.Info, other.Info) && (!t.takesSeveral() || !other.takesSeveral())
}

// takesSeveral is false for a named pipe, whose reader leaves after the first output.
func (t Target) takesSeveral() bool {
	return t.Stream && (isDescriptor(t.Path) || t.Info.Mode().Type() != fs.ModeNamedPipe)
}

func locate(path string) (Target, error) {
	if path == "" {
		return Target{}, errors.New("the name is empty")
	}
	info, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return Target{}, err
	case err != nil:
	case info.IsDir():
		return Target{}, errors.New("it is a directory")
	case info.Mode().Type() == fs.ModeDevice:
		return Target{}, errors.New("it is a block device")
	}
	path, err = followLinks(path)
	switch {
	case err != nil:
		return Target{}, err
	case isDescriptor(path):
		return descriptorTarget(path, info)
	case info == nil || info.Mode().IsRegular():
		return Target{Path: path, Info: info}, canCreateIn(filepath.Dir(path))
	case info.Mode().Type() == fs.ModeSocket:
		return Target{}, errors.New("it is a socket, which cannot be opened by name")
	}
	return Target{Path: path, Info: info, Stream: true}, nil
}

// followLinks is filepath.EvalSymlinks for a file that need not exist, and stops
// at a descriptor. Unlike realpath.Of, it refuses a directory that is missing or
// that a link under /proc only seems to lead to, where a write would go astray.
func followLinks(path string) (string, error) {
	const separator = string(filepath.Separator)
	for range realpath.MaxLinks + 1 {
		dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), separator))
		dir, err := realDirectory(dir + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		link, err := os.Readlink(path)
		switch {
		case err != nil || isDescriptor(path):
			return path, nil
		case filepath.IsAbs(link):
			path = link
		default:
			path = dir + separator + link
		}
	}
	return "", errors.New("too many levels of symbolic links")
}

func realDirectory(dir string) (string, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("its directory does not exist")
	case err != nil:
		return "", err
	case !sameFile(dir, resolved): // a link such as /proc/PID/root does not lead where it reads
		return "", errors.New("its directory has no path in this process's file system")
	}
	return resolved, nil
}

func sameFile(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB)
}
