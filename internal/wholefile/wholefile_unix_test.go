//go:build unix

package wholefile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var ours Format = func(content *io.SectionReader) error {
	data, err := io.ReadAll(content)
	if !strings.HasPrefix(string(data), "ours") {
		return errors.New("it is not ours")
	}
	return err
}

func fillNew(w io.Writer) error {
	_, err := io.WriteString(w, "ours, new")
	return err
}

func create(t *testing.T, path, content string, mode fs.FileMode) {
	t.Helper()
	testenv.Must(t, os.WriteFile(path, []byte(content), 0o600))
	testenv.Must(t, os.Chmod(path, mode))
}

func wantFile(t *testing.T, path, content string, mode fs.FileMode) {
	t.Helper()
	info, err := os.Lstat(path)
	testenv.Must(t, err)
	if data, _ := os.ReadFile(path); string(data) != content || info.Mode() != mode {
		t.Errorf("%s has %q and mode %v, want %q and %v", path, data, info.Mode(), content, mode)
	}
}

func inEmptyDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	umask := syscall.Umask(0o027)
	t.Cleanup(func() { syscall.Umask(umask) })
}

func TestModes(t *testing.T) {
	inEmptyDirectory(t)
	testenv.Must(t, ours.Write("new", fillNew))
	wantFile(t, "new", "ours, new", 0o640)
	testenv.Must(t, ours.WritePrivate("private", fillNew))
	wantFile(t, "private", "ours, new", 0o600)
	for _, mode := range []fs.FileMode{0o666, 0o600, 0o444, 0o775} {
		create(t, "f", "ours, old", mode)
		testenv.Must(t, ours.Write("f", fillNew))
		wantFile(t, "f", "ours, new", mode)
		testenv.Must(t, ours.WritePrivate("f", fillNew))
		wantFile(t, "f", "ours, new", 0o600)
	}
}

func TestTheOwnerIsKept(t *testing.T) {
	inEmptyDirectory(t)
	create(t, "f", "", 0o644)
	_ = os.Chown("f", 1234, 5678) // works for root, who alone could lose the owner
	before, _ := os.Stat("f")
	testenv.Must(t, ours.Write("f", fillNew))
	after, _ := os.Stat("f")
	if was, now := before.Sys().(*syscall.Stat_t), after.Sys().(*syscall.Stat_t); was.Uid != now.Uid || was.Gid != now.Gid {
		t.Errorf("the owner was %d:%d, and is %d:%d", was.Uid, was.Gid, now.Uid, now.Gid)
	}
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	inEmptyDirectory(t)
	create(t, "theirs", "notes", 0o644)
	create(t, "f", "ours, old", 0o644)
	if err := ours.Write("theirs", fillNew); err == nil || !strings.Contains(err.Error(), "will not replace theirs: it is not ours") {
		t.Errorf("got %v", err)
	}
	if err := ours.Write("f", func(w io.Writer) error { return errors.Join(fillNew(w), io.ErrShortWrite) }); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	wantFile(t, "theirs", "notes", 0o644)
	wantFile(t, "f", "ours, old", 0o644)
	if files, _ := os.ReadDir("."); len(files) != 2 {
		t.Errorf("the directory has %v", files)
	}
}

func TestLinksAreFollowedAsTheKernelDoes(t *testing.T) {
	inEmptyDirectory(t)
	testenv.Must(t, os.MkdirAll("far/inner", 0o777))
	testenv.Must(t, os.Symlink("far/inner", "link"))
	testenv.Must(t, os.Symlink("../absent", "far/inner/dangling"))
	testenv.Must(t, os.Symlink("loop", "loop"))
	create(t, "x", "a bystander", 0o644)
	for path, want := range map[string]string{"link/../x": "far/x", "link/dangling": "far/absent"} {
		testenv.Must(t, ours.Write(path, fillNew))
		wantFile(t, want, "ours, new", 0o640)
	}
	wantFile(t, "x", "a bystander", 0o644)
	for path, want := range map[string]string{
		"loop": "too many levels", "absent/../y": "its directory does not exist", "x/y": "not a directory",
		"y/": "it names a directory", "link": "it is a directory", "": "the name is empty",
	} {
		if err := ours.Check(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", path, err, want)
		}
	}
}

func TestOverlappingUpdatesLoseNothing(t *testing.T) {
	inEmptyDirectory(t)
	const updates = 20
	var wg sync.WaitGroup
	for range updates {
		wg.Go(func() {
			if err := ours.Update("f", func(old []byte) ([]byte, error) { return append(old, "ours"...), nil }); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	wantFile(t, "f", strings.Repeat("ours", updates), 0o640)
}
