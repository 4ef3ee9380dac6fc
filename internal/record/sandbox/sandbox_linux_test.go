package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTempDirClearsOnlyWhatIsAbandoned(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	live, remove, err := TempDir()
	if err != nil {
		t.Fatal(err)
	}
	defer remove()
	abandoned, foreign := filepath.Join(temp, tempPrefix+"dead"), filepath.Join(temp, tempPrefix+"mine")
	for _, err := range []error{os.Mkdir(abandoned, 0o777), os.Mkdir(foreign, 0o777), os.WriteFile(abandoned+"/"+lockedMark, nil, 0o666)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if _, remove, err := TempDir(); err == nil {
		remove()
	}
	for dir, want := range map[string]bool{live: true, foreign: true, abandoned: false} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: %v; want it kept: %t", dir, err, want)
		}
	}
}
