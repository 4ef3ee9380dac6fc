package jvm

import (
	"fmt"
	"io"
	"path"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// proxy is a committer whose methods run in the JVM.
type proxy struct{ *session }

// onDriver stands for the attempt that Hadoop makes up to construct a job's own committer.
func onDriver(job committer.Job) committer.Task {
	return committer.Task{Job: job, Attempt: committer.AttemptID{Task: committer.TaskID{Job: job.ID}}}
}

// callFor calls a method with the fields that Call.java reads.
func (s *session) callFor(t committer.Task, method string, args ...any) (line, error) {
	if !path.IsAbs(t.Dest) {
		return line{}, fmt.Errorf("a Java committer needs an absolute destination, not %q", t.Dest)
	}
	return s.call(t.FS, method, append([]any{
		t.Dest, t.Mode == committer.Append, t.Partitioned, t.AppAttempt, t.WriteID,
		t.ID.Tracker, t.ID.Number, t.Attempt.Task.Reduce, t.Attempt.Task.Number, t.Attempt.Number,
	}, args...))
}

// traits asks an object of its own, on an empty store, which a constructor may touch.
func (b *Bridge) traits(job committer.Job) (committer.Traits, error) {
	s := b.newSession()
	defer s.Close()
	job.FS = afero.NewMemMapFs()
	l, err := s.callFor(onDriver(job), "Traits")
	traits := committer.Traits{Recovers: l.bool(), RepeatableCommit: l.bool()}
	if l.bool() {
		traits.Replaces = committer.ReplacesPartitions
	}
	for len(l.fields) > 0 {
		traits.Scratch = append(traits.Scratch, l.string())
	}
	return traits, err
}

// mustWork keeps a failure of the bridge from passing for the committer's error.
func (p proxy) mustWork() {
	if err := p.bridge.Err(); err != nil {
		panic(err)
	}
}

func (p proxy) ask(t committer.Task, method string, args ...any) (line, error) {
	l, err := p.callFor(t, method, args...)
	p.mustWork()
	return l, err
}

func (p proxy) do(t committer.Task, method string, args ...any) error {
	_, err := p.ask(t, method, args...)
	return err
}

func (p proxy) Traits(job committer.Job) (committer.Traits, error) {
	traits, err := p.bridge.traits(job)
	p.mustWork()
	return traits, err
}

func (p proxy) SetupJob(job committer.Job) error { return p.do(onDriver(job), "SetupJob") }
func (p proxy) AbortJob(job committer.Job) error { return p.do(onDriver(job), "AbortJob") }
func (p proxy) SetupTask(t committer.Task) error { return p.do(t, "SetupTask") }
func (p proxy) AbortTask(t committer.Task) error { return p.do(t, "AbortTask") }

// CreateFile creates the file where the class says, as an output format would.
func (p proxy) CreateFile(t committer.Task, file committer.File) (io.WriteCloser, error) {
	l, err := p.ask(t, "CreateFile", file.Partition, file.Name)
	if err != nil {
		return nil, err
	}
	return hadoopfs.Wrap(t.FS).Create(l.string(), false)
}

func (p proxy) NeedsTaskCommit(t committer.Task) (bool, error) {
	l, err := p.ask(t, "NeedsTaskCommit")
	return l.bool(), err
}

func (p proxy) CommitTask(t committer.Task) (committer.Message, error) {
	l, err := p.ask(t, "CommitTask")
	return l.bytes(), err
}

func (p proxy) RecoverTask(t committer.Task) (committer.Message, error) {
	return nil, p.do(t, "RecoverTask")
}

func (p proxy) CommitJob(job committer.Job, messages []committer.Message) error {
	args := make([]any, len(messages))
	for i, message := range messages {
		args[i] = []byte(message)
	}
	return p.do(onDriver(job), "CommitJob", args...)
}
