package job

import (
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

var _ sim.Reducible = (*world)(nil)

func (w *world) Blockers(s *sim.State, p int) (each, bypass sim.ProcessSet) {
	r := w.roles[p]
	driver := w.driver(r.job, r.run)
	node := s.Node(p)
	if node == nil {
		awaitsLaunch := r.task != noTask && r.run == w.drivers[r.job].run && w.phaseOf(r.job) == model.Setup
		if awaitsLaunch {
			return sim.Only(driver), 0
		}
		return 0, 0
	}
	switch node.Signal {
	case sigCollect:
		for q := driver + 1; q < driver+w.perRun(); q++ {
			if w.flags[q]&awaited != 0 {
				each |= sim.Only(q)
			}
		}
		return each, 0
	case sigAsk:
		// An attempt with nothing to commit completes the task without asking.
		from, to := w.attempts(r)
		for q := from; q < to; q++ {
			if w.flags[q]&(awaited|holder) == awaited && s.Node(q).Signal != sigAsk {
				bypass |= sim.Only(q)
			}
		}
	}
	q, _ := w.blocker(p, node.Signal)
	return sim.Only(q), bypass
}

func (w *world) Threatens(s *sim.State, p int) (threatened, doomed bool) {
	job := w.roles[p].job
	isZombie := w.flags[p]&zombie != 0
	restarts := s.Can(FaultRestart) && !w.lagged
	threatened = w.canDie(s, job) || restarts && w.machine.phase() != model.Done
	if w.Setup.Jobs > 1 {
		// The first job's death spares the second, and a restart of either spares the other.
		return threatened, job == 0 && !isZombie && !restarts
	}
	return threatened, !isZombie || !restarts
}
