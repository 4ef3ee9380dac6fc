package explore

import (
	"context"
	"errors"
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
)

// Shrink returns a run that meets the goal, from which no step can be dropped.
func Shrink(ctx context.Context, sys *sim.System, goal Goal, run []sim.Transition) ([]sim.Transition, error) {
	memo := sim.NewMemo(ctx, sys)
	err := sim.Catch(func() { run = shrink(sys, memo, goal, run) })
	return run, errors.Join(err, memo.Close())
}

// maxShrinkSteps bounds the work on a run of many thousands of steps.
const maxShrinkSteps = 2_000_000

type shrinker struct {
	Goal
	initial *sim.State
	best    []sim.Transition
	steps   int
}

// shrink returns a run that meets the goal with as few faults as it can find,
// from which no step can be dropped, and which has few context switches.
func shrink(sys *sim.System, memo *sim.Memo, goal Goal, run []sim.Transition) []sim.Transition {
	s := &shrinker{Goal: goal, initial: sim.NewState(sys, memo), best: run}
	s.dropFaults()
	s.simplifyFaults()
	s.dropSteps()
	for {
		if !s.groupSteps() {
			return s.best
		}
		before := len(s.best)
		s.dropSteps()
		if len(s.best) == before {
			return s.best
		}
	}
}

// try makes candidate the best run if it meets the goal and is acceptable.
// repair is as for Goal.follow.
func (s *shrinker) try(candidate []sim.Transition, repair bool, acceptable func([]sim.Transition) bool) bool {
	s.steps += len(candidate)
	if s.steps > maxShrinkSteps {
		return false
	}
	state := s.initial.CopyTo(nil)
	var taken []sim.Transition
	var met bool
	if n := len(candidate) - 1; n >= 0 && candidate[n].Process < 0 {
		taken, met = s.followAndInterrupt(state, candidate[:n], candidate[n].Fault)
	} else {
		taken, met = s.follow(state, candidate, repair)
	}
	if !met || !acceptable(taken) {
		return false
	}
	s.best = taken
	return true
}

// followAndInterrupt follows the run, and then tries each interruption with that
// fault. Which changes a power loss drops, or which path lags, is a position in
// a list that dropping a step can change.
func (s *shrinker) followAndInterrupt(state *sim.State, run []sim.Transition, fault sim.Fault) (taken []sim.Transition, met bool) {
	const costInSteps = 10
	taken, met = s.follow(state, run, false)
	if met {
		return taken, true
	}
	for _, t := range state.Interruptions(nil) {
		if t.Fault != fault {
			continue
		}
		after := state.CopyTo(nil)
		after.Apply(t)
		s.steps += costInSteps
		if s.met(after) {
			return append(taken, t), true
		}
	}
	return taken, false
}

func (s *shrinker) bestWithout(from, to int) []sim.Transition {
	return slices.Concat(s.best[:from], s.best[to:])
}

func countFaults(run []sim.Transition) (n int) {
	for _, t := range run {
		if t.IsFault() {
			n++
		}
	}
	return n
}

// dropFaults drops one fault after another, until the run needs all that it has.
func (s *shrinker) dropFaults() {
	fewer := func(run []sim.Transition) bool { return countFaults(run) < countFaults(s.best) }
	for i := 0; i < len(s.best); {
		if s.best[i].IsFault() && s.try(s.bestWithout(i, i+1), true, fewer) {
			i = 0
		} else {
			i++
		}
	}
}

// simplifyFaults puts a plain error in place of each lost reply or late step
// whose effect the run does not need.
func (s *shrinker) simplifyFaults() {
	noLonger := func(run []sim.Transition) bool { return len(run) <= len(s.best) }
	for i := 0; i < len(s.best); i++ {
		if failsWithEffect(s.best[i]) {
			simpler := slices.Clone(s.best)
			simpler[i].Fault = sim.Error
			s.try(simpler, false, noLonger)
		}
	}
}

// dropSteps drops whole processes. Then, as delta debugging does (Zeller and
// Hildebrandt), it drops ever shorter stretches, until no single step can go.
func (s *shrinker) dropSteps() {
	shorter := func(run []sim.Transition) bool { return len(run) < len(s.best) }
	for i := len(s.best) - 1; i >= 0; i-- {
		if i < len(s.best) && slices.IndexFunc(s.best, sameProcess(s.best[i])) == i {
			s.try(slices.DeleteFunc(slices.Clone(s.best), sameProcess(s.best[i])), false, shorter)
		}
	}
	for size := max(len(s.best)/4, 1); ; size = max(size/2, 1) {
		before := len(s.best)
		for i := before - size; i >= 0; i -= size {
			if i+size <= len(s.best) {
				s.try(s.bestWithout(i, i+size), false, shorter)
			}
		}
		if size == 1 && len(s.best) == before {
			return
		}
	}
}

func sameProcess(t sim.Transition) func(sim.Transition) bool {
	return func(other sim.Transition) bool { return other.Process == t.Process }
}

// groupSteps joins two stretches of one process's steps where the order does not
// matter, by moving either to the other. It reports whether it joined any.
func (s *shrinker) groupSteps() (joined bool) {
	better := func(run []sim.Transition) bool {
		return len(run) <= len(s.best) && countStretches(run) < countStretches(s.best)
	}
	for from := 0; from < len(s.best); {
		run := s.best
		end := stretchEnd(run, from)
		if gap := slices.IndexFunc(run[end:], sameProcess(run[from])); gap > 0 {
			next := end + gap
			last := stretchEnd(run, next)
			if s.try(slices.Concat(run[:end], run[next:last], run[end:next], run[last:]), false, better) ||
				s.try(slices.Concat(run[:from], run[end:next], run[from:end], run[next:]), false, better) {
				joined = true
				continue
			}
		}
		from = end
	}
	return joined
}

// stretchEnd returns the index of the first context switch after from.
func stretchEnd(run []sim.Transition, from int) int {
	end := from
	for end < len(run) && run[end].Process == run[from].Process {
		end++
	}
	return end
}

func countStretches(run []sim.Transition) (n int) {
	for i := 0; i < len(run); i = stretchEnd(run, i) {
		n++
	}
	return n
}
