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
	// as far as the open properties, those still evaluated, can tell.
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
	OnFault(s *State, t Transition)

	// Evaluate says which of the wanted properties apply to s, and which fail in it.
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
	Detail(s *State, t Transition) string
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
