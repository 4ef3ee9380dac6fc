package committer

import (
	"errors"
	"io"
	"time"

	"github.com/spf13/afero"
)

// Committer publishes a job's files, with the life cycle of Hadoop's
// OutputCommitter. The driver and each task attempt have a value of their own,
// as they would on different machines: they share only the file system and
// messages. Only [Swap] and [Log] promise that one value can serve them all.
// A value that is an io.Closer is closed when its process ends.
//
// Embed Null to start from methods that do nothing.
type Committer interface {
	// Traits describes the committer for this job, without touching the store.
	// An error refuses the job, and says why.
	Traits(Job) (Traits, error)

	// SetupJob runs on the driver before any task.
	SetupJob(Job) error
	// SetupTask starts a task attempt.
	SetupTask(Task) error
	// CreateFile opens one of the attempt's files, wherever the committer
	// wants it. The task writes it and closes it.
	CreateFile(Task, File) (io.WriteCloser, error)
	// NeedsTaskCommit reports whether the attempt has anything to commit. If
	// not, it ends there, with an empty message.
	NeedsTaskCommit(Task) (bool, error)
	// CommitTask runs once the attempt has the right to commit.
	CommitTask(Task) (Message, error)
	// AbortTask runs when the attempt has failed or was denied that right.
	AbortTask(Task) error
	// RecoverTask runs on a restarted driver, after SetupJob, for each task
	// that had reported success. On an error the task runs again.
	RecoverTask(Task) (Message, error)
	// CommitJob gets one message per task, in task order.
	CommitJob(Job, []Message) error
	// AbortJob runs when a task has run out of attempts, or when SetupJob or
	// CommitJob has failed with anything but ErrOutcomeUnknown.
	AbortJob(Job) error
}

// ErrOutcomeUnknown from CommitJob means that the commit may have happened or
// may yet happen. The caller must not abort: it can run the job again under
// the same WriteID.
var ErrOutcomeUnknown = errors.New("outcome unknown")

// Message is what a committed task tells the driver.
type Message []byte

// Mode says what a job does with data already in its destination.
type Mode string

// The write modes.
const (
	New       Mode = "new"       // the destination does not exist
	Append    Mode = "append"    // old data stays
	Overwrite Mode = "overwrite" // old data goes
)

// Job is all that a committer may know of the world. One that takes its names
// and times from here alone is deterministic, which a proof requires.
type Job struct {
	FS   afero.Fs
	Dest string // slash-separated
	Mode Mode
	// Partitioned says that files go to subdirectories of Dest.
	Partitioned bool
	// ID must differ from that of every other run of the write.
	ID JobID
	// AppAttempt counts the driver's restarts with recovery, from 0.
	AppAttempt int
	// WriteID names this write among all that ever go to Dest. A rerun of the
	// same write has another ID and the same WriteID.
	WriteID string
	// Start is when the job began: the committer's clock.
	Start time.Time
}

// Task is one attempt at one task of a Job. Speculative attempts of one task run
// side by side.
type Task struct {
	Job
	Attempt AttemptID
}

// File is an output file as its task names it.
type File struct {
	// Partition is its directory beneath the destination, or "".
	Partition string
	Name      string
	// Bucket numbers it within the job: task x files per task + file.
	Bucket int
}

// Traits are what a driver must know about a committer. The zero value suits
// one that works under _temporary and leaves the rest to the driver.
type Traits struct {
	// Scratch lists the full paths to delete after a crash. Nil means
	// _temporary in the destination.
	Scratch []string
	// Replaces says what the committer itself removes on Overwrite.
	Replaces Replaces
	// Uncoordinated attempts commit without asking for the right to.
	Uncoordinated bool
	// Recovers says that RecoverTask works.
	Recovers bool
	// RepeatableCommit says that a restarted driver may call CommitJob again.
	RepeatableCommit bool
	// Reader, if set, is how the committer's output must be read.
	Reader Reader
}

// Replaces is the part of an overwrite that a committer does itself.
type Replaces int

// What a committer replaces.
const (
	ReplacesNothing    Replaces = iota // the driver deletes the destination before SetupJob
	ReplacesAll                        // all old data
	ReplacesPartitions                 // the partitions that the job writes
)

// Reader returns the full paths of the data files that make up dest. A missing
// dest has none.
type Reader func(fsys afero.Fs, dest string) ([]string, error)
