package tracer

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/commitcheck/commitcheck/internal/realpath"
)

// Thread is the id of a traced thread. Its methods say what the arguments of
// its calls refer to.
type Thread int

func (t Thread) proc(name string) string { return "/proc/" + strconv.Itoa(int(t)) + "/" + name }

// Read fills p from the thread's memory.
func (t Thread) Read(address uint64, p []byte) error {
	return t.gather([]unix.RemoteIovec{{Base: uintptr(address), Len: len(p)}}, p)
}

// ReadVector fills p from the buffers in an array of struct iovec, as writev takes.
func (t Thread) ReadVector(address, count uint64, p []byte) error {
	const iovecSize = 16
	raw := make([]byte, count*iovecSize)
	if err := t.Read(address, raw); err != nil {
		return err
	}
	buffers := make([]unix.RemoteIovec, count)
	for i := range buffers {
		buffers[i].Base = uintptr(binary.NativeEndian.Uint64(raw[i*iovecSize:]))
		buffers[i].Len = int(binary.NativeEndian.Uint64(raw[i*iovecSize+8:]))
	}
	return t.gather(buffers, p)
}

func (t Thread) gather(buffers []unix.RemoteIovec, p []byte) error {
	n, err := t.readSome(buffers, p)
	if err == nil && n < len(p) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (t Thread) readSome(buffers []unix.RemoteIovec, p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	local := unix.Iovec{Base: &p[0]}
	local.SetLen(len(p))
	return unix.ProcessVMReadv(int(t), []unix.Iovec{local}, buffers, 0)
}

// ReadString reads a C string no longer than a path. The page after its first may not be mapped, so
// that one is asked for separately.
func (t Thread) ReadString(address uint64) (string, error) {
	var text [unix.PathMax]byte
	first := len(text) - int(address%uint64(len(text)))
	n, err := t.readSome([]unix.RemoteIovec{
		{Base: uintptr(address), Len: first},
		{Base: uintptr(address) + uintptr(first), Len: len(text) - first},
	}, text[:])
	if err != nil {
		return "", err
	}
	path, _, terminated := bytes.Cut(text[:n], []byte{0})
	if !terminated {
		return "", unix.ENAMETOOLONG
	}
	return string(path), nil
}

// Resolve returns a path, free of symbolic links, to what the string at address
// names, relative to the directory descriptor dirFD or AT_FDCWD. It fills in
// where the lookup begins.
func (t Thread) Resolve(dirFD int, address uint64, lookup realpath.Lookup) (string, error) {
	name, err := t.ReadString(address)
	if err != nil {
		return "", err
	}
	lookup.Thread = int(t)
	lookup.Root, err = t.Locate(t.proc("root"))
	if err != nil {
		return "", err
	}
	if path.IsAbs(name) {
		return lookup.Resolve(name)
	}
	start := t.Descriptor(dirFD)
	if dirFD == unix.AT_FDCWD {
		start = t.proc("cwd")
	}
	if lookup.MayEnter != nil {
		if err := lookup.MayEnter(start); err != nil {
			return "", err
		}
	}
	lookup.Start, err = t.Locate(start)
	if err != nil {
		return "", err
	}
	return lookup.Resolve(name)
}

var ourMounts = sync.OnceValues(func() (string, error) { return os.Readlink("/proc/self/ns/mnt") })

// Locate returns the path of what one of the thread's links in /proc leads to.
// If the thread has other mounts than we, that is a path through its root there.
func (t Thread) Locate(link string) (string, error) {
	target, err := os.Readlink(link)
	if err != nil {
		return "", err
	}
	ours, _ := ourMounts()
	theirs, err := os.Readlink(t.proc("ns/mnt"))
	if err != nil || theirs == ours {
		return target, err
	}
	root, err := os.Readlink(t.proc("root"))
	return path.Join(t.proc("root"), strings.TrimPrefix(target, root)), err
}

// Descriptor returns a link that leads to an open file, even to one with no name.
func (t Thread) Descriptor(fd int) string { return t.proc("fd/" + strconv.Itoa(fd)) }

// Position returns a descriptor's file offset and its flags, such as O_APPEND.
func (t Thread) Position(fd int) (offset int64, flags int, err error) {
	info, err := unix.Open(t.proc("fdinfo/"+strconv.Itoa(fd)), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, 0, err
	}
	defer unix.Close(info)
	var text [64]byte
	n, err := unix.Read(info, text[:])
	if err != nil {
		return 0, 0, err
	}
	_, err = fmt.Sscanf(string(text[:n]), "pos: %d\nflags: %o", &offset, &flags)
	return offset, flags, err
}

// Mapping is a shared mapping of a file.
type Mapping struct {
	Start, End uint64 // addresses
	Offset     uint64 // in the file
	Inode      uint64
	Name       string // up to its first space
}

// SharedMappings lists those of the thread's process.
func (t Thread) SharedMappings() ([]Mapping, error) {
	maps, err := os.Open(t.proc("maps"))
	if err != nil {
		return nil, err
	}
	defer maps.Close()
	var mappings []Mapping
	lines := bufio.NewScanner(maps)
	for lines.Scan() {
		// The permissions follow the addresses, and end in "s" or "p".
		_, rest, _ := bytes.Cut(lines.Bytes(), []byte(" "))
		if len(rest) < 4 || rest[3] != 's' {
			continue
		}
		var m Mapping
		var permissions, device string
		_, err := fmt.Sscanf(lines.Text(), "%x-%x %s %x %s %d %s", &m.Start, &m.End, &permissions, &m.Offset, &device, &m.Inode, &m.Name)
		if err == nil {
			mappings = append(mappings, m)
		}
	}
	return mappings, lines.Err()
}
