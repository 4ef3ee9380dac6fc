package job

import (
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

var (
	_ sim.Protocol  = (*world)(nil)
	_ sim.Reducible = (*world)(nil)
)

func (w *world) Permits(p int, c *sim.Call) (faults sim.Faults) {
	r := w.role(p)
	if r.task < 0 || c.Signal == sigFailure {
		return 0
	}
	if w.flags[p]&awaited != 0 {
		faults = faultZombie.Set()
		if c.Signal == sigSuccess {
			return faults | faultLostReport.Set()
		}
	}
	spared := 0
	for q, to := w.attempts(r); q < to; q++ {
		spared += int(bit(w.flags[q]&killed == 0))
	}
	if spared > 1 && c.Signal != sigSuccess {
		faults |= sim.Kill.Set()
	}
	return faults
}

// canRestart reports whether the job's driver can die and be replaced. A job
// that has begun to abort is past recovering, though it can be run again.
func (w *world) canRestart(s *sim.State, job int) bool {
	phase := w.machine.jobs[job].Phase
	return s.Can(FaultRestart) && !w.lagged && phase != model.Done && (phase != model.AbortJob || !w.Recovers) && w.underWay(job)
}

// canDie reports whether the job can die and leave its wreck to the next one.
func (w *world) canDie(s *sim.State, job int) bool {
	return job < w.Setup.Jobs-1 && s.Can(sim.Kill) && !w.lagged && !w.powerOff && w.machine.jobs[job].Phase != model.Done
}

// underWay is false for a job that has yet to start, and so has no driver to lose.
func (w *world) underWay(job int) bool {
	return w.Setup.Jobs == 1 || w.machine.jobs[job].Saw(model.Started)
}

func (w *world) Interruptions(s *sim.State, transitions []sim.Transition) []sim.Transition {
	for job := range w.Setup.Jobs {
		driver := int32(w.driver(job, w.jobs[job].run))
		if w.canRestart(s, job) {
			transitions = append(transitions, sim.Transition{Process: driver, Fault: FaultRestart, Interrupts: true})
		}
		if w.canDie(s, job) && w.underWay(job) {
			transitions = append(transitions, sim.Transition{Process: driver, Fault: sim.Kill, Interrupts: true})
		}
	}
	for i := range w.readerLags(s) {
		transitions = append(transitions, sim.Transition{Process: sim.Observer, Fault: sim.Lag, Arg: int32(i), Interrupts: true})
	}
	return transitions
}

func (w *world) Detail(s *sim.State, m sim.Transition) string { return w.listable(s)[m.Arg] }

func (w *world) OnFault(s *sim.State, m sim.Transition) {
	w.changed, w.marked = [maxJobs]bool{}, false
	p := int(m.Process)
	switch {
	case p == sim.Machine:
		w.powerOff = true
		for job := range w.Setup.Jobs {
			w.abandon(s, job)
		}
		clear(w.flags)
		if s.Effect.Visible = true; s.Result.Changed {
			w.setObservation(s, w.observe(&s.Tree, ""))
		}
	case p == sim.Observer:
		w.setObservation(s, w.observe(&s.Tree, w.Detail(s, m)))
		w.lagged = true
		s.StopAll()
	case m.Interrupts:
		w.loseDriver(s, w.role(p).job, m.Fault)
	case w.IsDriver(p):
		w.machine.jobs[w.role(p).job].Record(model.Excused)
	default:
		w.hitAttempt(s, p, m.Fault)
	}
}

func (w *world) hitAttempt(s *sim.State, p int, fault sim.Fault) {
	r := w.role(p)
	if r.run == w.jobs[r.job].run && !w.isDone(r) {
		w.flags[p] |= hit | killed*bit(fault == sim.Kill)
	}
	switch fault {
	case faultLostReport:
		w.contend(s, r)
		w.machine.advance(w.attempt(r), model.Committed)
		w.dismiss(p)
	case sim.Kill:
		w.dismiss(p)
	case faultZombie:
		w.dismiss(p)
		w.flags[p] |= zombie
	}
}

func (w *world) loseDriver(s *sim.State, job int, fault sim.Fault) {
	s.Effect.Visible = true
	w.abandon(s, job)
	if fault == sim.Kill || !w.Recovers {
		for task := range w.Setup.Tasks {
			tasksOf(w, w.done, job)[task] = taskToDo
		}
	}
	if fault == sim.Kill {
		w.machine.jobs[job].Record(model.Died)
		return
	}
	w.machine.jobs[job].Record(model.Restarted)
	for p, i := w.driver(job, w.jobs[job].run), 1; i < w.perRun(); i++ {
		w.machine.disown(w.attempt(w.role(p + i)))
	}
	w.jobs[job].run++
	w.powerOff = false
	s.Spawn(w.driver(job, w.jobs[job].run))
}

// abandon ends the job's driver and the attempts that it knows of. Zombies live on.
func (w *world) abandon(s *sim.State, job int) {
	driver := w.driver(job, w.jobs[job].run)
	for p := driver; p < driver+w.perRun(); p++ {
		if w.flags[p] &= zombie; w.flags[p] == 0 {
			s.Stop(p)
			if p != driver && w.machine.jobs[job].Phase == model.Tasks {
				s.Lost |= sim.Only(p)
			}
		}
	}
	w.jobs[job].awaited = 0
	w.dropMessages(job)
}

func (w *world) Blockers(s *sim.State, p int) (each, bypass sim.ProcessSet) {
	r := w.role(p)
	driver, n := w.driver(r.job, r.run), s.Node(p)
	switch {
	case n == nil && r.task >= 0 && r.run == w.jobs[r.job].run && w.machine.jobs[r.job].Phase == model.Setup:
		return sim.Only(driver), 0
	case n == nil:
		return 0, 0
	case n.Signal == sigCollect:
		for q := driver + 1; q < driver+w.perRun(); q++ {
			each |= sim.ProcessSet(w.flags[q]&awaited) << q
		}
		return each, 0
	case n.Signal == sigAsk:
		// An attempt with nothing to commit completes the task without asking.
		for q, to := w.attempts(r); q < to; q++ {
			if w.flags[q]&(awaited|holder) == awaited && s.Node(q).Signal != sigAsk {
				bypass |= sim.Only(q)
			}
		}
	}
	q, _ := w.blocker(p, n.Signal)
	return sim.Only(q), bypass
}

func (w *world) Threatens(s *sim.State, p int) (threatened, doomed bool) {
	own := w.role(p).job
	restarts := s.Can(FaultRestart) && !w.lagged
	threatened = w.canDie(s, own)
	for job := range w.Setup.Jobs {
		threatened = threatened || restarts && w.machine.jobs[job].Phase != model.Done
	}
	if w.Setup.Jobs > 1 {
		return threatened, own == 0 && w.flags[p]&zombie == 0 && !restarts
	}
	return threatened, w.flags[p]&zombie == 0 || !restarts
}
