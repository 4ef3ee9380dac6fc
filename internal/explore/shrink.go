package explore

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
)

// Goal is a check to break, in a phase.
type Goal struct {
	Property sim.PropertySet
	Phase    int
}

func (g Goal) met(s *sim.State) bool {
	j := s.World.Evaluate(s, g.Property)
	return j.Broken != 0 && j.Phase == g.Phase
}

// follow makes those of the moves that can happen, and returns them up to the
// one that meets the goal. If generous, it adds the plain steps that it takes to
// let a waiting process go on, and to bring the run to an end.
func (g Goal) follow(s *sim.State, transitions []sim.Transition, generous bool) (made []sim.Transition, met bool) {
	made, met = make([]sim.Transition, 0, len(transitions)), g.met(s)
	apply := func(m sim.Transition) bool {
		s.Apply(m)
		made, met = append(made, m), worthEvaluating(s) && g.met(s)
		return !met
	}
	var listed []sim.Transition
	for _, m := range transitions {
		switch p := int(m.Process); {
		case met:
			return made, true
		case m.Interrupts:
			listed = s.Interruptions(listed[:0])
		case m.Fault == sim.Land:
			listed = s.Landings(listed[:0])
		default:
			world, reducible := s.World.(sim.Reducible)
			for generous && reducible && !met && s.Node(p) != nil && !s.Enabled(p) {
				blockers, _ := world.Blockers(s, p)
				q := firstEnabled(s, blockers)
				if q < 0 {
					break
				}
				apply(sim.Step(q))
			}
			if listed = listed[:0]; !met && s.Enabled(p) {
				listed = s.TransitionsOf(p, listed)
			}
		}
		if slices.Contains(listed, m) {
			apply(m)
		}
	}
	if generous && !met {
		Finish(s, apply)
	}
	return made, met
}

func firstEnabled(s *sim.State, set sim.ProcessSet) int {
	for ; set != 0; set &= set - 1 {
		if s.Enabled(lowest(set)) {
			return lowest(set)
		}
	}
	return -1
}

// maxShrinkSteps bounds the work on a run of many thousands of steps.
const maxShrinkSteps = 2_000_000

type shrinker struct {
	Goal
	first *sim.State
	best  []sim.Transition
	steps int
}

// shrink returns a run that meets the goal with as few faults as it can find,
// from which no step can be dropped, and which changes process seldom.
func shrink(sys *sim.System, memo *sim.Memo, goal Goal, run []sim.Transition) []sim.Transition {
	s := &shrinker{Goal: goal, first: sim.NewState(sys, memo), best: run}
	for s.dropFault() {
	}
	s.simplifyFaults()
	for s.dropSteps(); s.group() && s.dropSteps(); {
	}
	return s.best
}

// try makes candidate the best run if it meets the goal and is acceptable.
func (s *shrinker) try(candidate []sim.Transition, generous bool, acceptable func([]sim.Transition) bool) bool {
	if s.steps += len(candidate); s.steps > maxShrinkSteps {
		return false
	}
	// Which changes a power loss drops, or which path lags, is a position in a
	// list that dropping a step can change. So try each, if it ends the run.
	n := len(candidate)
	open := n > 0 && candidate[n-1].Process < 0
	if open {
		n--
	}
	state := s.first.CopyTo(nil)
	made, met := s.follow(state, candidate[:n], generous && !open)
	if open && !met {
		for _, m := range state.Interruptions(nil) {
			if m.Fault == candidate[n].Fault && !met {
				after := state.CopyTo(nil)
				after.Apply(m)
				if s.steps += 10; s.met(after) {
					made, met = append(made, m), true
				}
			}
		}
	}
	if met = met && acceptable(made); met {
		s.best = made
	}
	return met
}

func faults(run []sim.Transition) (n int) {
	for _, m := range run {
		if m.IsFault() {
			n++
		}
	}
	return n
}

func (s *shrinker) dropFault() bool {
	fewer := func(run []sim.Transition) bool { return faults(run) < faults(s.best) }
	for i, m := range s.best {
		if m.IsFault() && s.try(slices.Delete(slices.Clone(s.best), i, i+1), true, fewer) {
			return true
		}
	}
	return false
}

// simplifyFaults puts a plain error in place of each lost reply or late step
// whose effect the run does not need.
func (s *shrinker) simplifyFaults() {
	noLonger := func(run []sim.Transition) bool { return len(run) <= len(s.best) }
	for i := 0; i < len(s.best); i++ {
		if fault := s.best[i].Fault; fault == sim.LostAck || fault == sim.Late {
			simpler := slices.Clone(s.best)
			simpler[i].Fault = sim.Error
			s.try(simpler, false, noLonger)
		}
	}
}

// dropSteps drops whole processes, then ever shorter stretches, until no single
// step can go. It reports whether it dropped any.
func (s *shrinker) dropSteps() bool {
	before := len(s.best)
	shorter := func(run []sim.Transition) bool { return len(run) < len(s.best) }
	for i := len(s.best) - 1; i >= 0; i-- {
		if i < len(s.best) && slices.IndexFunc(s.best, sameProcess(s.best[i])) == i {
			s.try(slices.DeleteFunc(slices.Clone(s.best), sameProcess(s.best[i])), false, shorter)
		}
	}
	for size, again := max(len(s.best)/4, 1), true; again; size = max(size/2, 1) {
		again = size > 1
		for i := len(s.best) - size; i >= 0; i -= size {
			if i+size <= len(s.best) && s.try(slices.Delete(slices.Clone(s.best), i, i+size), false, shorter) {
				again = true
			}
		}
	}
	return len(s.best) < before
}

func sameProcess(m sim.Transition) func(sim.Transition) bool {
	return func(o sim.Transition) bool { return o.Process == m.Process }
}

// group moves each process's next stretch of steps up to its last, or the last
// down to it, where the order does not matter. It reports whether it moved any.
func (s *shrinker) group() (moved bool) {
	better := func(run []sim.Transition) bool { return len(run) <= len(s.best) && switches(run) < switches(s.best) }
	for from := 0; from < len(s.best); {
		run, same := s.best, sameProcess(s.best[from])
		end := stretchEnd(run, from)
		if gap := slices.IndexFunc(run[end:], same); gap > 0 {
			next := end + gap
			last := stretchEnd(run, next)
			if s.try(slices.Concat(run[:end], run[next:last], run[end:next], run[last:]), false, better) ||
				s.try(slices.Concat(run[:from], run[end:next], run[from:end], run[next:]), false, better) {
				moved = true
				continue
			}
		}
		from = end
	}
	return moved
}

func stretchEnd(run []sim.Transition, from int) int {
	end := from
	for end < len(run) && run[end].Process == run[from].Process {
		end++
	}
	return end
}

func switches(run []sim.Transition) (n int) {
	for i := 0; i < len(run); i = stretchEnd(run, i) {
		n++
	}
	return n
}
