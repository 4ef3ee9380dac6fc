//go:build !windows

package committer_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path"
	"path/filepath"

	"github.com/spf13/afero"
	"golang.org/x/sync/errgroup"

	"github.com/commitcheck/commitcheck/committer"
)

// export publishes a day's files, which it writes side by side.
func export(dest, day string) error {
	w, err := committer.Begin(dest, day, committer.Options{})
	if err != nil {
		return err
	}
	if w.AlreadyCommitted() {
		fmt.Println(day, "is already committed")
		return nil
	}
	defer w.Abort() //nolint:errcheck // a failure leaves only scratch
	var workers errgroup.Group
	for _, region := range []string{"east", "west"} {
		workers.Go(func() error { return w.WriteFile("region="+region+"/part-0.csv", []byte("id,count\n")) })
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return w.Commit()
}

// A write to a real disk from two goroutines, and a rerun that does no work.
func ExampleBegin() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	for range 2 {
		if err := export(dir+"/events", "monday"); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(fs.Glob(os.DirFS(dir), "events/*/*"))
	// Output:
	// monday is already committed
	// [events/region=east/part-0.csv events/region=west/part-0.csv] <nil>
}

// write commits one file through the Committer interface, in a job of one task.
func write(c committer.Committer, job committer.Job, name, content string) (err error) {
	defer func() {
		// After an unknown outcome, run the job again with the same WriteID.
		if err != nil && !errors.Is(err, committer.ErrOutcomeUnknown) {
			err = errors.Join(err, c.AbortJob(job))
		}
	}()
	task := committer.Task{Job: job, Attempt: committer.AttemptID{Task: committer.TaskID{Job: job.ID}}}
	if err := c.SetupJob(job); err != nil {
		return err
	}
	if err := c.SetupTask(task); err != nil {
		return err
	}
	file, err := c.CreateFile(task, committer.File{Name: name})
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	message, err := c.CommitTask(task)
	if err != nil {
		return err
	}
	return c.CommitJob(job, []committer.Message{message})
}

// Three appends to a real disk, of which the last is a rerun and adds nothing.
func ExampleLog() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	job := committer.Job{FS: afero.NewOsFs(), Dest: filepath.ToSlash(dir) + "/events", Mode: committer.Append}
	for run, day := range []string{"monday", "tuesday", "tuesday"} {
		job.ID = committer.JobID{Tracker: "local", Number: run}
		job.WriteID = day
		if err := write(committer.Log(), job, day+".csv", "id,count\n"); err != nil {
			log.Fatal(err)
		}
	}

	files, err := committer.ReadLog(job.FS, job.Dest)
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range files {
		fmt.Println(path.Base(file))
	}
	// Output:
	// monday.csv
	// tuesday.csv
}

func ExampleParseAttemptID() {
	id, err := committer.ParseAttemptID("attempt_20190801032358_0020_m_000093_7683")
	fmt.Println(id.Task, id.Number, err)
	// Output: task_20190801032358_0020_m_000093 7683 <nil>
}
