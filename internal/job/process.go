package job

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/sim"
)

// The signals, as traces print them.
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

// run is the code of process p. It returns the process's report.
func (j *Job) run(p int, handle *sim.Handle) sim.Call {
	c := j.newCommitter()
	defer release(c)
	if j.IsDriver(p) {
		return j.runDriver(j.roles[p], c, handle)
	}
	return j.runAttempt(j.roles[p], c, handle)
}

func release(c committer.Committer) {
	if closer, ok := c.(io.Closer); ok {
		_ = closer.Close()
	}
}

func failure(err error) sim.Call { return sim.Call{Signal: sigFailure, Aside: err.Error()} }

func (j *Job) runAttempt(r role, c committer.Committer, handle *sim.Handle) sim.Call {
	task := j.taskContext(r, handle.FS())
	message, err := j.writeAndCommitTask(r, c, task, handle)
	if err == nil {
		return sim.Call{Signal: sigSuccess, Note: string(message)}
	}
	if !handle.Stopped() {
		_ = c.AbortTask(task) // the attempt has failed either way
	}
	return failure(err)
}

var errDenied = errors.New("denied the right to commit")

func (j *Job) writeAndCommitTask(r role, c committer.Committer, task committer.Task, handle *sim.Handle) (committer.Message, error) {
	if err := c.SetupTask(task); err != nil {
		return nil, err
	}
	for file := range j.shape.filesOf(r.task) {
		w, err := c.CreateFile(task, j.file(task, r, file))
		if err != nil {
			return nil, err
		}
		_, writeErr := w.Write(j.shape.content(j.attempt(r), file))
		closeErr := w.Close()
		if err := errors.Join(writeErr, closeErr); err != nil {
			return nil, err
		}
	}
	needed, err := c.NeedsTaskCommit(task)
	if err != nil || !needed {
		return nil, err
	}
	permission := handle.Signal(sigAsk, "")
	if permission.False || handle.Stopped() {
		return nil, errDenied
	}
	return c.CommitTask(task)
}

func (j *Job) runDriver(r role, c committer.Committer, handle *sim.Handle) sim.Call {
	fs := handle.FS()
	job := j.context(r, fs)
	history := string(cameNowhere)
	if r.run > 0 || j.Setup.Jobs > 1 {
		answer := handle.Signal(sigStart, "")
		history = cmp.Or(answer.Data, history)
	}
	if handle.Stopped() {
		return sim.Call{}
	}
	if history[0] == cameToCommit && !j.Traits.RepeatableCommit {
		return failure(errors.New("the last driver died in a job commit that cannot be repeated"))
	}
	if job.Mode == committer.Overwrite && j.Traits.Replaces == committer.ReplacesNothing && history[0] == cameNowhere {
		if err := fs.RemoveAll(Dest); err != nil {
			return failure(err)
		}
	}
	err := j.runTasksAndCommitJob(r, c, history[1:], handle, fs)
	switch {
	case err == nil:
		return sim.Call{Signal: sigSuccess}
	case errors.Is(err, committer.ErrOutcomeUnknown):
		return sim.Call{Signal: sigUnknown, Aside: err.Error()}
	}
	handle.Signal(sigAbort, "")
	if !handle.Stopped() {
		_ = c.AbortJob(job) // the job has failed either way
	}
	return failure(err)
}

// runTasksAndCommitJob recovers the tasks that an earlier driver had reports for,
// and runs the rest.
func (j *Job) runTasksAndCommitJob(r role, c committer.Committer, reported string, handle *sim.Handle, fs *faultfs.FS) error {
	job := j.context(r, fs)
	if err := c.SetupJob(job); err != nil {
		return fmt.Errorf("job setup: %w", err)
	}
	messages := make([]committer.Message, j.Setup.Tasks)
	recovered := []byte(reported)
	for task := range recovered {
		if recovered[task] != taskDone || handle.Stopped() {
			continue
		}
		message, err := c.RecoverTask(j.taskContext(role{job: r.job, run: r.run, task: task}, fs))
		if err != nil {
			recovered[task] = taskToDo
			continue
		}
		messages[task] = message
	}
	handle.Signal(sigLaunch, string(recovered))
	reports := handle.Signal(sigCollect, "")
	if reports.False || handle.Stopped() {
		return errors.New("a task has run out of attempts")
	}
	decodeMessages(messages, []byte(reports.Data))
	if err := c.CommitJob(job, messages); err != nil {
		return fmt.Errorf("job commit: %w", err)
	}
	return nil
}

// appendMessages encodes each message as its length and its bytes.
func appendMessages(b []byte, messages []string) []byte {
	for _, m := range messages {
		b = binary.AppendUvarint(b, uint64(len(m)))
		b = append(b, m...)
	}
	return b
}

// decodeMessages is the inverse of appendMessages. An empty message leaves the
// task's entry as it is.
func decodeMessages(messages []committer.Message, b []byte) {
	for task := 0; len(b) > 0; task++ {
		size, start := binary.Uvarint(b)
		end := start + int(size)
		if size > 0 {
			messages[task] = b[start:end:end]
		}
		b = b[end:]
	}
}
