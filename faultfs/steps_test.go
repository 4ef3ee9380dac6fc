package faultfs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// rig is a store whose steps are logged, and which calls before ahead of each.
type rig struct {
	*faultfs.FS
	tree   store.Tree
	steps  []string // with "+" before each that continues an operation
	before func(*store.Op) *store.Result
}

func newRig(p store.Profile, tree files) *rig {
	r := &rig{tree: store.New(p), before: func(*store.Op) *store.Result { return nil }}
	for name, data := range tree {
		r.put(name, data)
	}
	r.FS = sim.Mount(p, mount.Driver{Step: func(op *store.Op) store.Result {
		step := op.String()
		if op.Flags&store.Part != 0 {
			step = "+" + step
		}
		r.steps = append(r.steps, step)
		if answer := r.before(op); answer != nil {
			return *answer
		}
		return r.tree.Apply(0, op)
	}})
	return r
}

func (r *rig) put(name, data string) {
	op := store.Op{Verb: store.Put, Flags: store.Parents, Path: path.Clean(name), Data: data}
	if strings.HasSuffix(name, "/") {
		op.Verb = store.Mkdir
	}
	r.tree.Apply(1, &op)
}

func TestSteps(t *testing.T) {
	create := func(r *rig) error {
		w, err := r.HadoopCreate("/x/y", false)
		if err == nil {
			_, err = w.Write([]byte("12"))
			err = errors.Join(err, w.Close())
		}
		return err
	}
	read := func(r *rig) error {
		_, err := afero.ReadFile(r, "/d/f")
		return err
	}
	rename := func(r *rig) error { return r.Rename("/d", "/n") }
	remove := func(r *rig) error { return r.RemoveAll("/d") }
	for _, c := range []struct {
		store store.Profile
		call  func(*rig) error
		want  string
	}{
		{store.HDFS, create, "create /x/y, +write /x/y, +write /x/y, +close /x/y"},
		{store.S3, create, "stat /x/y, +put /x/y"},
		{store.HDFS, read, "read /d/f"},
		{store.GCS, read, "read /d/f"},
		{store.Local, read, "open /d/f, +stat /d/f, +read /d/f, +read /d/f, +close /d/f"},
		{store.HDFS, rename, "rename /d /n"},
		{store.S3, rename, "scan /d /n, +mkdirs /n/e, +delete /d/e, +copy /d/f /n/f, +delete /d/f, +delete /d"},
		{store.GCS, rename, "rename /d /n, +scan /d /n, +mkdirs /n/e, +delete /d/e, +rename /d/f /n/f, +delete /d"},
		{store.HDFS, remove, "delete /d"},
		{store.S3, remove, "scan /d, +delete /d/e, +delete /d/f, +delete /d"},
		{store.Local, remove, "list /d, +list /d/e, +delete /d/e, +delete /d/f, +delete /d"},
	} {
		r := newRig(c.store, files{"/d/f": "1", "/d/e/": ""})
		testenv.Must(t, c.call(r))
		equal(t, c.want, strings.Join(r.steps, ", "))
	}
}

func TestHadoopRename(t *testing.T) {
	before := files{"/f": "1", "/g": "2", "/d/x": "3", "/full/y": "4", "/empty/": ""}
	for _, c := range []struct{ from, to, hdfs, s3 string }{
		{"/f", "/new", "/new", "/new"},
		{"/f", "/full", "/full/f", "/full/f"},
		{"/d", "/new", "/new/x", "/new/x"},
		{"/d", "/empty", "/empty/d/x", "/empty/x"},
		{"/d", "/full", "/full/d/x", "false"},
		{"/f", "/no/parent", "false", "/no/parent"},
		{"/f", "/g", "false", "exists"},
		{"/d", "/g", "false", "exists"},
		{"/missing", "/new", "false", "missing"},
		{"/d", "/d/inside", "false", "false"},
		{"/f", "/g/inside", "under a file", "false"},
		{"/g/inside", "/new", "under a file", "missing"},
		{"/", "/new", "false", "false"},
		{"/d", "/d", "false", "false"},
	} {
		for p, want := range map[store.Profile]string{store.HDFS: c.hdfs, store.GCS: c.hdfs, store.S3: c.s3, store.S3Eventual: c.s3} {
			t.Run(fmt.Sprint(p, " ", c.from, " ", c.to), func(t *testing.T) {
				if p == store.GCS && want == "under a file" {
					want = "false"
				}
				r := newRig(p, before)
				ok, err := r.HadoopRename(c.from, c.to)
				failsWith(t, map[string]error{"exists": fs.ErrExist, "missing": fs.ErrNotExist, "under a file": syscall.ENOTDIR}[want], err)
				equal(t, want[0] == '/', ok)
				if !ok {
					equal(t, before, r.tree.Leaves())
					return
				}
				equal(t, map[string]string{"/f": "1", "/d": "3"}[c.from], r.tree.Leaves()[want])
				_, err = r.Stat(c.from)
				failsWith(t, fs.ErrNotExist, err)
			})
		}
	}
}

func TestHadoopDeleteMkdirsAndCreate(t *testing.T) {
	for _, p := range []store.Profile{store.HDFS, store.S3, store.GCS} {
		r := newRig(p, files{"/d/f": "1"})
		answers := func(want bool, wantErr error) func(bool, error) {
			return func(ok bool, err error) {
				t.Helper()
				equal(t, want, ok)
				failsWith(t, wantErr, err)
			}
		}
		answers(false, nil)(r.HadoopDelete("/missing", true))
		answers(false, map[store.Profile]error{store.HDFS: syscall.ENOTDIR}[p])(r.HadoopDelete("/d/f/under", false))
		answers(false, nil)(r.HadoopDelete("/", true))
		answers(false, syscall.ENOTEMPTY)(r.HadoopDelete("/d", false))
		answers(false, syscall.EEXIST)(r.HadoopMkdirs("/d/f"))
		answers(false, syscall.ENOTDIR)(r.HadoopMkdirs("/d/f/under"))
		answers(true, nil)(r.HadoopMkdirs("/d"))
		_, err := r.HadoopCreate("/d/f", false)
		failsWith(t, fs.ErrExist, err)
		_, err = r.List("/d/f")
		failsWith(t, syscall.ENOTDIR, err)
		equal(t, files{"/d/f": "1"}, r.tree.Leaves())
		answers(true, nil)(r.HadoopDelete("/d", true))
		equal(t, files{}, r.tree.Leaves())
	}
	_, err := newRig(store.Local, nil).HadoopMkdirs("/d")
	failsWith(t, errors.ErrUnsupported, err)
}

func TestFalseEndsACallAtAnyStep(t *testing.T) {
	for step := 1; step <= 6; step++ {
		r := newRig(store.S3, files{"/d/f": "1", "/d/g": "2"})
		r.before = func(op *store.Op) *store.Result {
			if len(r.steps) == step && op.Flags&store.Boolean != 0 {
				return &store.Result{False: true}
			}
			return nil
		}
		ok, err := r.HadoopRename("/d", "/e")
		testenv.Must(t, err)
		equal(t, false, ok)
		equal(t, step, len(r.steps))
	}
}

func TestAFileAddedDuringADeleteStays(t *testing.T) {
	for p, want := range map[store.Profile]error{store.Local: syscall.ENOTEMPTY, store.S3: nil} {
		r := newRig(p, files{"/d/f": "1"})
		r.before = func(*store.Op) *store.Result {
			if len(r.steps) == 2 {
				r.put("/d/late", "2")
			}
			return nil
		}
		failsWith(t, want, r.RemoveAll("/d"))
		equal(t, files{"/d/late": "2"}, r.tree.Leaves())
	}
}

func TestPutIfAbsentIsDecidedAtClose(t *testing.T) {
	r := newRig(store.S3, nil)
	f, err := r.OpenFile("/f", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0)
	testenv.Must(t, err)
	_, err = f.WriteString("loser")
	testenv.Must(t, err)
	equal(t, files{}, r.tree.Leaves())
	r.put("/f", "winner")
	failsWith(t, fs.ErrExist, f.Close())
	equal(t, files{"/f": "winner"}, r.tree.Leaves())
	_, err = r.OpenFile("/f", os.O_WRONLY|os.O_APPEND, 0)
	failsWith(t, errors.ErrUnsupported, err)
}

func TestUploads(t *testing.T) {
	r := newRig(store.S3, nil)
	var started [][2]string
	for _, name := range []string{"/out/f", "/out/f", "/out-2/f"} {
		id, err := r.StartUpload(name, []byte("1"))
		testenv.Must(t, err)
		started = append(started, [2]string{name, id})
	}
	pending, err := r.ListUploads("/out")
	testenv.Must(t, err)
	equal(t, started[:2], pending)
	equal(t, files{}, r.tree.Leaves())
	testenv.Must(t, r.CompleteUpload("/out/f", started[0][1]))
	testenv.Must(t, r.AbortUpload("/out/f", started[1][1]))
	failsWith(t, fs.ErrNotExist, r.CompleteUpload("/out/f", started[1][1]))
	equal(t, files{"/out/f": "1"}, r.tree.Leaves())
	equal(t, []string{"/out-2/f"}, r.tree.Uploads())
}

func TestALateWriteCannotReachAnotherFile(t *testing.T) {
	r := newRig(store.HDFS, nil)
	var late *store.Op
	r.before = func(op *store.Op) *store.Result {
		if op.Verb == store.Write && late == nil {
			late = new(*op)
			return &store.Result{Err: syscall.EIO}
		}
		return nil
	}
	failsWith(t, syscall.EIO, afero.WriteFile(r, "/a", []byte("1"), 0))
	_, err := r.Create("/b")
	testenv.Must(t, err)
	r.tree.Apply(0, late)
	equal(t, "", r.tree.Leaves()["/b"])
}

func FuzzNamesAreCleaned(f *testing.F) {
	for _, name := range []string{"a", "/a/", "//a", "/a/./b", "/a/..", "/.a/b", "/", "/longer/than/a/word//x", "/longer/./than/a/word", "/longer/than/a/word/."} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if name == "" || strings.Contains(name, `\`) {
			t.Skip()
		}
		r := newRig(store.HDFS, nil)
		testenv.Must(t, r.MkdirAll(name, 0))
		equal(t, []string{"mkdirs " + path.Clean("/"+name)}, r.steps)
	})
}
