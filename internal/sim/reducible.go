package sim

import "github.com/commitcheck/commitcheck/internal/store"

// Reducible is a World that can be searched with partial-order reduction. Package
// explore says why that is sound, given these answers and a true Effect.
type Reducible interface {
	// Blockers returns, for a process that is not ready or not yet spawned,
	// processes that must each take a step before it can, unless one of bypass
	// does. None means that only an interruption can enable it.
	Blockers(s *State, p int) (each, bypass ProcessSet)
	// Threatens reports whether an interruption that may yet come can depend on
	// how far p has run, and whether all that may come end p. Power loss is
	// not the world's to count.
	Threatens(s *State, p int) (threatened, doomed bool)
}

// Abstractor is a World whose properties do not observe all of the store, so that
// states which differ only in dead paths can count as one.
type Abstractor interface {
	// Observes reports whether a property could notice a file at or beneath path,
	// other than as an orphan file or through Effect.Reads.
	Observes(path string) bool
	// Abstract returns the processes that may yet be spawned, and the files that a
	// property follows in s wherever they are. It sets a.Journal if no process can
	// run after a power loss.
	Abstract(s *State, a *store.Abstraction) (notStarted ProcessSet, followed []string)
	// PowerLosses is the tree's, less those that no property could tell apart.
	PowerLosses(s *State) (losses [][]int, every bool)
	// StatesSuffice reports whether the properties now depend on states alone, and
	// not on the transitions between them. Sleep sets need that.
	StatesSuffice() bool
	// Retire lets the world drop what it knows of p, which has ended, and whose
	// files no other process ever publishes or withdraws.
	Retire(p int)
}

// Effect is what the last transition did, as far as reordering is concerned.
type Effect struct {
	// Visible says that a property could tell that the transition has happened.
	Visible bool
	// Rivals are processes whose signals do not commute with the transition.
	Rivals ProcessSet
	// Published are processes whose files the transition showed to the oracle, or hid.
	Published ProcessSet
	// Watched are processes whose files the oracle now evaluates differently, so
	// that the transition does not commute with those that publish them.
	Watched ProcessSet
	// Ended are processes that the transition ended.
	Ended ProcessSet
	// Reads are the store steps that the oracle took because of the transition.
	Reads []store.Op
}
