package committer

import (
	"errors"
	"io"
)

// Null is Hive's NullOutputCommitter: every call does nothing, so tasks write
// straight to the destination.
//
// It is also the base for a committer of your own. If yours has a CommitTask,
// give it a NeedsTaskCommit too, since Null's answers false.
type Null struct{}

// Traits returns the zero Traits.
func (Null) Traits(Job) (Traits, error) { return Traits{}, nil }

// SetupJob does nothing.
func (Null) SetupJob(Job) error { return nil }

// SetupTask does nothing.
func (Null) SetupTask(Task) error { return nil }

// CreateFile creates the file at its final path, over any that is there.
func (Null) CreateFile(t Task, f File) (io.WriteCloser, error) {
	return createUnder(t, t.Dest, f, true)
}

// NeedsTaskCommit answers false.
func (Null) NeedsTaskCommit(Task) (bool, error) { return false, nil }

// CommitTask does nothing.
func (Null) CommitTask(Task) (Message, error) { return nil, nil }

// AbortTask does nothing.
func (Null) AbortTask(Task) error { return nil }

// RecoverTask fails with errors.ErrUnsupported, so that the task runs again.
func (Null) RecoverTask(Task) (Message, error) { return nil, errors.ErrUnsupported }

// CommitJob does nothing.
func (Null) CommitJob(Job, []Message) error { return nil }

// AbortJob does nothing.
func (Null) AbortJob(Job) error { return nil }
