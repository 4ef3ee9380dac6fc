package faultfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

var stores = []faultfs.Store{faultfs.HDFS, faultfs.Local, faultfs.S3, faultfs.GCS, faultfs.S3Eventual}

type files = map[string]string

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func failsWith(t *testing.T, want, got error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got error %v, want %v", got, want)
	}
}

func write(fsys afero.Fs, name, data string) error {
	return afero.WriteFile(fsys, name, []byte(data), 0o644)
}

func holding(t *testing.T, s faultfs.Store, tree files) *faultfs.FS {
	fsys := faultfs.New(s)
	for name, data := range tree {
		dir, file := path.Split(name)
		testenv.Must(t, fsys.MkdirAll(dir, 0o755))
		if file != "" {
			testenv.Must(t, write(fsys, name, data))
		}
	}
	return fsys
}

func onEveryStore(t *testing.T, test func(t *testing.T, s faultfs.Store)) {
	for _, s := range stores {
		t.Run(s.String(), func(t *testing.T) { test(t, s) })
	}
}

func TestPassesFstest(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s faultfs.Store) {
		fsys := holding(t, s, files{"/a": "hello", "/d/e/f": "world", "/d/zero": "", "/d/x y%=数": "z", "/empty/": ""})
		testenv.Must(t, fstest.TestFS(afero.NewIOFS(fsys), "a", "d/e/f", "d/zero", "d/x y%=数", "empty"))
	})
}

func TestNamesAreCleaned(t *testing.T) {
	fsys := holding(t, faultfs.HDFS, files{"/d/.f": "x"})
	for _, name := range []string{"d/.f", "/d//.f", "./d/./.f", "/../d/e/../.f", "/d/.f/"} {
		info, err := fsys.Stat(name)
		testenv.Must(t, err)
		equal(t, ".f", info.Name())
	}
	_, err := fsys.Stat("")
	failsWith(t, fs.ErrNotExist, err)
	failsWith(t, fs.ErrNotExist, fsys.Rename("/d", ""))
	testenv.Must(t, fsys.RemoveAll(""))
	equal(t, files{"/d/.f": "x"}, fsys.Files())
}

func TestRenameAndRemoveAllKeepTheShape(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s faultfs.Store) {
		fsys := holding(t, s, files{"/a/f": "1", "/a/d/g": "2", "/a/d/e/": "", "/a/d-e/": "", "/a-b": "3"})
		before := fsys.Snapshot()
		testenv.Must(t, fsys.Rename("/a", "/b"))
		equal(t, files{"/b/f": "1", "/b/d/g": "2", "/b/d/e/": "", "/b/d-e/": "", "/a-b": "3"}, fsys.Files())
		testenv.Must(t, fsys.RemoveAll("/b"))
		testenv.Must(t, fsys.RemoveAll("/b"))
		equal(t, files{"/a-b": "3"}, fsys.Files())
		equal(t, 5, len(before.Files()))
	})
}

func TestOneExclusiveCreateWins(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s faultfs.Store) {
		fsys := faultfs.New(s)
		fsys.SetTrace(true)
		var wins atomic.Int32
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				for i := range 200 {
					f, err := fsys.OpenFile(fmt.Sprint("/", i), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
					if err == nil {
						_, err = fmt.Fprint(f, i)
						err = errors.Join(err, f.Close())
					}
					if err == nil {
						wins.Add(1)
					}
					fsys.Snapshot()
				}
			})
		}
		wg.Wait()
		equal(t, int32(200), wins.Load())
		for name, data := range fsys.Files() {
			equal(t, name, "/"+data)
		}
	})
}

func TestManyOpenFilesStayApart(t *testing.T) {
	fsys := faultfs.New(faultfs.Local)
	var open []afero.File
	for i := range 200 {
		f, err := fsys.Create(fmt.Sprint("/", i))
		testenv.Must(t, err)
		open = append(open, f)
	}
	for _, f := range open {
		_, err := f.WriteString(f.Name())
		testenv.Must(t, errors.Join(err, f.Close()))
	}
	for name, data := range fsys.Files() {
		equal(t, name, data)
	}
}

func TestFileSizeIsLimited(t *testing.T) {
	f, err := faultfs.New(faultfs.Local).Create("/f")
	testenv.Must(t, err)
	failsWith(t, syscall.EFBIG, f.Truncate(1<<62))
	_, err = f.WriteAt([]byte("xx"), 1<<63-1)
	failsWith(t, syscall.EFBIG, err)
}

func TestCrashesLeaveWhatTheStoreWould(t *testing.T) {
	before := files{"/a/f": "1", "/a/g": "2"}
	rename := func(fsys *faultfs.FS) error { return fsys.Rename("/a", "/b") }
	remove := func(fsys *faultfs.FS) error { return fsys.RemoveAll("/a") }
	rewrite := func(fsys *faultfs.FS) error { return write(fsys, "/a/f", "wxyz") }
	for _, c := range []struct {
		store faultfs.Store
		fault faultfs.Fault
		call  func(*faultfs.FS) error
		left  files
	}{
		{faultfs.HDFS, faultfs.Fault{Kind: faultfs.Crash, Op: "rename", Path: "/b"}, rename, before},
		{faultfs.S3, faultfs.Fault{Kind: faultfs.Crash, Op: "rename"}, rename, before},
		{faultfs.S3, faultfs.Fault{Kind: faultfs.Crash, Op: "delete", Path: "/a"}, remove, before},
		{faultfs.S3, faultfs.Fault{Kind: faultfs.Crash, Op: "create"}, rewrite, before},
		{faultfs.S3, faultfs.Fault{Kind: faultfs.Crash, Op: "copy", Path: "**/g"}, rename, files{"/b/f": "1", "/a/g": "2"}},
		{faultfs.S3, faultfs.Fault{Kind: faultfs.CrashMidway, Op: "rename", Path: "/a"}, rename, files{"/a/f": "1", "/b/f": "1", "/a/g": "2"}},
		{faultfs.S3, faultfs.Fault{Kind: faultfs.CrashMidway, Op: "rename", Nth: 2}, rename, files{"/b/f": "1", "/a/g": "2"}},
		{faultfs.GCS, faultfs.Fault{Kind: faultfs.CrashMidway, Op: "rename"}, rename, files{"/b/f": "1", "/a/g": "2"}},
		{faultfs.GCS, faultfs.Fault{Kind: faultfs.CrashMidway, Op: "delete"}, remove, files{"/a/g": "2"}},
		{faultfs.Local, faultfs.Fault{Kind: faultfs.CrashMidway, Op: "delete"}, remove, files{"/a/g": "2"}},
		{faultfs.HDFS, faultfs.Fault{Kind: faultfs.CrashMidway, Op: "write"}, rewrite, files{"/a/f": "wx", "/a/g": "2"}},
		{faultfs.Local, faultfs.Fault{Kind: faultfs.Crash, Op: "close"}, rewrite, files{"/a/f": "wxyz", "/a/g": "2"}},
		{faultfs.Local, faultfs.Fault{Kind: faultfs.PowerLoss, Op: "close"}, rewrite, before},
	} {
		t.Run(fmt.Sprint(c.store, " ", c.fault), func(t *testing.T) {
			fsys := holding(t, c.store, before)
			testenv.Must(t, fsys.Inject(c.fault))
			failsWith(t, faultfs.ErrCrashed, c.call(fsys))
			failsWith(t, faultfs.ErrCrashed, remove(fsys))
			equal(t, 0, len(fsys.Unfired()))
			after := fsys.Snapshot()
			equal(t, c.left, after.Files())
			testenv.Must(t, remove(after))
		})
	}
}

func TestAtomicCallsHaveNoMidway(t *testing.T) {
	fsys := holding(t, faultfs.HDFS, files{"/a/f": "1", "/a/g": "2"})
	fault := faultfs.Fault{Kind: faultfs.CrashMidway}
	testenv.Must(t, fsys.Inject(fault))
	testenv.Must(t, fsys.Rename("/a", "/b"))
	testenv.Must(t, fsys.RemoveAll("/b"))
	equal(t, []faultfs.Fault{fault}, fsys.Unfired())
}

func TestEveryCallFailsAfterACrash(t *testing.T) {
	onEveryStore(t, func(t *testing.T, s faultfs.Store) {
		fsys := faultfs.New(s)
		f, err := fsys.Create("/f")
		testenv.Must(t, err)
		fsys.Crash()
		left := fsys.Files()
		_, writeErr := f.WriteString("x")
		_, createErr := fsys.Create("/g")
		_, renameErr := fsys.HadoopRename("/f", "/g")
		for _, err := range []error{writeErr, createErr, renameErr, f.Sync(), f.Close(), fsys.Exchange("/f", "/g"), fsys.Mkdir("/d", 0)} {
			failsWith(t, faultfs.ErrCrashed, err)
		}
		equal(t, left, fsys.Files())
	})
}

func TestFailuresDifferInTheirEffect(t *testing.T) {
	old, moved := files{"/a": "1"}, files{"/b": "1"}
	for kind, want := range map[faultfs.Kind]struct {
		err        error
		now, later files
	}{
		faultfs.Error:   {syscall.EIO, old, old},
		faultfs.False:   {nil, old, old},
		faultfs.LostAck: {syscall.EIO, moved, moved},
		faultfs.Late:    {syscall.EIO, old, moved},
	} {
		t.Run(string(kind), func(t *testing.T) {
			fsys := holding(t, faultfs.HDFS, old)
			testenv.Must(t, fsys.Inject(faultfs.Fault{Kind: kind, Op: "rename"}))
			ok, err := fsys.HadoopRename("/a", "/b")
			equal(t, false, ok)
			failsWith(t, want.err, err)
			equal(t, want.now, fsys.Files())
			fsys.Deliver()
			equal(t, want.later, fsys.Files())
		})
	}
}

func TestALateWriteLandsAfterClose(t *testing.T) {
	fsys := faultfs.New(faultfs.HDFS)
	testenv.Must(t, fsys.Inject(faultfs.Fault{Kind: faultfs.Late, Op: "write"}))
	failsWith(t, syscall.EIO, write(fsys, "/f", "x"))
	fsys.Deliver()
	equal(t, files{"/f": "x"}, fsys.Files())
}

func TestAFaultCountsOnlyWhatFitsAndFiresOnce(t *testing.T) {
	fsys := faultfs.New(faultfs.HDFS)
	testenv.Must(t, fsys.Inject(faultfs.Fault{Kind: faultfs.Error, Op: "mkdirs", Path: "/out/*", Nth: 2}))
	var failed []string
	for _, dir := range []string{"/other", "/out/a", "/out/a/deep", "/out/b", "/out/c"} {
		if fsys.MkdirAll(dir, 0o755) != nil {
			failed = append(failed, dir)
		}
	}
	equal(t, []string{"/out/b"}, failed)
}

func TestAListingLags(t *testing.T) {
	for pattern, want := range map[string]string{"/d/new": "kept", "/d/gone": "gone kept new", "/d/kept": "kept new"} {
		fsys := holding(t, faultfs.S3Eventual, files{"/d/gone": "", "/d/kept": ""})
		fsys.Settle()
		testenv.Must(t, errors.Join(fsys.Remove("/d/gone"), write(fsys, "/d/new", "")))
		testenv.Must(t, fsys.Inject(faultfs.Fault{Kind: faultfs.Lag, Path: pattern}))
		for _, want := range []string{want, "kept new"} {
			entries, err := fsys.List("/d")
			testenv.Must(t, err)
			var names []string
			for _, e := range entries {
				names = append(names, e.Name())
			}
			equal(t, want, strings.Join(names, " "))
		}
	}
}

func TestALaggingRenameSilentlyLeavesAFile(t *testing.T) {
	fsys := holding(t, faultfs.S3Eventual, files{"/a/f": "1", "/a/g": "2"})
	testenv.Must(t, fsys.Inject(faultfs.Fault{Kind: faultfs.Lag, Path: "/a/g"}))
	testenv.Must(t, fsys.Rename("/a", "/b"))
	equal(t, files{"/b/f": "1", "/a/g": "2"}, fsys.Files())
}

func TestBadFaultsAreRefused(t *testing.T) {
	for want, fault := range map[string]faultfs.Fault{
		"unknown kind":          {},
		"unknown operation":     {Kind: faultfs.Crash, Op: "move"},
		"malformed pattern":     {Kind: faultfs.Crash, Path: "/["},
		"must start with /":     {Kind: faultfs.Crash, Path: "out/f"},
		"negative":              {Kind: faultfs.Crash, Nth: -1},
		"cannot happen on hdfs": {Kind: faultfs.PowerLoss},
	} {
		fsys := faultfs.New(faultfs.HDFS)
		if err := fsys.Inject(faultfs.Fault{Kind: faultfs.Crash}, fault); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		equal(t, 0, len(fsys.Unfired()))
	}
	if _, _, err := faultfs.New(faultfs.Local).PowerLosses(); err == nil {
		t.Error("PowerLosses answered without tracking anything")
	}
}

func TestAWriterOfAReplacedFileReachesNothing(t *testing.T) {
	for _, s := range []faultfs.Store{faultfs.HDFS, faultfs.Local} {
		fsys := holding(t, s, files{"/new": "1"})
		f, err := fsys.Create("/f")
		testenv.Must(t, err)
		testenv.Must(t, fsys.Rename("/new", "/f"))
		_, err = f.WriteString("stale")
		equal(t, s == faultfs.HDFS, err != nil) // only HDFS tells the writer
		equal(t, files{"/f": "1"}, fsys.Files())
	}
}

func TestALateWriteFollowsARenameButNotAPowerLoss(t *testing.T) {
	for kind, want := range map[faultfs.Kind]string{faultfs.Crash: "1", faultfs.PowerLoss: ""} {
		fsys := faultfs.New(faultfs.Local)
		testenv.Must(t, fsys.Inject(faultfs.Fault{Kind: faultfs.Late, Op: "write"}))
		failsWith(t, syscall.EIO, write(fsys, "/a", "1"))
		testenv.Must(t, errors.Join(fsys.Rename("/a", "/b"), write(fsys, "/a", "other")))
		testenv.Must(t, fsys.Inject(faultfs.Fault{Kind: kind}))
		failsWith(t, faultfs.ErrCrashed, fsys.Remove("/b"))
		fsys.Deliver()
		equal(t, files{"/a": "other", "/b": want}, fsys.Files())
	}
}
