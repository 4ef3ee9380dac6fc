package job

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// The world plays the scheduler and Spark's OutputCommitCoordinator: it answers
// the signals of drivers and attempts.
var _ sim.Protocol = (*world)(nil)

// blocker returns the process, if any, that the signal of p waits for. A driver
// that collects reports waits for many, and gets itself.
func (w *world) blocker(p int, signal string) (q int, blocked bool) {
	r := w.roles[p]
	switch signal {
	case sigAsk:
		if w.isDenied(p) {
			return 0, false
		}
		from, to := w.attempts(r)
		for q := from; q < to; q++ {
			if w.flags[q]&holder != 0 {
				return q, true
			}
		}
	case sigCollect:
		return p, w.drivers[r.job].awaited > 0
	case sigStart:
		return w.currentDriver(0), w.Setup.Order == "serial" && r.job == 1 && w.phaseOf(0) != model.Done
	}
	return 0, false
}

// isDenied reports whether the coordinator would refuse attempt p the right to commit.
func (w *world) isDenied(p int) bool { return w.flags[p]&zombie != 0 || w.isDone(w.roles[p]) }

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
	if !w.Automatic(p, c) { // else the step before is still to be evaluated
		w.last = lastTransition{}
	}
	if !w.IsDriver(p) {
		return w.answerAttempt(s, p, c)
	}
	s.Effect.Visible = true
	s.Effect.Rivals = everyProcess
	answer := w.answerDriver(s, w.roles[p], c)
	w.recheckInvariants(s)
	return answer
}

func (w *world) Outcome(signal string, answer *store.Result) string {
	switch {
	case signal == sigAsk && answer.False:
		return "denied"
	case signal == sigAsk && w.coordinated:
		return "granted"
	case signal == sigAsk:
		return "needs nobody's permission"
	case signal == sigCollect && answer.False:
		return "a task has run out of attempts"
	case signal == sigCollect:
		return "job commit begins"
	}
	return ""
}

func (w *world) answerAttempt(s *sim.State, p int, c *sim.Call) store.Result {
	r := w.roles[p]
	switch c.Signal {
	case sigAsk:
		w.reportRivals(s, r)
		if w.coordinated {
			if w.isDenied(p) {
				return store.Result{False: true}
			}
			w.flags[p] |= holder
		}
		w.machine.advance(w.attempt(r), model.Committing)
	case sigSuccess:
		w.reportRivals(s, r)
		w.machine.advance(w.attempt(r), model.Committed)
		if w.flags[p]&awaited != 0 && !w.isDone(r) {
			w.completeTask(r, c.Note)
		}
		w.stopAwaiting(p)
	case sigFailure:
		w.stopAwaiting(p)
		s.Lost |= sim.Only(p)
	}
	return store.Result{}
}

// reportRivals tells the reduction that the answer to an attempt's signal, and the
// model's marks after it, depend on the task's other attempts and on the driver.
func (w *world) reportRivals(s *sim.State, r role) {
	task := w.taskSet(r.job, r.task)
	s.Effect.Rivals |= task | sim.Only(w.currentDriver(r.job))
	s.Effect.Watched |= task
}

// completeTask takes the task's first successful report.
func (w *world) completeTask(r role, message string) {
	tasksOf(w, w.done, r.job)[r.task] = taskDone
	from, to := w.attempts(r)
	for q := from; q < to; q++ {
		w.flags[q] &^= killed | faulted // they no longer matter, and would set states apart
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
	w.messages = slices.Clone(w.messages)
	w.ownsMessages = true
	clear(tasksOf(w, w.messages, job))
	if !slices.ContainsFunc(w.messages, func(m string) bool { return m != "" }) {
		w.messages = nil
	}
}

// stopAwaiting ends the driver's wait for attempt p, and frees the right to commit.
func (w *world) stopAwaiting(p int) {
	if w.flags[p]&awaited != 0 {
		w.drivers[w.roles[p].job].awaited--
	}
	w.flags[p] &^= awaited | holder | zombie
}

func (w *world) answerDriver(s *sim.State, r role, c *sim.Call) store.Result {
	job := &w.machine.jobs[r.job]
	switch c.Signal {
	case sigStart:
		w.machine.start(r.job)
		return store.Result{Data: w.history(r.job)}
	case sigLaunch:
		job.Record(model.TasksLaunched)
		w.launchTasks(s, r, c.Note)
	case sigCollect:
		return w.collectReports(r)
	case sigAbort:
		job.Record(model.AbortBegun)
	case sigSuccess:
		job.Record(model.Succeeded)
	case sigFailure:
		job.Record(model.Failed)
	case sigUnknown:
		job.Record(model.LeftInDoubt)
	}
	return store.Result{}
}

// history is what a driver learns of those before it, as from MapReduce's job
// history. It is empty if there is nothing to recover.
func (w *world) history(job int) string {
	done := string(tasksOf(w, w.done, job))
	switch state := w.machine.jobs[job]; {
	case w.Recovers && state.Saw(model.CommitBegun):
		return string(cameToCommit) + done
	case w.Recovers && state.Saw(model.TasksLaunched):
		return string(cameToTasks) + done
	}
	return ""
}

// launchTasks starts all attempts of each task that the driver has not recovered.
// They run side by side, as speculative attempts do; the search also has the
// interleavings in which one starts after another has failed.
func (w *world) launchTasks(s *sim.State, driver role, recovered string) {
	done := tasksOf(w, w.done, driver.job)
	copy(done, recovered)
	for task := range done {
		if done[task] == taskDone {
			continue
		}
		from, to := w.attempts(role{job: driver.job, run: driver.run, task: task})
		for p := from; p < to; p++ {
			w.flags[p] = awaited
			w.drivers[driver.job].awaited++
			s.Spawn(p)
		}
	}
}

// collectReports hands the driver the tasks' messages, or false if a task has failed.
func (w *world) collectReports(driver role) (answer store.Result) {
	job := &w.machine.jobs[driver.job]
	if slices.Contains(tasksOf(w, w.done, driver.job), taskToDo) {
		answer.False = true
		if w.faultsTookAWholeTask(driver) {
			job.Record(model.Excused)
		}
	} else {
		job.Record(model.CommitBegun)
		if w.messages != nil {
			answer.Data = string(appendMessages(nil, tasksOf(w, w.messages, driver.job)))
		}
	}
	w.dropMessages(driver.job)
	return answer
}

// faultsTookAWholeTask reports whether faults hit every attempt of one of the driver's tasks.
func (w *world) faultsTookAWholeTask(driver role) bool {
	for task := range w.Setup.Tasks {
		from, to := w.attempts(role{job: driver.job, run: driver.run, task: task})
		if !slices.ContainsFunc(w.flags[from:to], func(f byte) bool { return f&faulted == 0 }) {
			return true
		}
	}
	return false
}
