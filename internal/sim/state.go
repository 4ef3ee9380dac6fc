package sim

import (
	"encoding/binary"
	"slices"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Node is a point in a process's life.
type Node struct {
	Call
	// Last says that the process ends with this signal.
	Last bool
	// ID numbers a Memo's nodes, and Site its distinct calls: nodes of one
	// process that make the same call share it.
	ID, Site int
	after    deletion
}

var (
	// notStarted is a spawned process whose code has yet to run. Starting late
	// keeps a job of 100,000 tasks from needing as many stacks.
	notStarted = &Node{ID: 1}
	// halted is a process that only waits for an interruption to end it.
	halted = &Node{ID: 2}
)

// Runner supplies what processes do.
type Runner interface {
	// spawn may return unborn, and first must not.
	spawn(p int) *Node
	first(p int) *Node
	next(p int, at *Node, answer *store.Result) *Node
	stop(p int)
}

// State is one instant of a System.
type State struct {
	System *System
	Runner Runner
	Tree   store.Tree
	World  World
	Budget int
	// Lost has the ended processes whose files nobody is likely to need: those
	// that a fault ended, and any that the world adds. It is a hint, and not part of Key.
	Lost ProcessSet
	// Effect and Result tell of the last move.
	Effect Effect
	Result store.Result
	// Aside is that of the last call of a process that the last move ended.
	Aside string
	// SampledPower says that this state has too many unsynced changes for
	// Interruptions to have listed every subset.
	SampledPower bool

	at      []*Node // nil before a process is spawned and after it ends
	alive   int
	late    []lateStep // in process order; never changed in place
	journal bool
	losses  [][]int
}

type lateStep struct {
	process, site int
	op            store.Op
}

// NewState returns the System's first state.
func NewState(sys *System, r Runner) *State {
	s := &State{System: sys, Runner: r, Tree: store.New(sys.Store), Budget: sys.Budget, at: make([]*Node, sys.Processes)}
	s.World = sys.Start(s)
	s.Tree.Settle()
	s.keepJournal()
	return s
}

// keepJournal tracks unsynced changes only while they can still be lost, since
// they set apart states that are otherwise the same.
func (s *State) keepJournal() {
	want := s.Can(Power) && s.System.Store.Supports("sync")
	if want && !s.journal {
		s.Tree.KeepJournal()
	} else if !want && s.journal {
		s.Tree.DropJournal()
	}
	s.journal = want
}

// Journaled reports whether a power loss can still happen.
func (s *State) Journaled() bool { return s.journal }

// CopyTo returns an independent copy, reusing dst if that is not nil. Only
// under a Memo can both go on.
func (s *State) CopyTo(dst *State) *State {
	if dst == nil {
		dst = new(State)
	}
	dst.System, dst.Runner, dst.Tree, dst.World = s.System, s.Runner, s.Tree.Snapshot(), s.World.CopyTo(dst.World)
	dst.Budget, dst.alive, dst.late, dst.journal, dst.losses = s.Budget, s.alive, s.late, s.journal, s.losses
	dst.at, dst.Lost, dst.SampledPower = append(dst.at[:0], s.at...), s.Lost, s.SampledPower
	return dst
}

// Key appends the state's identity under a Memo, given the hash of its tree.
func (s *State) Key(key []byte, hash [2]uint64, open PropertySet) []byte {
	key = binary.LittleEndian.AppendUint64(key, hash[0])
	key = binary.LittleEndian.AppendUint64(key, hash[1])
	key = append(key, byte(s.Budget), byte(len(s.late)))
	for _, n := range s.at {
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
	s.at[p] = s.Runner.spawn(p)
	s.alive++
}

// Stop ends process p, if it runs. Nothing more that it does has any effect.
func (s *State) Stop(p int) {
	if s.at[p] == nil {
		return
	}
	s.Halt(p)
	s.at[p] = nil
	s.alive--
}

// Halt stops p, but leaves the world thinking that it runs.
func (s *State) Halt(p int) {
	s.Runner.stop(p)
	s.Tree.Release(p)
	s.at[p] = halted
	s.Effect.Ended |= Only(p)
}

// Halted reports whether p has been halted and not yet stopped.
func (s *State) Halted(p int) bool { return s.at[p] == halted }

// StopAll ends every process, and cancels the late steps.
func (s *State) StopAll() {
	for p := range s.at {
		s.Stop(p)
	}
	s.late = nil
	s.Tree.Release(store.InFlight)
}

// Node returns where process p is, or nil if it does not run.
func (s *State) Node(p int) *Node {
	if s.at[p] == notStarted {
		s.at[p] = s.Runner.first(p)
	}
	return s.at[p]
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

// Apply makes a move that s has listed.
func (s *State) Apply(m Transition) {
	s.Effect, s.Result, s.Aside = Effect{Reads: s.Effect.Reads[:0]}, store.Result{}, ""
	p := int(m.Process)
	if m.Fault == Power {
		s.powerLosses() // they depend on the budget as it was
	}
	if m.IsFault() && m.Fault != Kill {
		s.Budget--
	}
	switch {
	case m.Fault == Power:
		lost := s.powerLosses()[m.Arg]
		s.Tree, s.journal, s.Result.Changed = s.Tree.Lose(lost), false, len(lost) > 0
		s.StopAll()
		s.Tree.DropJournal()
		s.World.OnFault(s, m)
	case m.Fault == Land:
		op := s.late[m.Arg].op
		s.late = slices.Delete(slices.Clone(s.late), int(m.Arg), int(m.Arg)+1)
		s.Result = s.Tree.Land(&op, s.applierFor(p))
	case m.Interrupts:
		s.World.OnFault(s, m)
	case m.Fault == Kill || m.Fault >= FirstCustom:
		s.World.OnFault(s, m)
		if s.System.stops(m.Fault) {
			s.Stop(p)
			s.Lost |= Only(p)
		}
	default:
		s.step(p, m)
	}
	s.losses = nil
	if m.IsFault() {
		s.keepJournal()
	}
}

// step answers the next call of p, and any automatic signals that follow.
func (s *State) step(p int, m Transition) {
	n := s.Node(p)
	if n.Signal != "" {
		s.Result = s.World.Answer(s, p, &n.Call)
	} else {
		s.Result = s.perform(p, &n.Op, m)
	}
	answer := &s.Result
	for !n.Last {
		n = s.Runner.next(p, n, answer)
		s.at[p] = n
		if n.Signal == "" || !s.protocol().Automatic(p, &n.Call) {
			return
		}
		if r := s.World.Answer(s, p, &n.Call); !n.Last {
			answer = new(r)
		}
	}
	s.Aside = n.Aside
	s.Stop(p)
}

// perform takes the store step of p, under the transition's fault if it has one.
func (s *State) perform(p int, op *store.Op, m Transition) store.Result {
	if m.Fault == None {
		return s.World.Apply(s, p, p, op)
	}
	s.World.OnFault(s, m)
	if m.Fault == Lag {
		stale := *op
		stale.Lag = s.Tree.Lags(op)[m.Arg]
		return s.World.Apply(s, p, p, &stale)
	}
	answer, late := s.Tree.Fail(p, op, failures[m.Fault], m.False, s.applierFor(p))
	if late != nil {
		i := 0
		for i < len(s.late) && s.late[i].process <= p {
			i++
		}
		s.late = slices.Insert(slices.Clone(s.late), i, lateStep{p, s.Node(p).Site, *late})
	}
	return answer
}

func (s *State) applierFor(p int) store.Applier {
	return func(owner int, op *store.Op) store.Result { return s.World.Apply(s, p, owner, op) }
}
