package job

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// The faults that only jobs have, in the order of customFaults.
const (
	faultLostReport = sim.FirstCustom + iota
	faultZombie
	FaultRestart
)

var customFaults = []sim.CustomFault{{Name: "lost-report", Stops: true}, {Name: "zombie"}, {Name: "restart"}}

func (w *world) Permits(p int, c *sim.Call) (faults sim.Faults) {
	if w.IsDriver(p) || c.Signal == sigFailure {
		return 0
	}
	if w.flags[p]&awaited != 0 {
		faults |= faultZombie.Set()
		if c.Signal == sigSuccess {
			faults |= faultLostReport.Set()
		}
	}
	if c.Signal != sigSuccess && w.canKill(p) {
		faults |= sim.Kill.Set()
	}
	return faults
}

// canKill sees to it that at least one attempt per task survives kill.
func (w *world) canKill(p int) bool {
	from, to := w.attempts(w.roles[p])
	survivors := 0
	for _, flags := range w.flags[from:to] {
		if flags&killed == 0 {
			survivors++
		}
	}
	return survivors > 1
}

// canRestart reports whether the job's driver can die and be replaced. A job
// that has begun to abort is past recovering, though it can be run again.
func (w *world) canRestart(s *sim.State, job int) bool {
	phase := w.phaseOf(job)
	return s.Can(FaultRestart) && !w.lagged && phase != model.Done && (phase != model.AbortJob || !w.Recovers)
}

// canDie reports whether the job can die for good, and leave its files to the next one.
func (w *world) canDie(s *sim.State, job int) bool {
	return job < w.Setup.Jobs-1 && s.Can(sim.Kill) && !w.lagged && !w.powerOff && w.phaseOf(job) != model.Done
}

// hasStarted reports whether the job has a driver to lose. Only one of two waits to start.
func (w *world) hasStarted(job int) bool {
	return w.Setup.Jobs == 1 || w.machine.jobs[job].Saw(model.Started)
}

func (w *world) Interruptions(s *sim.State, transitions []sim.Transition) []sim.Transition {
	for job := range w.Setup.Jobs {
		if !w.hasStarted(job) {
			continue
		}
		driver := int32(w.currentDriver(job))
		if w.canRestart(s, job) {
			transitions = append(transitions, sim.Transition{Process: driver, Fault: FaultRestart, Interrupts: true})
		}
		if w.canDie(s, job) {
			transitions = append(transitions, sim.Transition{Process: driver, Fault: sim.Kill, Interrupts: true})
		}
	}
	if w.canLag(s) {
		for i := range w.laggingPaths(s) {
			transitions = append(transitions, sim.Transition{Process: sim.Observer, Fault: sim.Lag, Arg: int32(i), Interrupts: true})
		}
	}
	return transitions
}

func (w *world) OnFault(s *sim.State, t sim.Transition) {
	w.last = lastTransition{}
	p := int(t.Process)
	switch {
	case p == sim.Machine:
		w.losePower(s)
	case p == sim.Observer:
		w.readStaleListing(s, t)
	case t.Interrupts:
		w.loseDriver(s, w.roles[p].job, t.Fault)
	case w.IsDriver(p):
		w.machine.jobs[w.roles[p].job].Record(model.Excused)
	default:
		w.faultAttempt(s, p, t.Fault)
	}
}

func (w *world) losePower(s *sim.State) {
	s.Effect.Visible = true
	w.powerOff = true
	for job := range w.Setup.Jobs {
		w.stopRun(s, job)
	}
	clear(w.flags)
	if s.Result.Changed {
		w.recount(s, "")
	}
	w.recheckInvariants(s) // even with nothing lost, its reads must count against the attempts that have just ended
}

func (w *world) faultAttempt(s *sim.State, p int, fault sim.Fault) {
	r := w.roles[p]
	if r.run == w.drivers[r.job].run && !w.isDone(r) {
		w.flags[p] |= faulted
		if fault == sim.Kill {
			w.flags[p] |= killed
		}
	}
	switch fault {
	case faultLostReport:
		w.reportRivals(s, r)
		w.machine.advance(w.attempt(r), model.Committed)
		w.stopAwaiting(p)
	case sim.Kill:
		w.stopAwaiting(p)
	case faultZombie:
		w.stopAwaiting(p)
		w.flags[p] |= zombie
	}
}

// loseDriver ends the job for good, or starts its next driver.
func (w *world) loseDriver(s *sim.State, job int, fault sim.Fault) {
	s.Effect.Visible = true
	w.stopRun(s, job)
	if fault == sim.Kill || !w.Recovers {
		copy(tasksOf(w, w.done, job), slices.Repeat([]byte{taskToDo}, w.Setup.Tasks))
	}
	if fault == sim.Kill {
		w.machine.jobs[job].Record(model.Died)
	} else {
		w.restart(s, job)
	}
	w.recheckInvariants(s)
}

func (w *world) restart(s *sim.State, job int) {
	w.machine.jobs[job].Record(model.Restarted)
	driver := w.currentDriver(job)
	for _, r := range w.roles[driver+1 : driver+w.perRun()] {
		w.machine.disown(w.attempt(r))
	}
	w.drivers[job].run++
	w.powerOff = false
	s.Spawn(w.currentDriver(job))
}

// stopRun ends the job's driver and the attempts that it knows of. Zombies live on.
func (w *world) stopRun(s *sim.State, job int) {
	driver := w.currentDriver(job)
	for p := driver; p < driver+w.perRun(); p++ {
		w.flags[p] &= zombie
		if w.flags[p] == zombie {
			continue
		}
		s.Stop(p)
		if p != driver && w.phaseOf(job) == model.Tasks {
			s.Lost |= sim.Only(p)
		}
	}
	w.drivers[job].awaited = 0
	w.dropMessages(job)
}
