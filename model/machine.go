package model

// Phase is how far a job has come.
type Phase uint8

// The phases, in order.
const (
	Setup Phase = iota
	Tasks
	CommitJob
	AbortJob
	Done
)

func (p Phase) String() string {
	return [...]string{"setup", "tasks", "commit-job", "abort-job", "done"}[p]
}

// Event is something that happens to a job. Events combine with | into a set.
type Event uint16

// The events.
const (
	// Started is the start of a driver.
	Started Event = 1 << iota
	// TasksLaunched ends job setup.
	TasksLaunched
	// CommitBegun is the driver's call of job commit.
	CommitBegun
	// AbortBegun is the driver's call of job abort.
	AbortBegun
	// Succeeded is the driver's report of success.
	Succeeded
	// Failed is the driver's report of failure.
	Failed
	// LeftInDoubt ends a job that may or may not have committed.
	LeftInDoubt
	// Died ends a job without a report, and nobody runs it again.
	Died
	// Restarted is the death of a driver that another replaces.
	Restarted
	// Excused says that faults have left the job no fair chance to succeed.
	Excused
	// Contested says that another job may replace this one's output: it overwrites
	// the same destination, and had not succeeded when this one started.
	Contested
)

// Job is the state of one job. The zero value is a job in [Setup].
type Job struct {
	Phase Phase
	// Events is the set of those that have happened.
	Events Event
}

// Record takes the job through one event.
func (j *Job) Record(e Event) {
	j.Events |= e
	switch e {
	case TasksLaunched:
		j.Phase = Tasks
	case CommitBegun:
		j.Phase = CommitJob
	case AbortBegun:
		j.Phase = AbortJob
	case Succeeded, Failed, LeftInDoubt, Died:
		j.Phase = Done
	case Restarted:
		j.Phase = Setup
		j.Events &^= Excused // the new driver has a fair chance
		if j.Saw(CommitBegun) {
			j.Events |= LeftInDoubt // whatever becomes of the new driver
		}
	}
}

// Saw reports whether any of the events has happened to the job.
func (j Job) Saw(events Event) bool { return j.Events&events != 0 }

// failed reports whether the job is known not to have committed. One whose
// driver died in job commit is in doubt.
func (j Job) failed() bool {
	return j.Saw(Failed) && !j.Saw(LeftInDoubt) || j.Saw(Died) && !j.Saw(CommitBegun)
}

// Progress is how far an attempt has come. One that dies stays where it was.
type Progress uint8

// The stages of an attempt, in order.
const (
	Writing Progress = iota
	Committing
	Committed
)

// Task is the state of one task: the progress of each of its attempts.
type Task []Progress

func (t Task) committed() (attempts int) {
	for _, p := range t {
		if p == Committed {
			attempts++
		}
	}
	return attempts
}
