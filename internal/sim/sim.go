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
	// CustomFaults are those that only this System has, from FirstCustom on.
	CustomFaults []CustomFault
	// Budget is shared by all faults but Kill.
	Budget    int
	Processes int
	// MaxSteps caps one process, since a polling loop has no end.
	MaxSteps int
	// Properties are what its World evaluates, 32 at most. Bit i of a PropertySet is Properties[i].
	Properties []Property
	// Phases names the values of Evaluation.Phase. It is nil if there is only one.
	Phases []string
	// MindsOrphans is the check, if any, that notices a file anywhere when all have ended.
	MindsOrphans PropertySet

	Name func(p int) string
	// Run is the code of process p. It returns the process's last signal.
	Run func(p int, handle *Handle) Call
	// Start fills the store, spawns the first processes and returns the world.
	Start func(*State) World
	// OnMsync, if set, is told when real code calls HadoopMsync, which is no step.
	OnMsync func()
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

// ProcessSet is a set of processes. It holds only the first MaxSet, so only a System
// with no more than that can be reduced.
type ProcessSet uint64

// MaxSet is the capacity of a ProcessSet.
const MaxSet = 64

// Only returns the set of p alone.
func Only(p int) ProcessSet { return 1 << p }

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
