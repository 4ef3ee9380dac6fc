package hadoopfs

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func outcome(ok bool, err error) string {
	switch {
	case errors.Is(err, fs.ErrExist):
		return "exists"
	case Absent(err):
		return "absent"
	case err != nil:
		return err.Error()
	case ok:
		return "true"
	}
	return "false"
}

func done(err error) string { return outcome(true, err) }

func TestPlainVerbsAgreeOnFaultfsAndADisk(t *testing.T) {
	for dir, base := range map[string]afero.Fs{"/d": faultfs.New(faultfs.Local), filepath.ToSlash(t.TempDir()): afero.NewOsFs()} {
		f := Wrap(base)
		if !f.Supports(AtomicDirRename) {
			continue // Windows has other rules
		}
		read := func(p string) string {
			data, _ := f.ReadFile(dir + p)
			return string(data)
		}
		for i, step := range [][2]string{
			{done(f.WriteFile(dir+"/a/b/x", []byte("x"), false)), "true"},
			{done(f.WriteFile(dir+"/a/b/x", nil, false)), "exists"},
			{done(f.WriteFile(dir+"/y", []byte("longer"), true)), "true"},
			{done(f.WriteFile(dir+"/y", []byte("y"), true)), "true"},
			{outcome(f.Exists(dir + "/y/beneath")), "false"},
			{outcome(f.Rename(dir+"/missing", dir+"/z")), "absent"},
			{outcome(f.Rename(dir+"/y", dir+"/new/parent/y")), "true"},
			{outcome(f.Rename(dir+"/new/parent/y", dir+"/a")), "false"},
			{outcome(f.Rename(dir+"/new", dir+"/a")), "false"},
			{done(f.RenameNoReplace(dir+"/new/parent/y", dir+"/a/b/x")), "exists"},
			{outcome(f.Rename(dir+"/new/parent/y", dir+"/a/b/x")), "true"},
			{outcome(f.Rename(dir+"/a", dir+"/new/parent")), "true"},
			{read("/new/parent/b/x"), "y"},
			{done(f.SyncPath(dir + "/new/parent")), "true"},
			{outcome(f.Delete(dir+"/new", false)), "exists"},
			{outcome(f.Delete(dir+"/new", true)), "true"},
			{outcome(f.Delete(dir+"/new", true)), "false"},
		} {
			if step[0] != step[1] {
				t.Errorf("%s, step %d: got %s, want %s", base.Name(), i, step[0], step[1])
			}
		}
	}
}

func TestFalseIsNotFailure(t *testing.T) {
	f := Wrap(faultfs.New(faultfs.HDFS))
	if got := outcome(f.Rename("/missing", "/x")); got != "false" {
		t.Errorf("rename gave %s", got)
	}
	for _, err := range []error{f.RenameOrFail("/missing", "/x"), f.DeleteOrFail("/missing")} {
		if !errors.Is(err, ErrFalse) {
			t.Errorf("got %v", err)
		}
	}
}
