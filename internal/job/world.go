package job

import (
	"encoding/binary"
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// What the driver and the coordinator know of an attempt.
const (
	awaited = 1 << iota // the driver waits for its report
	holder              // it has the right to commit
	zombie              // given up for dead
	killed
	hit // by any fault
)

// world is the drivers' and coordinators' memory, the model, and the judge's sight.
type world struct {
	*Job
	machine machine
	jobs    [maxJobs]struct{ run, awaited int }
	flags   []byte // per process
	done    []byte // per job and task: taskDone or taskToDo

	// messages, per job and task, is nil while all are empty. It and sight are
	// shared between copies until one of them writes.
	messages                      []string
	observation                   *observation
	ownsMessages, ownsObservation bool

	changed  [maxJobs]bool // the view, in the last move
	marked   bool          // the last move wrote the marker
	powerOff bool          // power has failed, and no driver has been restarted since
	lagged   bool          // a reader has had a stale listing, which ends the run
}

func (j *Job) start(s *sim.State) sim.World {
	s.Tree = j.firstTree.Snapshot()
	for job := range j.Setup.Jobs {
		s.Spawn(j.driver(job, 0))
	}
	w := &world{
		Job: j, machine: newMachine(&j.shape), observation: j.first, flags: make([]byte, j.Processes),
		done: slices.Repeat([]byte{taskToDo}, j.Setup.Jobs*j.Setup.Tasks),
	}
	w.reportReads(s)
	return w
}

func (w *world) CopyTo(dst sim.World) sim.World {
	c, _ := dst.(*world)
	if c == nil {
		c = new(world)
	}
	w.ownsMessages, w.ownsObservation = false, false
	attempts := append(c.machine.attempts[:0], w.machine.attempts...)
	flags := append(c.flags[:0], w.flags...)
	done := append(c.done[:0], w.done...)
	*c = *w
	c.machine.attempts = attempts
	c.flags = flags
	c.done = done
	return c
}

func (w *world) AppendKey(key []byte, open sim.PropertySet) []byte {
	key = append(append(w.machine.appendKey(key, open>>len(guarantees) != 0), w.flags...), w.done...)
	bits := byte(w.jobs[0].run<<4 | w.jobs[1].run)
	key = append(key, bits, bit(w.powerOff)|bit(w.lagged)<<1)
	if w.reader != nil {
		// It may have read files that are left out of the tree's identity.
		key = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(key, w.observation.read.id[0]), w.observation.read.id[1])
	}
	return appendMessages(key, w.messages)
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// tasksOf returns the job's part of a slice that is per job and task.
func tasksOf[T any](w *world, all []T, job int) []T {
	return all[job*w.Setup.Tasks:][:w.Setup.Tasks]
}

func (w *world) isDone(r role) bool { return tasksOf(w, w.done, r.job)[r.task] == taskDone }

// blocker returns the process, if any, that the signal of p waits for. A driver
// that collects reports waits for many, and gets itself.
func (w *world) blocker(p int, signal string) (q int, blocked bool) {
	switch signal {
	case sigAsk:
		if r := w.role(p); w.flags[p]&zombie == 0 && !w.isDone(r) {
			for q, to := w.attempts(r); q < to; q++ {
				if w.flags[q]&holder != 0 {
					return q, true
				}
			}
		}
	case sigCollect:
		return p, w.jobs[w.role(p).job].awaited > 0
	case sigStart:
		return w.driver(0, w.jobs[0].run), w.Setup.Order == "serial" && w.role(p).job == 1 && w.machine.jobs[0].Phase != model.Done
	}
	return 0, false
}

func (w *world) Ready(_ *sim.State, p int, c *sim.Call) bool {
	_, blocked := w.blocker(p, c.Signal)
	return !blocked
}

// Automatic joins an attempt's report to its last step, unless a fault could
// come between them.
func (w *world) Automatic(p int, c *sim.Call) bool {
	if w.IsDriver(p) || c.Signal == sigAsk {
		return false
	}
	return c.Signal == sigFailure || w.Faults&(faultLostReport.Set()|faultZombie.Set()) == 0
}

func (w *world) Answer(s *sim.State, p int, c *sim.Call) store.Result {
	if !w.Automatic(p, c) { // else the step before is still to be judged
		w.changed, w.marked = [maxJobs]bool{}, false
	}
	r := w.role(p)
	if r.task < 0 {
		s.Effect.Visible, s.Effect.Rivals = true, ^sim.ProcessSet(0)
		return w.answerDriver(s, r, c)
	}
	switch c.Signal {
	case sigAsk:
		w.contend(s, r)
		if w.coordinated {
			if w.flags[p]&zombie != 0 || w.isDone(r) {
				return store.Result{False: true}
			}
			w.flags[p] |= holder
		}
		w.machine.advance(w.attempt(r), model.Committing)
	case sigSuccess:
		w.contend(s, r)
		w.machine.advance(w.attempt(r), model.Committed)
		if w.flags[p]&awaited != 0 && !w.isDone(r) {
			w.complete(r, c.Note)
		}
		w.dismiss(p)
	case sigFailure:
		w.dismiss(p)
		s.Lost |= sim.Only(p)
	}
	return store.Result{}
}

// contend notes that a signal's outcome, and the model's marks after it, depend
// on the task's other attempts and on the job's phase.
func (w *world) contend(s *sim.State, r role) {
	task := w.taskSet(r.job, r.task)
	s.Effect.Rivals |= task | sim.Only(w.driver(r.job, w.jobs[r.job].run))
	s.Effect.Watched |= task
}

// taskSet returns the task's attempts in all runs.
func (j *Job) taskSet(job, task int) (set sim.ProcessSet) {
	for run := range j.runs {
		from, to := j.attempts(role{job: job, run: run, task: task})
		set |= sim.Only(to) - sim.Only(from)
	}
	return set
}

// complete takes the task's first report.
func (w *world) complete(r role, message string) {
	tasksOf(w, w.done, r.job)[r.task] = taskDone
	for q, to := w.attempts(r); q < to; q++ {
		w.flags[q] &^= killed | hit // they no longer matter
	}
	if message == "" {
		return
	}
	if w.messages == nil {
		w.messages = make([]string, len(w.done))
	} else if !w.ownsMessages {
		w.messages = slices.Clone(w.messages)
	}
	w.ownsMessages = true
	tasksOf(w, w.messages, r.job)[r.task] = message
}

func (w *world) dropMessages(job int) {
	if w.messages == nil {
		return
	}
	w.messages, w.ownsMessages = slices.Clone(w.messages), true
	clear(tasksOf(w, w.messages, job))
	if !slices.ContainsFunc(w.messages, func(m string) bool { return m != "" }) {
		w.messages = nil
	}
}

// dismiss ends the driver's wait for attempt p, and frees the right to commit.
func (w *world) dismiss(p int) {
	if w.flags[p]&awaited != 0 {
		w.jobs[w.role(p).job].awaited--
	}
	w.flags[p] &^= awaited | holder | zombie
}

func (w *world) answerDriver(s *sim.State, r role, c *sim.Call) (answer store.Result) {
	record := func(e model.Event) { w.machine.jobs[r.job].Record(e) }
	done := tasksOf(w, w.done, r.job)
	switch c.Signal {
	case sigStart:
		w.machine.start(r.job)
		if w.Recovers && w.machine.jobs[r.job].Saw(model.CommitBegun) {
			answer.Data = string(cameToCommit) + string(done)
		} else if w.Recovers && w.machine.jobs[r.job].Saw(model.TasksLaunched) {
			answer.Data = string(cameToTasks) + string(done)
		}
	case sigLaunch:
		record(model.TasksLaunched)
		copy(done, c.Note)
		for r.task = range done {
			for q, to := w.attempts(r); q < to && done[r.task] == taskToDo; q++ {
				w.flags[q] = awaited
				w.jobs[r.job].awaited++
				s.Spawn(q)
			}
		}
	case sigCollect:
		if answer.False = slices.Contains(done, taskToDo); answer.False {
			w.excuseIfOverwhelmed(r)
		} else {
			record(model.CommitBegun)
			if w.messages != nil {
				answer.Data = string(appendMessages(nil, tasksOf(w, w.messages, r.job)))
			}
		}
		w.dropMessages(r.job)
	case sigAbort:
		record(model.AbortBegun)
	case sigSuccess:
		record(model.Succeeded)
	case sigFailure:
		record(model.Failed)
	case sigUnknown:
		record(model.LeftInDoubt)
	}
	return answer
}

// excuseIfOverwhelmed excuses the job if faults hit every attempt of a task.
func (w *world) excuseIfOverwhelmed(r role) {
	for r.task = range w.Setup.Tasks {
		from, to := w.attempts(r)
		if !slices.ContainsFunc(w.flags[from:to], func(f byte) bool { return f&hit == 0 }) {
			w.machine.jobs[r.job].Record(model.Excused)
		}
	}
}
