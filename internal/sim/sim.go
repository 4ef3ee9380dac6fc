// Package sim runs processes one store step at a time, under faults, past a
// judge. It knows nothing of jobs: a System says what the processes are, and
// its World answers their signals and judges each State.
//
// A State lists the moves that can happen; whoever drives it chooses one. A
// Runner supplies what each process does next: Executor from running code, Memo
// from memory.
package sim

import (
	"github.com/commitcheck/commitcheck/internal/store"
)

// System is a set of processes, and what is to be checked about them.
type System struct {
	Store  store.Profile
	Faults Faults
	// Budget is shared by all faults but Kill.
	Budget    int
	Processes int
	// MaxSteps caps one process, since a polling loop has no end.
	MaxSteps int
	// MindsOrphans is the check, if any, that notices a file anywhere when all have ended.
	MindsOrphans PropertySet

	Name func(p int) string
	// Run is the code of process p. It returns the process's last signal.
	Run func(p int, handle *Handle) Call
	// Start fills the store, spawns the first processes and returns the world.
	Start func(*State) World
}

// Call is what a process does next: a store step, or else a signal to the world.
type Call struct {
	Op store.Op
	// Signal, if not empty, is the signal's name as a story prints it.
	Signal string
	// Note is what the signal carries.
	Note string
	// Aside is for people, such as an error's text or a source line. It may
	// vary between runs.
	Aside string
}

func (c *Call) String() string {
	if c.Signal != "" {
		return c.Signal
	}
	return c.Op.String()
}

func (c *Call) same(o *Call) bool { return c.Op == o.Op && c.Signal == o.Signal && c.Note == o.Note }

// PropertySet is a set of a System's checks.
type PropertySet uint32

// ProcessSet is a set of processes. It holds only the first MaxSet, so only a System
// with no more than that can be reduced.
type ProcessSet uint64

// MaxSet is the capacity of a ProcessSet.
const MaxSet = 64

// Only returns the set of p alone.
func Only(p int) ProcessSet { return 1 << p }

// Evaluation is a World's finding on one state.
type Evaluation struct {
	Phase int
	// Tested checks speak of this state; Broken ones fail in it.
	Tested, Broken PropertySet
	// View identifies what the reader sees.
	View [2]uint64
}

// World is the part of a State that is particular to a System: all that
// processes share besides the store, and the judge's books. It must report in
// State.Effect whatever a move does that another move could depend on.
type World interface {
	// CopyTo returns an independent copy, reusing dst if that is not nil.
	CopyTo(dst World) World
	// AppendKey appends all that is not in the store and can affect the future,
	// as far as the open checks can tell.
	AppendKey(key []byte, open PropertySet) []byte

	// Ready reports whether the signal of p can be answered now.
	Ready(s *State, p int, c *Call) bool
	// Automatic signals are answered within the step before them.
	Automatic(p int, c *Call) bool
	Answer(s *State, p int, c *Call) store.Result
	// Apply performs the step op of p, as the store's process owner.
	Apply(s *State, p, owner int, op *store.Op) store.Result

	// Permits says which of Kill, LostReport and Zombie can take the place of c.
	// A fault that is permitted after other moves must be so before them.
	Permits(p int, c *Call) Faults
	// Interruptions appends the world's moves that are no process's own step.
	// They pay from the budget as any fault does, and are not checked against it.
	Interruptions(s *State, transitions []Transition) []Transition
	// OnFault is told of each fault, before any process goes on. It carries out
	// LostReport, Zombie and its own interruptions.
	OnFault(s *State, m Transition)
	// Detail words the Arg of one of its interruptions.
	Detail(s *State, m Transition) string

	Evaluate(s *State, wanted PropertySet) Evaluation
	// Explain says what is wrong in a state that breaks the check.
	Explain(s *State, property PropertySet) string
	// Outcome words the answer to a signal.
	Outcome(signal string, answer *store.Result) string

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
	// Reads are store steps that the move made besides its own: the judge's,
	// or its own under the name that an open file has now.
	Reads []store.Op
}

// HarnessError is why the code under test cannot be judged: it panicked, hung or
// was not deterministic. A Runner panics with it, and Catch makes it an error.
type HarnessError string

func (t HarnessError) Error() string { return string(t) }

// Catch runs f and returns the HarnessError that stopped it, if any.
func Catch(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case HarnessError:
			err = r
		default:
			panic(r)
		}
	}()
	f()
	return nil
}
