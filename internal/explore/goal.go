package explore

import (
	"context"
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
)

// Goal is a property to break, in a phase.
type Goal struct {
	Property sim.PropertySet
	Phase    int
}

func (g Goal) met(s *sim.State) bool {
	e := s.World.Evaluate(s, g.Property)
	return e.Broken != 0 && e.Phase == g.Phase
}

// reproduces reports whether the run meets the goal on real code.
func (g Goal) reproduces(ctx context.Context, sys *sim.System, run []sim.Transition) (met bool) {
	_ = Play(ctx, sys, false, func(s *sim.State) { _, met = g.follow(s, run, false) })
	return met
}

// follow takes those of the run's transitions that can happen, and returns them
// up to the one that meets the goal. With repair, it adds the plain steps that
// it takes to enable a waiting process, and to bring the run to an end.
func (g Goal) follow(s *sim.State, run []sim.Transition, repair bool) (taken []sim.Transition, met bool) {
	taken = make([]sim.Transition, 0, len(run))
	met = g.met(s)
	take := func(t sim.Transition) bool {
		s.Apply(t)
		taken = append(taken, t)
		met = worthEvaluating(s) && g.met(s)
		return !met
	}
	var possible []sim.Transition
	for _, t := range run {
		possible = possible[:0]
		switch p := int(t.Process); {
		case met:
			return taken, true
		case t.Interrupts:
			possible = s.Interruptions(possible)
		case t.Fault == sim.Land:
			possible = s.Landings(possible)
		default:
			if repair {
				unblock(s, p, take)
			}
			if !met && s.Enabled(p) {
				possible = s.TransitionsOf(p, possible)
			}
		}
		if slices.Contains(possible, t) {
			take(t)
		}
	}
	if repair && !met {
		Finish(s, take)
	}
	return taken, met
}

// unblock runs the processes that p waits for, until p is enabled or take returns false.
func unblock(s *sim.State, p int, take func(sim.Transition) bool) {
	world, reducible := s.World.(sim.Reducible)
	for reducible && s.Node(p) != nil && !s.Enabled(p) {
		blockers, _ := world.Blockers(s, p)
		q := firstEnabled(s, blockers)
		if q < 0 || !take(sim.Step(q)) {
			return
		}
	}
}

func firstEnabled(s *sim.State, set sim.ProcessSet) int {
	for p := range set.All {
		if s.Enabled(p) {
			return p
		}
	}
	return -1
}
