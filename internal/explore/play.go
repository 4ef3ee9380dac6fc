package explore

import (
	"cmp"
	"context"

	"github.com/commitcheck/commitcheck/internal/sim"
)

// Play calls f with the initial state of a run of real code. With sources, each
// step names its source line.
func Play(ctx context.Context, sys *sim.System, sources bool, f func(*sim.State)) error {
	executor := sim.NewExecutor(ctx, sys)
	executor.Sources = sources
	err := executor.Guard(func() { f(sim.NewState(sys, executor)) })
	return cmp.Or(err, executor.Close())
}

// Finish runs each process in turn for as long as it can go, without faults,
// and lands late steps last. take must apply the transition; it returns false to stop.
func Finish(s *sim.State, take func(sim.Transition) bool) {
	n := s.System.Processes
	p := 0
	for {
		for skipped := 0; skipped < n && !s.Enabled(p); skipped++ {
			p = (p + 1) % n
		}
		next := sim.Step(p)
		if !s.Enabled(p) {
			landings := s.Landings(nil)
			if len(landings) == 0 {
				return
			}
			next = landings[0]
		}
		if !take(next) {
			return
		}
	}
}
