package explore

import "github.com/commitcheck/commitcheck/internal/sim"

// freeze adds the one case that an ample set's transitions do not cover: an
// interruption comes before any of its processes takes a step. A process that
// every interruption would end is halted, so that its local state no longer sets
// states apart. Any other is frozen.
func (e *expander) freeze(s *sim.State, frozen, ample sim.ProcessSet) {
	if !threatened(s, ample) {
		return
	}
	s = clone(s)
	s.Effect.Ended = 0
	world := s.World.(sim.Reducible)
	for p := range ample.All {
		if _, doomed := world.Threatens(s, p); doomed {
			s.Halt(p)
		} else {
			frozen |= sim.Only(p)
		}
	}
	// Those that wait for a halted process will take no step either.
	for p := range s.System.Processes {
		if s.Node(p) == nil || s.Halted(p) || s.Enabled(p) {
			continue
		}
		blockers, bypass := world.Blockers(s, p)
		if halted := s.Effect.Ended; blockers&halted == 0 || bypass&^halted != 0 {
			continue
		}
		if _, doomed := world.Threatens(s, p); doomed {
			s.Halt(p)
		}
	}
	e.reducer.retire(s)
	e.store(s, excluded{frozen: frozen})
}

// threatened reports whether an interruption that may yet come can depend on how
// far one of the processes has run.
func threatened(s *sim.State, set sim.ProcessSet) bool {
	for p := range set.All {
		if threat, _ := s.World.(sim.Reducible).Threatens(s, p); threat || s.Journaled() {
			return true
		}
	}
	return false
}
