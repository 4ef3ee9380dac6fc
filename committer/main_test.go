package committer_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func equal(t testing.TB, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func newJob(store afero.Fs, mode committer.Mode, write string) committer.Job {
	return committer.Job{FS: store, Dest: "/out", Mode: mode, ID: committer.JobID{Tracker: write, Number: 1}, WriteID: write}
}

func rerunOf(j committer.Job) committer.Job {
	j.ID.Number++
	return j
}

func attempt(j committer.Job, task, number int) committer.Task {
	return committer.Task{Job: j, Attempt: committer.AttemptID{Task: committer.TaskID{Job: j.ID, Number: task}, Number: number}}
}

func writeFile(c committer.Committer, t committer.Task, f committer.File, content string) error {
	w, err := c.CreateFile(t, f)
	if err != nil {
		return err
	}
	return hadoopfs.WriteAndClose(w, []byte(content))
}

// startTask runs an attempt up to its commit. It writes one file, whose content
// is the write's id and the task's number.
func startTask(c committer.Committer, t committer.Task) error {
	n := t.Attempt.Task.Number
	f := committer.File{Name: fmt.Sprintf("part-%d-%s-a%d", n, path.Base(t.WriteID), t.Attempt.Number), Bucket: n}
	if t.Partitioned {
		f.Partition = fmt.Sprint("p=", n%2)
	}
	if err := c.SetupTask(t); err != nil {
		return err
	}
	return writeFile(c, t, f, fmt.Sprint(t.WriteID, n))
}

func runTask(c committer.Committer, t committer.Task) (m committer.Message, err error) {
	var needs bool
	err = startTask(c, t)
	if err == nil {
		needs, err = c.NeedsTaskCommit(t)
	}
	if needs {
		m, err = c.CommitTask(t)
	}
	if err != nil {
		_ = c.AbortTask(t)
	}
	return m, err
}

// runTasks runs a job up to its commit.
func runTasks(newCommitter func() committer.Committer, j committer.Job, tasks int) ([]committer.Message, error) {
	err := newCommitter().SetupJob(j)
	messages := make([]committer.Message, tasks)
	for i := 0; i < tasks && err == nil; i++ {
		messages[i], err = runTask(newCommitter(), attempt(j, i, 0))
	}
	return messages, err
}

// runJob runs a job of two tasks as a driver must.
func runJob(newCommitter func() committer.Committer, j committer.Job) error {
	driver := newCommitter()
	traits, err := driver.Traits(j)
	if err != nil {
		return err
	}
	if j.Mode == committer.Overwrite && traits.Replaces == committer.ReplacesNothing {
		if err := j.FS.RemoveAll(j.Dest); err != nil {
			return err
		}
	}
	messages, err := runTasks(newCommitter, j, 2)
	if err == nil {
		err = driver.CommitJob(j, messages)
	}
	if err != nil && !errors.Is(err, committer.ErrOutcomeUnknown) {
		_ = driver.AbortJob(j)
	}
	return err
}

// addOldData fills the destination, unless the job's mode is New, and returns what a reader sees.
func addOldData(t testing.TB, j committer.Job) []string {
	t.Helper()
	if j.Mode == committer.New {
		return nil
	}
	dir := j.Dest
	if j.Partitioned {
		dir += "/p=0"
	}
	for p, content := range map[string]string{dir + "/old-a": "old", dir + "/old-b": "old", j.Dest + "/_SUCCESS": ""} {
		testenv.Must(t, hadoopfs.Wrap(j.FS).WriteFile(p, []byte(content), false))
	}
	return []string{"old", "old"}
}

// whole is what a reader sees once j has committed over old.
func whole(j committer.Job, old []string) []string {
	if j.Mode == committer.Overwrite {
		old = nil
	}
	return slices.Sorted(slices.Values(append([]string{j.WriteID + "0", j.WriteID + "1"}, old...)))
}

func visibleFiles(store afero.Fs, dest string) (files []string, err error) {
	err = afero.Walk(store, dest, func(p string, info fs.FileInfo, err error) error {
		p = filepath.ToSlash(p)
		rel := strings.TrimPrefix(p, dest)
		if err == nil && !info.IsDir() && !model.Hides(rel) {
			files = append(files, p)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return files, err
}

// view returns the sorted contents of the files that c's reader finds.
func view(t testing.TB, c committer.Committer, j committer.Job) []string {
	t.Helper()
	traits, err := c.Traits(j)
	testenv.Must(t, err)
	if traits.Reader == nil {
		traits.Reader = visibleFiles
	}
	files, err := traits.Reader(j.FS, j.Dest)
	testenv.Must(t, err)
	var contents []string
	for _, p := range files {
		data, err := afero.ReadFile(j.FS, p)
		testenv.Must(t, err)
		if j.Partitioned && !strings.HasPrefix(path.Base(path.Dir(p)), "p=") {
			t.Errorf("%s is not in its partition", p)
		}
		contents = append(contents, string(data))
	}
	slices.Sort(contents)
	return contents
}

// stored returns the sorted contents of all files, but for markers and log records.
func stored(store *faultfs.FS) []string {
	var contents []string
	for p, content := range store.Files() {
		record := strings.HasPrefix(p, "/out/_log/") && strings.HasSuffix(p, ".json")
		if !strings.HasSuffix(p, "/") && p != "/out/_SUCCESS" && !record {
			contents = append(contents, content)
		}
	}
	slices.Sort(contents)
	return contents
}
