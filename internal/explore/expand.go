package explore

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// item is a stored state that has yet to be expanded.
type item struct {
	state *sim.State
	held
	key   [2]uint64
	trail *trail
}

// held are the processes that are not to move next.
type held struct {
	// frozen ones take no step before the next interruption.
	frozen sim.ProcessSet
	// The moves of those asleep have been explored from an earlier state, and
	// commute with all since. So they would only lead to known states by another way.
	asleep sim.ProcessSet
}

// trail is the way to a stored state.
type trail struct {
	parent      *trail
	transitions []sim.Transition
}

func (t *trail) appendTo(transitions []sim.Transition) []sim.Transition {
	if t == nil {
		return transitions
	}
	return append(t.parent.appendTo(transitions), t.transitions...)
}

// yield is what expanding one item brought that the search did not have.
type yield struct {
	items        []item
	evaluated    []evaluated
	sampledPower bool
	// missed says that the expansion needs to run real code or to learn.
	missed bool
}

type evaluated struct {
	sim.Evaluation
	transitions []sim.Transition
}

var spareStates sync.Pool

func clone(s *sim.State) *sim.State {
	spare, _ := spareStates.Get().(*sim.State)
	return s.CopyTo(spare)
}

// expander expands items. While the cache is sealed it changes nothing that is
// shared, so that many can work at once.
type expander struct {
	*search
	out         *yield
	trail       *trail
	path        []sim.Transition // from the item to the state in hand
	transitions []sim.Transition // a stack of the moves of each state on that path
	key         []byte
	abstraction store.Abstraction
	_           [64]byte // keeps two expanders off one cache line
}

func (e *expander) expand(it *item, out *yield) {
	*out = yield{items: out.items[:0], evaluated: out.evaluated[:0]}
	e.out, e.trail, e.path, e.transitions = out, it.trail, e.path[:0], e.transitions[:0]
	e.visit(clone(it.state), it.held, -1)
}

// try expands an item under a sealed cache. Any panic will happen again when
// the item is expanded alone.
func (e *expander) try(it *item, out *yield) {
	defer func() { out.missed = recover() != nil }()
	e.expand(it, out)
}

func (e *expander) witness() []sim.Transition { return append(e.trail.appendTo(nil), e.path...) }

// visit explores from s, which it consumes. As long as the process last is the
// only one that needs to move, the states on the way are not stored.
func (e *expander) visit(s *sim.State, h held, last int) {
	base := len(e.transitions)
	ample, ok := e.listMoves(s, h, last)
	if !ok {
		e.store(s, h)
		return
	}
	top := len(e.transitions)
	if ample != 0 {
		e.freeze(s, h.frozen, ample)
	}
	if base == top {
		spareStates.Put(s)
	}
	// Later processes' moves are followed with the earlier processes asleep.
	var earlier, undisturbed sim.ProcessSet
	for i := base; ample == 0 && i < top; i++ {
		if m := e.transitions[i]; m == sim.Step(int(m.Process)) && e.reducer != nil {
			earlier |= sim.Only(int(m.Process))
		}
	}
	mover := -1
	for i := top - 1; i >= base; i-- {
		m, next, p := e.transitions[i], s, int(e.transitions[i].Process)
		if m.Interrupts || m.Fault == sim.Land {
			undisturbed = 0
		} else if p != mover {
			mover, earlier = p, earlier&(sim.Only(p)-1)
			undisturbed = e.reducer.undisturbed(s, p, h.asleep|earlier)
		}
		if i > base {
			next = clone(s)
		}
		e.path = append(e.path, m)
		e.apply(next, m)
		switch after := (held{h.frozen, undisturbed}); {
		case m.Interrupts:
			e.store(next, held{})
		case m.Fault >= sim.FirstCustom && next.Node(p) != nil || m.Fault == sim.Land:
			e.store(next, after)
		default:
			e.visit(next, after, p)
		}
		e.path = e.path[:len(e.path)-1]
	}
	e.transitions = e.transitions[:base]
}

// listMoves pushes the moves that need exploring. ample has their processes if
// it leaves any move out. ok is false if s should be stored instead.
func (e *expander) listMoves(s *sim.State, h held, last int) (ample sim.ProcessSet, ok bool) {
	if e.reducer == nil {
		if last < 0 {
			e.transitions = s.Transitions(e.transitions)
			e.out.sampledPower = e.out.sampledPower || s.SampledPower
		}
		return 0, last < 0
	}
	if last >= 0 && !s.Enabled(last) {
		return 0, false
	}
	enabled, stuck := sim.ProcessSet(0), h.frozen
	for p := range s.System.Processes {
		if s.Halted(p) {
			stuck |= sim.Only(p)
		} else if h.frozen&sim.Only(p) == 0 && s.Enabled(p) {
			enabled |= sim.Only(p)
		}
	}
	if last < 0 {
		if stuck != 0 && !threatened(s, stuck) {
			return 0, true // the interruption that they wait for cannot come
		}
		ample = e.reducer.ample(s, enabled, stuck)
	} else if ample = e.reducer.closure(s, last, enabled, stuck); ample != sim.Only(last) {
		if ample = 0; enabled != sim.Only(last) || s.Late() != 0 {
			return 0, false
		}
	}
	movers := ample
	if ample == 0 || ample&h.asleep != 0 {
		ample, movers = 0, enabled&^h.asleep
	}
	for ; movers != 0; movers &= movers - 1 {
		e.transitions = appendUnsubsumed(e.transitions, s, lowest(movers))
	}
	if ample == 0 {
		e.transitions = s.Interruptions(s.Landings(e.transitions))
		e.out.sampledPower = e.out.sampledPower || s.SampledPower
	}
	return ample, true
}

// appendUnsubsumed appends the transitions of p, less a lost or late sync where
// a plain error can happen too. The caller gets the same answer from each, and
// a sync that takes effect only narrows what a power loss can undo.
func appendUnsubsumed(transitions []sim.Transition, s *sim.State, p int) []sim.Transition {
	from := len(transitions)
	transitions = s.TransitionsOf(p, transitions)
	if s.Node(p).Op.Verb != store.Sync || !s.Can(sim.Error) {
		return transitions
	}
	kept := slices.DeleteFunc(transitions[from:], func(t sim.Transition) bool { return t.Fault == sim.LostAck || t.Fault == sim.Late })
	return transitions[:from+len(kept)]
}

func threatened(s *sim.State, set sim.ProcessSet) bool {
	for ; set != 0; set &= set - 1 {
		if threat, _ := s.World.(sim.Reducible).Threatens(s, lowest(set)); threat || s.Journaled() {
			return true
		}
	}
	return false
}

// freeze adds the one case that the ample processes' moves do not cover: an
// interruption comes before any of them moves.
func (e *expander) freeze(s *sim.State, frozen, ample sim.ProcessSet) {
	if !threatened(s, ample) {
		return
	}
	s = clone(s)
	s.Effect.Ended = 0
	for ; ample != 0; ample &= ample - 1 {
		p := lowest(ample)
		if _, doomed := s.World.(sim.Reducible).Threatens(s, p); doomed {
			s.Halt(p)
		} else {
			frozen |= sim.Only(p)
		}
	}
	// Those that wait for a halted process will never move either.
	for p := range s.System.Processes {
		if s.Node(p) == nil || s.Halted(p) || s.Enabled(p) {
			continue
		}
		if blockers, bypass := s.World.(sim.Reducible).Blockers(s, p); blockers&s.Effect.Ended != 0 && bypass&^s.Effect.Ended == 0 {
			if _, doomed := s.World.(sim.Reducible).Threatens(s, p); doomed {
				s.Halt(p)
			}
		}
	}
	e.reducer.retire(s)
	e.store(s, held{frozen: frozen})
}

func (e *expander) apply(s *sim.State, m sim.Transition) {
	if e.reducer == nil {
		s.Apply(m)
	} else {
		e.reducer.apply(s, m)
	}
	if worthEvaluating(s) {
		j := s.World.Evaluate(s, e.open)
		if e.newViolations(&j) != 0 {
			e.out.evaluated = append(e.out.evaluated, evaluated{j, e.witness()})
		} else if j.Tested&^e.Tested != 0 || !e.views.covers(j.View, 0) {
			e.out.evaluated = append(e.out.evaluated, evaluated{Evaluation: j})
		}
	}
	if e.reducer != nil {
		e.reducer.retire(s)
	}
}

func (e *expander) store(s *sim.State, h held) {
	if s.Ended() && len(s.Interruptions(e.transitions[len(e.transitions):])) == 0 {
		spareStates.Put(s) // evaluated, and nothing can follow
		return
	}
	var tree [2]uint64
	var assumed sim.ProcessSet
	if e.abstraction.Orphans = e.mindsOrphans; e.reducer != nil && e.reducer.liveness != nil {
		tree, assumed = e.reducer.liveness.hash(s, &e.abstraction)
	} else {
		tree = s.Tree.Hash()
	}
	e.key = binary.AppendUvarint(binary.AppendUvarint(e.key[:0], uint64(h.frozen)), uint64(assumed))
	e.key = s.Key(e.key, tree, e.open)
	hash := xxh3.Hash128(e.key)
	key := [2]uint64{hash.Lo, hash.Hi}
	recent := e.out.items[max(len(e.out.items)-8, 0):]
	if e.visited.covers(key, h.asleep) || slices.ContainsFunc(recent, func(it item) bool { return it.key == key && it.held == h }) {
		spareStates.Put(s)
		return
	}
	e.out.items = append(e.out.items, item{s, h, key, &trail{e.trail, slices.Clone(e.path)}})
}
