package faultfs_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"
	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// side is one of the two file systems that get the same calls.
type side struct {
	afero.Fs
	root                string
	exchange, noReplace func(a, b string) error
	open                []afero.File
}

func renameat2(flag uint) func(a, b string) error {
	return func(a, b string) error { return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, flag) }
}

// outcome reduces a call's results to what both sides must agree on.
func outcome(values ...any) string {
	var text []string
	for _, v := range values {
		var errno syscall.Errno
		if err, ok := v.(error); ok && errors.As(err, &errno) {
			v = errno
		} else if ok && errors.Is(err, fs.ErrClosed) {
			v = fs.ErrClosed
		} else if info, ok := v.(fs.FileInfo); ok && info.IsDir() {
			v = "dir"
		} else if ok {
			v = fmt.Sprint("file of ", info.Size())
		}
		text = append(text, fmt.Sprint(v))
	}
	return strings.Join(text, ", ")
}

func (s *side) tree(t *rapid.T) map[string]string {
	tree := map[string]string{}
	err := afero.Walk(s, s.root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			tree[path[len(s.root):]] = outcome(afero.ReadFile(s, path)) + outcome(info)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func drawPathCall(t *rapid.T) func(*side) string {
	path := rapid.SampledFrom([]string{"/a", "/b", "/a/a", "/a/b", "/b/a", "/c d%=数", "/a/a/a", "/a/b/a"})
	a, b := path.Draw(t, "a"), path.Draw(t, "b")
	flag := rapid.SampledFrom([]int{os.O_RDWR, os.O_WRONLY, os.O_RDONLY}).Draw(t, "access") | rapid.SampledFrom([]int{
		os.O_CREATE, 0, os.O_CREATE | os.O_TRUNC, os.O_CREATE | os.O_EXCL, os.O_CREATE | os.O_APPEND, os.O_TRUNC, os.O_APPEND,
	}).Draw(t, "flag")
	open := func(s *side, flag int) string {
		f, err := s.OpenFile(s.root+a, flag, 0o644)
		if err == nil {
			s.open = append(s.open, f)
		}
		return outcome(err)
	}
	return drawFrom(t, map[string]func(*side) string{
		"create":    func(s *side) string { return open(s, flag) },
		"open":      func(s *side) string { return open(s, os.O_RDONLY) },
		"mkdir":     func(s *side) string { return outcome(s.Mkdir(s.root+a, 0o755)) },
		"dirs":      func(s *side) string { return outcome(s.MkdirAll(s.root+a, 0o755)) },
		"file":      func(s *side) string { return outcome(afero.WriteFile(s, s.root+a, []byte(b), 0o644)) },
		"remove":    func(s *side) string { return outcome(s.Remove(s.root + a)) },
		"removeall": func(s *side) string { return outcome(s.RemoveAll(s.root + a)) },
		"rename":    func(s *side) string { return outcome(s.Rename(s.root+a, s.root+b)) },
		"exchange":  func(s *side) string { return outcome(s.exchange(s.root+a, s.root+b)) },
		"noreplace": func(s *side) string { return outcome(s.noReplace(s.root+a, s.root+b)) },
		"stat":      func(s *side) string { return outcome(s.Stat(s.root + a)) },
	})
}

func drawFileCall(t *rapid.T) func(afero.File) string {
	data := rapid.StringOfN(rapid.RuneFrom([]rune("xyz")), 0, 5, -1).Draw(t, "data")
	n := rapid.Int64Range(0, 8).Draw(t, "n")
	whence := rapid.IntRange(io.SeekStart, io.SeekEnd).Draw(t, "whence")
	return drawFrom(t, map[string]func(afero.File) string{
		"append":   func(f afero.File) string { return outcome(f.WriteString(data)) },
		"close":    func(f afero.File) string { return outcome(f.Close()) },
		"stat":     func(f afero.File) string { return outcome(f.Stat()) },
		"sync":     func(f afero.File) string { return outcome(f.Sync()) },
		"truncate": func(f afero.File) string { return outcome(f.Truncate(n - 1)) },
		"writeat": func(f afero.File) string {
			n, err := f.WriteAt([]byte(data+"w"), n)
			return outcome(n, err != nil) // package os has an error of its own for O_APPEND
		},
		"read": func(f afero.File) string {
			buf := make([]byte, n)
			return outcome(f.Read(buf)) + string(buf)
		},
		"readat": func(f afero.File) string {
			buf := make([]byte, 1+len(data))
			return outcome(f.ReadAt(buf, n)) + string(buf)
		},
		"seek": func(f afero.File) string {
			if info, err := f.Stat(); err == nil && info.IsDir() { // offsets in a directory are opaque
				if _, err := f.Seek(0, io.SeekStart); err != nil {
					return outcome(err)
				}
				names, err := f.Readdirnames(-1)
				slices.Sort(names)
				_, rewindErr := f.Seek(0, io.SeekStart)
				return outcome(names, err, rewindErr)
			}
			return outcome(f.Seek(n-2, whence))
		},
	})
}

func drawFrom[F any](t *rapid.T, calls map[string]F) F {
	var names []string
	for name := range calls {
		names = append(names, name)
	}
	slices.Sort(names)
	return calls[rapid.SampledFrom(names).Draw(t, "call")]
}

func TestLocalBehavesAsOsFs(t *testing.T) {
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		root, err := os.MkdirTemp(base, "")
		testenv.Must(t, err)
		mem := faultfs.New(faultfs.Local)
		testenv.Must(t, mem.Mkdir("/root", 0o755))
		if rapid.Bool().Draw(t, "journal") {
			mem.Settle()
		}
		want := &side{Fs: afero.NewOsFs(), root: root, exchange: renameat2(unix.RENAME_EXCHANGE), noReplace: renameat2(unix.RENAME_NOREPLACE)}
		got := &side{Fs: mem, root: "/root", exchange: mem.Exchange, noReplace: mem.RenameNoReplace}
		defer func() {
			for _, f := range want.open {
				_ = f.Close()
			}
		}()
		same := func(want, got any) {
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("-OsFs +faultfs:\n%s", diff)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"by path": func(t *rapid.T) {
				call := drawPathCall(t)
				same(call(want), call(got))
			},
			"by handle": func(t *rapid.T) {
				if len(want.open) == 0 {
					t.Skip()
				}
				i := len(want.open) - 1 - rapid.IntRange(0, len(want.open)-1).Draw(t, "file")
				call := drawFileCall(t)
				same(call(want.open[i]), call(got.open[i]))
			},
			"": func(t *rapid.T) { same(want.tree(t), got.tree(t)) },
		})
	})
}
