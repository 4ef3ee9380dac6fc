package job

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/sim"
)

// The signals, as stories print them.
const (
	sigStart   = "start"
	sigLaunch  = "launch tasks"
	sigCollect = "collect reports"
	sigAbort   = "abort job"
	sigAsk     = "ask to commit"
	sigSuccess = "report success"
	sigFailure = "report failure"
	sigUnknown = "report outcome unknown"
)

// The answer to sigStart tells a recovering driver what the job's history
// says: a letter for how far the last driver came, then a letter per task.
const (
	cameNowhere  = 'n'
	cameToTasks  = 't'
	cameToCommit = 'c'
	taskDone     = 'd'
	taskToDo     = '-'
)

func (j *Job) run(p int, handle *sim.Handle) sim.Call {
	c := j.newCommitter()
	defer release(c)
	r := j.role(p)
	if r.task < 0 {
		return j.drive(r, c, handle)
	}
	task := j.taskContext(r, handle.FS())
	message, err := j.work(r, c, task, handle)
	if err == nil {
		return sim.Call{Signal: sigSuccess, Note: string(message)}
	}
	if !handle.Stopped() {
		_ = c.AbortTask(task) // the attempt has failed either way
	}
	return failure(err)
}

func release(c committer.Committer) {
	if closer, ok := c.(io.Closer); ok {
		_ = closer.Close()
	}
}

func failure(err error) sim.Call { return sim.Call{Signal: sigFailure, Aside: err.Error()} }

var errDenied = errors.New("denied the right to commit")

// work is a task attempt, up to its report.
func (j *Job) work(r role, c committer.Committer, task committer.Task, handle *sim.Handle) (committer.Message, error) {
	if err := c.SetupTask(task); err != nil {
		return nil, err
	}
	attempt := j.attempt(r)
	for file := range j.shape.filesOf(r.task) {
		w, err := c.CreateFile(task, j.file(task, r, file))
		if err != nil {
			return nil, err
		}
		_, err = w.Write(j.shape.content(attempt, file))
		if err := errors.Join(err, w.Close()); err != nil {
			return nil, err
		}
	}
	if needed, err := c.NeedsTaskCommit(task); err != nil || !needed {
		return nil, err
	}
	if answer := handle.Signal(sigAsk, ""); answer.False || handle.Stopped() {
		return nil, errDenied
	}
	return c.CommitTask(task)
}

// drive is a driver, up to its report.
func (j *Job) drive(r role, c committer.Committer, handle *sim.Handle) sim.Call {
	fs := handle.FS()
	job := j.context(r, fs)
	came, history := byte(cameNowhere), ""
	if r.run > 0 || j.Setup.Jobs > 1 {
		if answer := handle.Signal(sigStart, ""); answer.Data != "" {
			came, history = answer.Data[0], answer.Data[1:]
		}
	}
	if handle.Stopped() {
		return sim.Call{}
	}
	if came == cameToCommit && !j.Traits.RepeatableCommit {
		return failure(errors.New("the last driver died in a job commit that cannot be repeated"))
	}
	if job.Mode == committer.Overwrite && j.Traits.Replaces == committer.ReplacesNothing && came == cameNowhere {
		if err := fs.RemoveAll(Dest); err != nil {
			return failure(err)
		}
	}
	err := j.runTasksAndCommit(r, c, history, handle, fs)
	switch {
	case err == nil:
		return sim.Call{Signal: sigSuccess}
	case errors.Is(err, committer.ErrOutcomeUnknown):
		return sim.Call{Signal: sigUnknown, Aside: err.Error()}
	}
	if handle.Signal(sigAbort, ""); !handle.Stopped() {
		_ = c.AbortJob(job) // the job has failed either way
	}
	return failure(err)
}

func (j *Job) runTasksAndCommit(r role, c committer.Committer, history string, handle *sim.Handle, fs *faultfs.FS) error {
	job := j.context(r, fs)
	if err := c.SetupJob(job); err != nil {
		return fmt.Errorf("job setup: %w", err)
	}
	messages, recovered := make([]committer.Message, j.Setup.Tasks), []byte(history)
	for r.task = range recovered {
		if recovered[r.task] == taskDone && !handle.Stopped() {
			var err error
			if messages[r.task], err = c.RecoverTask(j.taskContext(r, fs)); err != nil {
				recovered[r.task], messages[r.task] = taskToDo, nil
			}
		}
	}
	handle.Signal(sigLaunch, string(recovered))
	reports := handle.Signal(sigCollect, "")
	if reports.False || handle.Stopped() {
		return errors.New("a task has run out of attempts")
	}
	for task, rest := 0, []byte(reports.Data); len(rest) > 0; task++ {
		size, n := binary.Uvarint(rest)
		if end := n + int(size); size > 0 {
			messages[task] = rest[n:end:end]
		}
		rest = rest[n+int(size):]
	}
	if err := c.CommitJob(job, messages); err != nil {
		return fmt.Errorf("job commit: %w", err)
	}
	return nil
}

func appendMessages(b []byte, messages []string) []byte {
	for _, m := range messages {
		b = append(binary.AppendUvarint(b, uint64(len(m))), m...)
	}
	return b
}
