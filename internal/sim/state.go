package sim

import (
	"encoding/binary"

	"github.com/commitcheck/commitcheck/internal/feature"
	"github.com/commitcheck/commitcheck/internal/store"
)

// State is the global state of a System.
type State struct {
	System *System
	Runner Runner
	Tree   store.Tree
	World  World
	// Budget is how many more faults may happen.
	Budget int
	// Lost has the ended processes whose files nobody is likely to need: those
	// that a fault ended, and any that the world adds. It is a hint, and not part of Key.
	Lost ProcessSet
	// Effect and Result describe the last transition.
	Effect Effect
	Result store.Result
	// Aside is that of the last call of a process that the last transition ended.
	Aside string
	// SampledPower says that this state has too many unsynced changes for
	// Interruptions to have listed every subset.
	SampledPower bool

	nodes     []*Node // nil before a process is spawned and after it ends
	alive     int
	late      []lateStep // in process order; never changed in place
	journaled bool
	losses    [][]int // what powerLosses found, until the next transition
}

// lateStep is a step that has failed for its caller, and has yet to take effect.
type lateStep struct {
	process, site int
	op            store.Op
}

// NewState returns the System's initial state.
func NewState(sys *System, r Runner) *State {
	s := &State{System: sys, Runner: r, Tree: store.New(sys.Store), Budget: sys.Budget, nodes: make([]*Node, sys.Processes)}
	s.World = sys.Start(s)
	s.Tree.Settle()
	s.updateJournal()
	return s
}

// updateJournal tracks unsynced changes only while they can still be lost, since
// they set apart states that are otherwise the same.
func (s *State) updateJournal() {
	want := s.Can(Power) && s.System.Store.Supports(feature.Sync)
	if want && !s.journaled {
		s.Tree.KeepJournal()
	} else if !want && s.journaled {
		s.Tree.DropJournal()
	}
	s.journaled = want
}

// Journaled reports whether a power loss can still happen.
func (s *State) Journaled() bool { return s.journaled }

// CopyTo returns an independent copy, reusing dst if that is not nil. Only
// under a Memo can both go on.
func (s *State) CopyTo(dst *State) *State {
	if dst == nil {
		dst = new(State)
	}
	dst.System = s.System
	dst.Runner = s.Runner
	dst.Tree = s.Tree.Snapshot()
	dst.World = s.World.CopyTo(dst.World)
	dst.Budget = s.Budget
	dst.Lost = s.Lost
	dst.SampledPower = s.SampledPower
	dst.nodes = append(dst.nodes[:0], s.nodes...)
	dst.alive = s.alive
	dst.late = s.late
	dst.journaled = s.journaled
	dst.losses = s.losses
	return dst
}

// Key appends the state's identity under a Memo, given the hash of its tree.
func (s *State) Key(key []byte, hash [2]uint64, open PropertySet) []byte {
	key = binary.LittleEndian.AppendUint64(key, hash[0])
	key = binary.LittleEndian.AppendUint64(key, hash[1])
	key = append(key, byte(s.Budget), byte(len(s.late)))
	for _, n := range s.nodes {
		id := 0
		if n != nil {
			id = n.ID
		}
		key = binary.AppendUvarint(key, uint64(id))
	}
	for _, l := range s.late {
		key = binary.AppendUvarint(key, uint64(l.site))
	}
	return s.World.AppendKey(key, open)
}

// Spawn starts process p.
func (s *State) Spawn(p int) {
	s.nodes[p] = s.Runner.spawn(p)
	s.alive++
}

// Stop ends process p, if it runs. Nothing more that it does has any effect.
func (s *State) Stop(p int) {
	if s.nodes[p] == nil {
		return
	}
	s.Halt(p)
	s.nodes[p] = nil
	s.alive--
}

// Halt stops p, but leaves the world thinking that it runs.
func (s *State) Halt(p int) {
	s.Runner.stop(p)
	s.Tree.Release(p)
	s.nodes[p] = halted
	s.Effect.Ended |= Only(p)
}

// Halted reports whether p has been halted and not yet stopped.
func (s *State) Halted(p int) bool { return s.nodes[p] == halted }

// StopAll ends every process, and cancels the late steps.
func (s *State) StopAll() {
	for p := range s.nodes {
		s.Stop(p)
	}
	s.late = nil
	s.Tree.Release(store.InFlight)
}

// Node returns where process p is, or nil if it does not run.
func (s *State) Node(p int) *Node {
	if s.nodes[p] == notStarted {
		s.nodes[p] = s.Runner.first(p)
	}
	return s.nodes[p]
}

// Ended reports whether no process runs and no late step is to come.
func (s *State) Ended() bool { return s.alive == 0 && len(s.late) == 0 }

// Late returns the processes that have a late step yet to take effect.
func (s *State) Late() (set ProcessSet) {
	for _, l := range s.late {
		set |= Only(l.process)
	}
	return set
}

// LateSites yields the Site of each late step yet to take effect.
func (s *State) LateSites(yield func(site int) bool) {
	for _, l := range s.late {
		if !yield(l.site) {
			return
		}
	}
}
