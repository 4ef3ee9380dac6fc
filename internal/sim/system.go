package sim

import "github.com/commitcheck/commitcheck/internal/store"

// System is a set of processes, the faults that they can meet, and the
// properties that they must keep.
type System struct {
	Store  store.Profile
	Faults Faults
	// CustomFaults are those that only this System has, from FirstCustom on.
	CustomFaults []CustomFault
	// Budget is how many faults one run may have. Kill does not count.
	Budget    int
	Processes int
	// MaxSteps caps one process, since a polling loop has no end.
	MaxSteps int
	// Properties are what its World evaluates, 32 at most. Bit i of a PropertySet is Properties[i].
	Properties []Property
	// Phases names the values of Evaluation.Phase. It is nil if there is only one.
	Phases []string
	// MindsOrphans is the property, if any, that a file left anywhere can break
	// once all processes have ended.
	MindsOrphans PropertySet
	// IgnoresWatched are the properties that Effect.Watched does not concern.
	// Naming them lets a search reduce more.
	IgnoresWatched PropertySet

	// Name returns the name of process p in a trace.
	Name func(p int) string
	// ObserverName is that of the Observer, if the World has transitions for it.
	ObserverName string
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
	// Signal, if not empty, is the signal's name as a trace prints it.
	Signal string
	// Note is what the signal carries.
	Note string
	// Aside is for people, such as an error's text or a source line. It may
	// vary between runs.
	Aside string
	// Crashed marks a last signal that stands for a panic, after which files may be open.
	Crashed bool
}

func (c *Call) String() string {
	if c.Signal != "" {
		return c.Signal
	}
	return c.Op.String()
}

func (c *Call) same(o *Call) bool { return c.Op == o.Op && c.Signal == o.Signal && c.Note == o.Note }
