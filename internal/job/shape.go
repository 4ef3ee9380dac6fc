package job

// maxJobs is how many jobs can share a destination.
const maxJobs = 2

// shape is what the jobs are meant to write. All jobs have the same shape.
type shape struct {
	jobs  int
	tasks int
	// files is the number of files per attempt; the last emptyTasks tasks have none.
	files, emptyTasks int
	// attempts is the most attempts that a task can have, restarts included.
	attempts int
	// partitions is the number of directories that the files are spread over, or 0.
	partitions int
	// sameBytes says that a task's attempts cannot be told apart. Their files
	// all count as attempt 0's.
	sameBytes bool
	// overwrite says that a job replaces the output of those before it.
	overwrite bool
	// replaced has an entry for each old file: whether a job replaces it.
	replaced []bool
}

// attemptID is one attempt of one task of one job, each counted from 0.
type attemptID struct{ job, task, number int }

// filesOf returns how many files each attempt of the task writes.
func (s *shape) filesOf(task int) int {
	if task >= s.tasks-s.emptyTasks {
		return 0
	}
	return s.files
}

// slots is the number of attempts in all, and slot an attempt's place among them.
func (s *shape) slots() int           { return s.jobs * s.tasks * s.attempts }
func (s *shape) slot(a attemptID) int { return (a.job*s.tasks+a.task)*s.attempts + a.number }
