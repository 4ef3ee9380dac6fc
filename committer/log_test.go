package committer_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestReadLogRefusesADamagedLog(t *testing.T) {
	for damage, record := range map[string]string{
		"commit 0":            "",
		"unexpected end":      "{",
		"format 2":            `{"format":2,"write":"w"}`,
		"not a write's id":    `{"format":1,"write":"w/../.."}`,
		"not a relative path": `{"format":1,"write":"w","moved":["../../x"]}`,
	} {
		store := faultfs.New(faultfs.S3)
		testenv.Must(t, runJob(committer.Log, newJob(store, committer.Append, "w")))
		testenv.Must(t, runJob(committer.Log, newJob(store, committer.Append, "x")))
		testenv.Must(t, store.RemoveAll("/out/_log/000000000"))
		if record != "" {
			testenv.Must(t, afero.WriteFile(store, "/out/_log/000000000/commit.json", []byte(record), 0o666))
		}
		if _, err := committer.ReadLog(store, "/out"); err == nil || !strings.Contains(err.Error(), damage) {
			t.Errorf("want an error with %q, got %v", damage, err)
		}
	}
}

func FuzzReadLog(f *testing.F) {
	f.Add(`{"format":1,"write":"w","moved":["p=0/a"],"inPlace":["r/b"]}`)
	f.Add(`{"format":1,"write":"..","inPlace":["."]}`)
	f.Fuzz(func(t *testing.T, record string) {
		store := faultfs.New(faultfs.S3)
		testenv.Must(t, afero.WriteFile(store, "/out/_log/000000000/commit.json", []byte(record), 0o666))
		files, _ := committer.ReadLog(store, "/out")
		for _, p := range files {
			if !strings.HasPrefix(filepath.ToSlash(filepath.Clean(p)), "/out/_") {
				t.Errorf("the record names %s", p)
			}
		}
	})
}

func TestLogTakesManyAppendsAtOnceOnARealDisk(t *testing.T) {
	if !hadoopfs.Wrap(afero.NewOsFs()).Supports(hadoopfs.AtomicDirRename) {
		t.Skip("log does not run on this system's disk")
	}
	dest := filepath.ToSlash(t.TempDir()) + "/out"
	var (
		jobs sync.WaitGroup
		j    committer.Job
		want []string
	)
	for i := range 8 {
		j = newJob(afero.NewOsFs(), committer.Append, fmt.Sprint("w", i))
		j.Dest = dest
		want = whole(j, want)
		jobs.Add(1)
		go func(j committer.Job) {
			defer jobs.Done()
			if err := errors.Join(runJob(committer.Log, j), runJob(committer.Log, rerunOf(j))); err != nil {
				t.Error(err)
			}
		}(j)
	}
	jobs.Wait()
	equal(t, "view", want, view(t, committer.Log(), j))
}
