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
	excluded
	key   [2]uint64
	trail *trail
}

// excluded are the processes whose transitions are not to be explored from a state.
type excluded struct {
	// frozen processes take no step before the next interruption.
	frozen sim.ProcessSet
	// asleep is the sleep set: the transitions of these processes have been
	// explored from an earlier state, and commute with all since.
	asleep sim.ProcessSet
}

// trail is the run that leads to a stored state.
type trail struct {
	parent      *trail
	transitions []sim.Transition
}

func (t *trail) appendTo(run []sim.Transition) []sim.Transition {
	if t == nil {
		return run
	}
	return append(t.parent.appendTo(run), t.transitions...)
}

// expansion is what expanding one item found that the search did not have.
type expansion struct {
	successors   []item
	evaluated    []evaluated
	sampledPower bool
	// missed says that it is unfinished, since it needs to run real code or to
	// teach the reducer.
	missed bool
}

type evaluated struct {
	sim.Evaluation
	run []sim.Transition // only for a new violation
}

var spareStates sync.Pool

func clone(s *sim.State) *sim.State {
	spare, _ := spareStates.Get().(*sim.State)
	return s.CopyTo(spare)
}

// expander computes the successors of items. While the memo is sealed it changes
// nothing that is shared, so that many can work at once.
type expander struct {
	*search
	out         *expansion
	trail       *trail
	path        []sim.Transition // from the item to the state in hand
	transitions []sim.Transition // a stack of those selected in each state on that path
	key         []byte
	abstraction store.Abstraction
	_           [64]byte // keeps two expanders off one line of the CPU's cache
}

// noProcess stands for the last process to run, in the state of an item.
const noProcess = -1

func (e *expander) expand(it *item, out *expansion) {
	*out = expansion{successors: out.successors[:0], evaluated: out.evaluated[:0]}
	e.out = out
	e.trail = it.trail
	e.path = e.path[:0]
	e.transitions = e.transitions[:0]
	e.visit(clone(it.state), it.excluded, noProcess)
}

// tryExpand expands an item under a sealed memo. Any panic will happen again when
// the item is expanded alone.
func (e *expander) tryExpand(it *item, out *expansion) {
	defer func() { out.missed = recover() != nil }()
	e.expand(it, out)
}

// witness returns the run to the state in hand.
func (e *expander) witness() []sim.Transition { return append(e.trail.appendTo(nil), e.path...) }

// visit explores from s, which it consumes. last is the process whose step led to
// s. As long as that is the only one to explore, the states on the way are not stored.
func (e *expander) visit(s *sim.State, x excluded, last int) {
	base := len(e.transitions)
	ample, ok := e.selectTransitions(s, x, last)
	if !ok {
		e.store(s, x)
		return
	}
	if ample != 0 {
		e.freeze(s, x.frozen, ample)
	}
	selected := e.transitions[base:]
	if len(selected) == 0 {
		spareStates.Put(s)
	}
	// In a full expansion, each process's steps are followed with the earlier
	// processes asleep.
	var stepping sim.ProcessSet
	if ample == 0 && e.reducer != nil {
		stepping = processesWithSteps(selected)
	}
	var asleep sim.ProcessSet
	previous := noProcess
	for i, t := range slices.Backward(selected) {
		p := int(t.Process)
		if t.Interrupts || t.Fault == sim.Land {
			asleep = 0
		} else if p != previous {
			previous = p
			earlier := stepping & (sim.Only(p) - 1)
			asleep = e.reducer.sleepSet(s, p, x.asleep|earlier)
		}
		next := s // the last transition to be explored needs no copy
		if i > 0 {
			next = clone(s)
		}
		e.follow(next, t, excluded{x.frozen, asleep})
	}
	e.transitions = e.transitions[:base]
}

func processesWithSteps(transitions []sim.Transition) (set sim.ProcessSet) {
	for _, t := range transitions {
		if p := int(t.Process); t == sim.Step(p) {
			set |= sim.Only(p)
		}
	}
	return set
}

// follow takes the transition in s, and stores or visits the state after it.
func (e *expander) follow(s *sim.State, t sim.Transition, after excluded) {
	e.path = append(e.path, t)
	e.apply(s, t)
	switch p := int(t.Process); {
	case t.Interrupts:
		e.store(s, excluded{})
	case t.Fault == sim.Land || t.Fault >= sim.FirstCustom && s.Node(p) != nil:
		e.store(s, after) // no process has advanced
	default:
		e.visit(s, after, p)
	}
	e.path = e.path[:len(e.path)-1]
}

// selectTransitions pushes the transitions to explore from s. ample has their
// processes, or is 0 for a full expansion. ok is false if s should be stored instead.
func (e *expander) selectTransitions(s *sim.State, x excluded, last int) (ample sim.ProcessSet, ok bool) {
	if last != noProcess && (e.reducer == nil || !s.Enabled(last)) {
		return 0, false
	}
	if e.reducer == nil {
		e.transitions = s.Transitions(e.transitions)
		e.out.sampledPower = e.out.sampledPower || s.SampledPower
		return 0, true
	}
	enabled, stuck := classify(s, x.frozen)
	switch {
	case last == noProcess && stuck != 0 && !threatened(s, stuck):
		return 0, true // the interruption that they wait for cannot come
	case last == noProcess:
		ample = e.reducer.ampleSet(s, enabled, stuck)
	case e.reducer.closure(s, last, enabled, stuck) == sim.Only(last):
		ample = sim.Only(last)
	case enabled != sim.Only(last) || s.Late() != 0:
		return 0, false
	}
	if ample != 0 && ample&x.asleep == 0 {
		e.pushTransitionsOf(s, ample)
		return ample, true
	}
	e.pushTransitionsOf(s, enabled&^x.asleep)
	e.transitions = s.Interruptions(s.Landings(e.transitions))
	e.out.sampledPower = e.out.sampledPower || s.SampledPower
	return 0, true
}

// classify returns the processes that can take a step, and those that wait for
// an interruption.
func classify(s *sim.State, frozen sim.ProcessSet) (enabled, stuck sim.ProcessSet) {
	for p := range s.System.Processes {
		if frozen.Has(p) || s.Halted(p) {
			stuck |= sim.Only(p)
		} else if s.Enabled(p) {
			enabled |= sim.Only(p)
		}
	}
	return enabled, stuck
}

// pushTransitionsOf pushes the processes' steps and faults, less a lost or late
// sync where a plain error can happen too. The caller gets the same answer from
// each, and a sync that takes effect only narrows what a power loss can undo.
func (e *expander) pushTransitionsOf(s *sim.State, processes sim.ProcessSet) {
	for p := range processes.All {
		from := len(e.transitions)
		e.transitions = s.TransitionsOf(p, e.transitions)
		if s.Node(p).Op.Verb == store.Sync && s.Can(sim.Error) {
			kept := slices.DeleteFunc(e.transitions[from:], failsWithEffect)
			e.transitions = e.transitions[:from+len(kept)]
		}
	}
}

func failsWithEffect(t sim.Transition) bool { return t.Fault == sim.LostAck || t.Fault == sim.Late }

// apply takes the transition, and evaluates the state after it.
func (e *expander) apply(s *sim.State, t sim.Transition) {
	if e.reducer == nil {
		s.Apply(t)
	} else {
		e.reducer.apply(s, t)
	}
	if worthEvaluating(s) {
		found := s.World.Evaluate(s, e.open)
		if e.newViolations(&found) != 0 {
			e.out.evaluated = append(e.out.evaluated, evaluated{found, e.witness()})
		} else if found.Tested&^e.Tested != 0 || !e.views.covers(found.View, 0) {
			e.out.evaluated = append(e.out.evaluated, evaluated{Evaluation: found})
		}
	}
	if e.reducer != nil {
		e.reducer.retire(s)
	}
}

// store makes s a successor, unless it is terminal or has been visited.
func (e *expander) store(s *sim.State, x excluded) {
	if s.Ended() && len(s.Interruptions(e.transitions[len(e.transitions):])) == 0 {
		spareStates.Put(s)
		return
	}
	key := e.fingerprint(s, x.frozen)
	// Different faults of one step often lead to one state.
	recent := e.out.successors[max(len(e.out.successors)-8, 0):]
	if e.visited.covers(key, x.asleep) || slices.ContainsFunc(recent, func(it item) bool { return it.key == key && it.excluded == x }) {
		spareStates.Put(s)
		return
	}
	e.out.successors = append(e.out.successors, item{s, x, key, &trail{e.trail, slices.Clone(e.path)}})
}

// fingerprint returns the hash under which s counts as visited.
func (e *expander) fingerprint(s *sim.State, frozen sim.ProcessSet) [2]uint64 {
	var tree [2]uint64
	var assumedDead sim.ProcessSet
	if e.reducer != nil && e.reducer.liveness != nil {
		e.abstraction.Orphans = e.mindsOrphans
		tree, assumedDead = e.reducer.liveness.hash(s, &e.abstraction)
	} else {
		tree = s.Tree.Hash()
	}
	e.key = binary.AppendUvarint(e.key[:0], uint64(frozen))
	e.key = binary.AppendUvarint(e.key, uint64(assumedDead))
	e.key = s.Key(e.key, tree, e.open)
	hash := xxh3.Hash128(e.key)
	return [2]uint64{hash.Lo, hash.Hi}
}
