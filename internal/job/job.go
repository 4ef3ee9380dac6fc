// Package job is the commit protocol as processes of the simulator: a driver
// and its task attempts, the commit coordinator between them, and the judge
// that holds the store against the model. It knows no committer by name.
package job

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// Dest is where every simulated job writes.
const Dest = "/out"

// Job is a committer and a setup, as a System to simulate.
type Job struct {
	sim.System
	Setup  settings.Setup
	Traits committer.Traits
	// Scratch is what to delete after a crash, for all jobs and runs.
	Scratch []string
	// Recovers says that a restart recovers, rather than reruns, the job.
	Recovers bool

	newCommitter func() committer.Committer
	wanted       sim.PropertySet
	shape        shape
	runs         int
	roles        []role
	coordinated  bool
	// reader is the committer's own, unless the setup asks for another.
	reader committer.Reader
	// glob and waits tell the built-in readers apart. cleanup and guardsOld say
	// that a wanted check needs files outside scratch, or all old data, followed.
	glob, waits, cleanup, guardsOld bool
	lags                            bool // listings can

	first     *observation // of the tree before the job; shared, so never changed
	oldTree   digest       // of all its files, even those that a committer calls scratch
	firstTree store.Tree
}

// Refusal is a committer's reason not to run a job.
type Refusal struct{ error }

// Unwrap returns the committer's own error.
func (r Refusal) Unwrap() error { return r.error }

// New prepares a job in which the wanted checks can be judged. The error is a
// *settings.Error, a Refusal or sim.HarnessError.
func New(newCommitter func() committer.Committer, setup settings.Setup, wanted sim.PropertySet) (*Job, error) {
	setup, err := settings.Committer.Normal(setup)
	if err != nil {
		return nil, err
	}
	j := &Job{Setup: setup, newCommitter: newCommitter, wanted: wanted, runs: setup.Runs()}
	j.System = sim.System{
		Store: setup.Profile(), CustomFaults: customFaults, Budget: setup.FaultBudget(), Phases: Phases(),
		Processes: setup.Jobs * j.runs * j.perRun(),
		MaxSteps:  1000 + 50*setup.Jobs*j.runs*setup.Tasks*setup.Attempts*setup.Files,
		Name:      j.name, ObserverName: "reader", Run: j.run, Start: j.start, MindsOrphans: tidyProperty,
	}
	j.Faults = j.FaultsNamed(setup.FaultNames())
	j.Properties = j.properties()
	j.cast()
	if harnessErr := sim.Catch(func() {
		if err = j.askTraits(); err == nil {
			j.lay()
		}
	}); harnessErr != nil {
		return nil, harnessErr
	}
	if err != nil {
		return nil, Refusal{err}
	}
	return j, nil
}

func (j *Job) askTraits() (err error) {
	empty := store.New(j.Store)
	sim.Protect("Traits", func() {
		for job := range j.Setup.Jobs {
			for run := 0; run < j.runs && err == nil; run++ {
				c := j.newCommitter()
				j.Traits, err = c.Traits(j.context(role{job: job, run: run}, sim.Files(&empty)))
				release(c)
				j.Recovers = j.Traits.Recovers && j.Setup.Restart == "auto"
				if j.Traits.Scratch == nil {
					j.Scratch = append(j.Scratch, Dest+"/_temporary")
				}
				for _, p := range j.Traits.Scratch {
					j.Scratch = append(j.Scratch, path.Join("/", p))
				}
			}
		}
	})
	slices.Sort(j.Scratch)
	j.Scratch = slices.Compact(j.Scratch)
	j.coordinated = !j.Setup.NoCoordinator && !j.Traits.Uncoordinated
	return err
}

// lay works out what the jobs are to write, and what is there before them.
func (j *Job) lay() {
	s := j.Setup
	j.shape = shape{
		jobs: s.Jobs, tasks: s.Tasks, files: s.Files, emptyTasks: s.EmptyTasks, attempts: s.Attempts * j.runs,
		partitions: s.Partitions, sameBytes: s.Bytes == "same", overwrite: s.Dest == "overwrite",
	}
	j.lags = !j.Store.Supports("consistent-listing")
	j.glob, j.waits = s.Reader == "glob", s.Reader == "marker"
	j.cleanup, j.guardsOld = j.wants(model.Cleanable), j.wants(model.KeepsOld) && j.shape.overwrite
	if s.Reader == "listing" {
		j.reader = j.Traits.Reader
	}
	j.firstTree = store.New(j.Store)
	if s.Dest != "new" {
		put := func(path, data string) {
			j.firstTree.Apply(-1, &store.Op{Verb: store.Put, Flags: store.Parents, Path: path, Data: data})
		}
		for i := range oldFiles {
			// Only the first old file lies in a partition that the job writes.
			spared := j.Traits.Replaces == committer.ReplacesPartitions && (i > 0 || s.EmptyTasks == s.Tasks)
			j.shape.replaced = append(j.shape.replaced, j.shape.overwrite && !spared)
			put(path.Join(Dest, j.shape.oldPartition(i), "old-"+strconv.Itoa(i)), oldContent(i))
		}
		put(markerPath, "")
	}
	j.firstTree.Settle()
	j.firstTree.Snapshot() // from here on, taking a snapshot writes nothing
	j.firstTree.Walk("/", func(path, data string) { j.oldTree.add(digestOf(path, data), 1) })
	j.first = j.observe(&j.firstTree, "")
}

// role is a process's place among the jobs.
type role struct {
	job, run int
	// task is -1 for the driver. try counts its attempts within the run.
	task, try int
}

func (j *Job) perRun() int { return 1 + j.Setup.Tasks*j.Setup.Attempts }

// cast numbers the processes: for each job and run, the driver, then the attempts.
func (j *Job) cast() {
	j.roles = make([]role, 0, j.Processes)
	for job := range j.Setup.Jobs {
		for run := range j.runs {
			j.roles = append(j.roles, role{job, run, -1, 0})
			for i := range j.Setup.Tasks * j.Setup.Attempts {
				j.roles = append(j.roles, role{job, run, i / j.Setup.Attempts, i % j.Setup.Attempts})
			}
		}
	}
}

func (j *Job) role(p int) role { return j.roles[p] }

func (j *Job) driver(job, run int) int { return (job*j.runs + run) * j.perRun() }

// attempts returns the range of processes that are a task's attempts in one run.
func (j *Job) attempts(r role) (from, to int) {
	from = j.driver(r.job, r.run) + 1 + r.task*j.Setup.Attempts
	return from, from + j.Setup.Attempts
}

func (j *Job) attempt(r role) attemptID {
	return attemptID{job: r.job, task: r.task, number: r.run*j.Setup.Attempts + r.try}
}

func (j *Job) process(a attemptID) int {
	from, _ := j.attempts(role{job: a.job, run: a.number / j.Setup.Attempts, task: a.task})
	return from + a.number%j.Setup.Attempts
}

// IsDriver reports whether process p is a driver.
func (j *Job) IsDriver(p int) bool { return j.roles[p].task < 0 }

func (j *Job) name(p int) string {
	r, name := j.role(p), "driver"
	if r.task >= 0 {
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

// number is an attempt's own idea of its number. A rerun is a new job, which
// counts from 0 again; a recovering driver goes on counting.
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
