package realdisk

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/commitcheck/commitcheck/internal/feature"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestRenamePortablyReplacesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	if !(Disk{}).Supports(feature.AtomicDirRename) {
		t.Skip("this system's disk has no atomic rename")
	}
	for _, dir := range []string{"a", "b"} {
		testenv.Must(t, os.Mkdir(dir, dirMode))
		testenv.Must(t, os.WriteFile(dir+"/x", []byte(dir+"/x"), fileMode))
	}
	for _, step := range []struct {
		src, dst string
		want     error
	}{{"a/x", "b/x", fs.ErrExist}, {"a", "b", fs.ErrExist}, {"a/x", "a/y", nil}, {"a/x", "z", fs.ErrNotExist}, {"a", "c", nil}} {
		if err := renamePortably(step.src, step.dst); !errors.Is(err, step.want) {
			t.Errorf("%v: got %v", step, err)
		}
	}
	if data, err := os.ReadFile("c/y"); string(data) != "a/x" {
		t.Errorf("got %q, %v", data, err)
	}
}
