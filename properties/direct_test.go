package properties_test

import (
	"maps"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
)

// directJob is a job that runs without the simulator: two tasks of one file, in turn.
type directJob struct {
	name string
	new  func() committer.Committer
	mode committer.Mode
}

func (d directJob) String() string { return d.name + "-" + string(d.mode) }

// lay writes what is there before the job.
func (d directJob) lay(t *testing.T, store afero.Fs, dest string) {
	t.Helper()
	for _, name := range []string{"p=0/old", "_SUCCESS"} {
		if d.mode == committer.New {
			return
		}
		if err := hadoopfs.Wrap(store).WriteFile(path.Join(dest, name), []byte("old"), false); err != nil {
			t.Fatal(err)
		}
	}
}

func (d directJob) run(store afero.Fs, dest string) error {
	job := jobOn(store, d.mode, "W")
	job.Dest, job.Partitioned = dest, true
	return runDirectly(d.new, job, []output{{"p=0/part-0", "rows of task 0"}}, []output{{"p=1/part-1", "rows of task 1"}})
}

func jobOn(store afero.Fs, mode committer.Mode, write string) committer.Job {
	return committer.Job{FS: store, Dest: "/out", Mode: mode, ID: committer.JobID{Tracker: write}, WriteID: write}
}

func attemptOf(job committer.Job, task, number int) committer.Task {
	return committer.Task{Job: job, Attempt: committer.AttemptID{Task: committer.TaskID{Job: job.ID, Number: task}, Number: number}}
}

// output is a file that a task writes, by its path beneath the destination.
type output struct{ path, data string }

// runDirectly runs a job with one attempt at each task, and aborts nothing.
func runDirectly(newCommitter func() committer.Committer, job committer.Job, tasks ...[]output) error {
	driver, messages := newCommitter(), make([]committer.Message, len(tasks))
	err := driver.SetupJob(job)
	for n := 0; n < len(tasks) && err == nil; n++ {
		messages[n], err = runAttempt(newCommitter(), attemptOf(job, n, 0), tasks[n]...)
	}
	if err != nil {
		return err
	}
	return driver.CommitJob(job, messages)
}

func writeOutput(c committer.Committer, task committer.Task, files ...output) error {
	if err := c.SetupTask(task); err != nil {
		return err
	}
	for i, f := range files {
		dir, name := path.Split(f.path)
		w, err := c.CreateFile(task, committer.File{Partition: strings.TrimSuffix(dir, "/"), Name: name, Bucket: 10*task.Attempt.Task.Number + i})
		if err != nil {
			return err
		}
		if err := hadoopfs.WriteAndClose(w, []byte(f.data)); err != nil {
			return err
		}
		_ = w.Close() // as a deferred Close would, to no effect
	}
	return nil
}

func runAttempt(c committer.Committer, task committer.Task, files ...output) (committer.Message, error) {
	if err := writeOutput(c, task, files...); err != nil {
		return nil, err
	}
	if needed, err := c.NeedsTaskCommit(task); !needed {
		return nil, err
	}
	return c.CommitTask(task)
}

// crashes returns what a crash leaves before each step of the job, and then what the whole job leaves.
func (d directJob) crashes(t *testing.T, kind faultfs.Store) (crashStates []*faultfs.FS) {
	t.Helper()
	for step := 1; ; step++ {
		store := faultfs.New(kind)
		d.lay(t, store, "/out")
		if err := store.Inject(faultfs.Fault{Kind: faultfs.Crash, Nth: step}); err != nil {
			t.Fatal(err)
		}
		err := d.run(store, "/out")
		if crashStates = append(crashStates, store.Snapshot()); len(store.Unfired()) == 0 {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		return crashStates
	}
}

// The rest of claim 3: even in the merge, and even for v2, no scratch lies elsewhere.
func TestDeletingTemporaryRemovesAllScratch(t *testing.T) {
	allowed := map[string]string{"/out/p=0/old": "old", "/out/p=0/part-0": "rows of task 0", "/out/p=1/part-1": "rows of task 1"}
	for _, d := range []directJob{
		{"v1", committer.V1, committer.New}, {"v1", committer.V1, committer.Append},
		{"v2", committer.V2, committer.New}, {"v2", committer.V2, committer.Append},
	} {
		for _, kind := range []faultfs.Store{faultfs.HDFS, faultfs.Local, faultfs.S3} {
			for step, crashed := range d.crashes(t, kind) {
				if err := crashed.RemoveAll("/out/_temporary"); err != nil {
					t.Fatal(err)
				}
				left := crashed.Files()
				maps.DeleteFunc(left, func(p, data string) bool {
					return strings.HasSuffix(p, "/") || p == "/out/_SUCCESS" || data != "" && data == allowed[p]
				})
				if diff := cmp.Diff(map[string]string{}, left); diff != "" {
					t.Errorf("%v on %v, after %d steps, leaves:\n%s", d, kind, step, diff)
				}
			}
		}
	}
}
