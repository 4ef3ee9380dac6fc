package sim

import "github.com/commitcheck/commitcheck/internal/store"

// World is the part of a State that is particular to a System: all that
// processes share besides the store, and the oracle. It must report in
// State.Effect whatever a transition does that another could depend on.
//
// A World may also be a Protocol. To be searched faster, it may be Reducible,
// and then also an Abstractor.
type World interface {
	// CopyTo returns an independent copy, reusing dst if that is not nil.
	CopyTo(dst World) World
	// AppendKey appends all that is not in the store and can affect the future,
	// as far as the open properties can tell.
	AppendKey(key []byte, open PropertySet) []byte

	// Apply performs the step op of p, as the store's process owner.
	Apply(s *State, p, owner int, op *store.Op) store.Result
	// Answer answers a signal of p.
	Answer(s *State, p int, c *Call) store.Result

	// Interruptions appends the world's transitions that are no process's own step.
	// They pay from the budget as any fault does, and are not checked against it.
	Interruptions(s *State, transitions []Transition) []Transition
	// OnFault is told of each fault, before any process goes on. It carries out
	// the custom faults and its own interruptions.
	OnFault(s *State, m Transition)

	// Evaluate says which of the wanted properties speak of s, and which fail in it.
	Evaluate(s *State, wanted PropertySet) Evaluation
	// Explain says what is wrong in a state that breaks the property.
	Explain(s *State, property PropertySet) string
}

// Protocol is a World whose processes wait for each other, or can die one by one.
type Protocol interface {
	// Ready reports whether the signal of p can be answered now.
	Ready(s *State, p int, c *Call) bool
	// Automatic signals are answered within the step before them.
	Automatic(p int, c *Call) bool
	// Permits says which of Kill and the custom faults can take the place of c.
	// A fault that is permitted after other transitions must be so before them.
	Permits(p int, c *Call) Faults
	// Outcome words the answer to a signal.
	Outcome(signal string, answer *store.Result) string
	// Detail words the Arg of an interruption of the Observer.
	Detail(s *State, m Transition) string
}

// noProtocol answers each signal at once, as a transition of its own.
type noProtocol struct{}

func (noProtocol) Ready(*State, int, *Call) bool        { return true }
func (noProtocol) Automatic(int, *Call) bool            { return false }
func (noProtocol) Permits(int, *Call) Faults            { return 0 }
func (noProtocol) Outcome(string, *store.Result) string { return "" }
func (noProtocol) Detail(*State, Transition) string     { return "" }

func (s *State) protocol() Protocol {
	if p, ok := s.World.(Protocol); ok {
		return p
	}
	return noProtocol{}
}

// Outcome words the answer to a signal.
func (s *State) Outcome(signal string, answer *store.Result) string {
	return s.protocol().Outcome(signal, answer)
}

// Reducible is a World that can be searched with partial-order reduction.
type Reducible interface {
	// Blockers returns, for a process that is not ready or not yet spawned,
	// processes that must each move before it can, unless one of bypass does.
	// None means that only an interruption can let it.
	Blockers(s *State, p int) (each, bypass ProcessSet)
	// Threatens reports whether an interruption that may yet come can depend on
	// how far p has run, and whether all that may come end p. Power loss is
	// not the world's to count.
	Threatens(s *State, p int) (threatened, doomed bool)
}

// Abstractor is a World whose checks do not observe all of the store, so that
// states which differ only in what nothing depends on can count as one.
type Abstractor interface {
	// Observes reports whether a check could notice a file at or beneath path,
	// other than as litter or through Effect.Reads.
	Observes(path string) bool
	// Abstract returns the processes that may yet be spawned, and the files that a
	// check follows in s wherever they are. It sets v.Journal if no process can
	// run after a power loss.
	Abstract(s *State, v *store.Abstraction) (notStarted ProcessSet, followed []string)
	// PowerLosses is the tree's, less those that no check could tell apart.
	PowerLosses(s *State) (losses [][]int, every bool)
	// StatesSuffice reports whether checks now speak of states alone, and not of
	// the moves between them.
	StatesSuffice() bool
	// Retire lets the world drop what it knows of p, which will move no more,
	// and whose output no other process ever shows or hides.
	Retire(p int)
}

// Effect is what the last move did, as far as reordering is concerned.
type Effect struct {
	// Visible says that a check could tell that the move has happened.
	Visible bool
	// Rivals are processes whose signals do not commute with the move.
	Rivals ProcessSet
	// Published are processes whose output the move showed or hid.
	Published ProcessSet
	// Watched are processes whose output is now judged differently, so that the
	// move does not commute with those that show or hide it.
	Watched ProcessSet
	// Ended are processes that the move ended.
	Ended ProcessSet
	// Reads are store steps that the move made besides its own: the oracle's.
	Reads []store.Op
}
