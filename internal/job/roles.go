package job

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/sim"
)

// role is a process's place among the jobs.
type role struct {
	job, run int
	// task is noTask for the driver. try counts the task's attempts within the run.
	task, try int
}

const noTask = -1

// perRun is the number of processes in one run of a job.
func (j *Job) perRun() int { return 1 + j.Setup.Tasks*j.Setup.Attempts }

// assignRoles numbers the processes: for each job and run, the driver, then the attempts.
func (j *Job) assignRoles() {
	j.roles = make([]role, 0, j.Processes)
	for job := range j.Setup.Jobs {
		for run := range j.runs {
			j.roles = append(j.roles, role{job, run, noTask, 0})
			for task := range j.Setup.Tasks {
				for try := range j.Setup.Attempts {
					j.roles = append(j.roles, role{job, run, task, try})
				}
			}
		}
	}
}

// IsDriver reports whether process p is a driver.
func (j *Job) IsDriver(p int) bool { return j.roles[p].task == noTask }

func (j *Job) driver(job, run int) int { return (job*j.runs + run) * j.perRun() }

// attempts returns the range of processes that are the attempts of r's task in r's run.
func (j *Job) attempts(r role) (from, to int) {
	from = j.driver(r.job, r.run) + 1 + r.task*j.Setup.Attempts
	return from, from + j.Setup.Attempts
}

// processRange returns the set of the processes from from up to, but without, to.
func processRange(from, to int) sim.ProcessSet { return sim.Only(to) - sim.Only(from) }

// taskSet returns the task's attempts in all runs.
func (j *Job) taskSet(job, task int) (set sim.ProcessSet) {
	for run := range j.runs {
		set |= processRange(j.attempts(role{job: job, run: run, task: task}))
	}
	return set
}

func (j *Job) attempt(r role) attemptID {
	return attemptID{job: r.job, task: r.task, number: r.run*j.Setup.Attempts + r.try}
}

func (j *Job) process(a attemptID) int {
	from, _ := j.attempts(role{job: a.job, run: a.number / j.Setup.Attempts, task: a.task})
	return from + a.number%j.Setup.Attempts
}

func (j *Job) name(p int) string {
	r := j.roles[p]
	name := "driver"
	if r.task != noTask {
		name = fmt.Sprintf("t%d.a%d", r.task, j.attempt(r).number)
	} else if r.run > 0 {
		name += strconv.Itoa(r.run + 1)
	}
	if j.Setup.Jobs > 1 {
		return fmt.Sprintf("j%d.%s", r.job+1, name)
	}
	return name
}

var startTime = time.Date(2019, 8, 1, 3, 23, 58, 0, time.UTC)

// context is the job as a process in that role is told of it.
func (j *Job) context(r role, fs *faultfs.FS) committer.Job {
	c := committer.Job{
		FS: fs, Dest: Dest, Mode: committer.Mode(j.Setup.Dest), Partitioned: j.Setup.Partitions > 0,
		ID: committer.JobID{Tracker: "1", Number: r.job + 1}, WriteID: [...]string{"J1", "J2"}[r.job], Start: startTime,
	}
	if j.Recovers {
		c.AppAttempt = r.run
	} else if r.run > 0 {
		c.ID.Tracker = strconv.Itoa(r.run + 1)
	}
	if j.Setup.IDs == "same-job" {
		c.ID.Number = 1
	}
	return c
}

// number is the attempt number that an attempt is told. A rerun is a new job,
// which counts from 0 again; a recovering driver goes on counting.
func (j *Job) number(r role) int {
	if j.Recovers {
		return j.attempt(r).number
	}
	return r.try
}

func (j *Job) taskContext(r role, fs *faultfs.FS) committer.Task {
	t := committer.Task{Job: j.context(r, fs)}
	t.Attempt.Number = j.number(r)
	switch j.Setup.IDs {
	case "collide":
		t.Attempt.Number = 0
	case "drift":
		t.ID.Tracker += strings.Repeat("0", r.try)
	}
	t.Attempt.Task = committer.TaskID{Job: t.ID, Number: r.task}
	return t
}
