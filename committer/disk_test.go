package committer_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// atomicKind is swap or log.
type atomicKind struct {
	name string
	new  func() committer.Committer
}

var (
	swapKind = atomicKind{"swap", committer.Swap}
	logKind  = atomicKind{"log", committer.Log}
)

// eachKindOnDisk runs test for swap and for log, each in an empty directory.
func eachKindOnDisk(t *testing.T, test func(t *testing.T, kind atomicKind, dir string)) {
	for _, kind := range []atomicKind{swapKind, logKind} {
		t.Run(kind.name, func(t *testing.T) { test(t, kind, linuxDir(t)) })
	}
}

func linuxDir(t testing.TB) string {
	if runtime.GOOS != "linux" {
		t.Skip("swap overwrites only on Linux")
	}
	return t.TempDir()
}

func (k atomicKind) options(mode committer.Mode) committer.Options {
	return committer.Options{Mode: mode, Log: k.name == "log"}
}

func diskJob(dest string, mode committer.Mode, write string) committer.Job {
	j := newJob(afero.NewOsFs(), mode, write)
	j.Dest = dest
	return j
}

// publish is a Write of one file, which holds content.
func publish(dest, id string, options committer.Options, content string) (already bool, err error) {
	w, err := committer.Begin(dest, id, options)
	if err != nil {
		return false, err
	}
	err = errors.Join(w.WriteFile("p=0/file", []byte(content)), w.Commit())
	return w.AlreadyCommitted(), err
}

func mustPublish(t testing.TB, dest, id string, options committer.Options, content string) (already bool) {
	t.Helper()
	already, err := publish(dest, id, options, content)
	testenv.Must(t, err)
	return already
}

// read returns the sorted contents of what a reader finds. Without a log, ReadLog is a listing.
func read(t testing.TB, dest string) []string {
	t.Helper()
	paths, err := committer.ReadLog(afero.NewOsFs(), dest)
	testenv.Must(t, err)
	var contents []string
	for _, p := range paths {
		data, err := os.ReadFile(p)
		testenv.Must(t, err)
		contents = append(contents, string(data))
	}
	slices.Sort(contents)
	return contents
}

// tree returns the type, permissions and content of everything beneath dir, by path.
func tree(t testing.TB, dir string) map[string]string {
	t.Helper()
	entries := map[string]string{}
	testenv.Must(t, filepath.WalkDir(dir, func(p string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := os.Lstat(p)
		if err != nil {
			return err
		}
		data, _ := os.ReadFile(p) // a directory has none
		entries[p] = info.Mode().String() + " " + string(data)
		return nil
	}))
	return entries
}

// scratchIn returns the scratch of writes to dir/out.
func scratchIn(t testing.TB, dir string) []string {
	t.Helper()
	beside, err := filepath.Glob(dir + "/.out.swap@*")
	testenv.Must(t, err)
	inside, err := filepath.Glob(dir + "/out/_staging@*")
	testenv.Must(t, err)
	return append(beside, inside...)
}

func putFile(t testing.TB, p, content string) {
	t.Helper()
	testenv.Must(t, os.MkdirAll(filepath.Dir(p), 0o777))
	testenv.Must(t, os.WriteFile(p, []byte(content), 0o666))
}
