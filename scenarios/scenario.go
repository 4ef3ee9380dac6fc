// Package scenarios is one scripted run, as a file that a person can read and
// edit. Every counterexample is a scenario, whether of a committer, a Go function
// or a program. [Scenario.Replay] runs a committer's again.
package scenarios

import (
	"github.com/commitcheck/commitcheck/model"
)

// Setup is a job, its surroundings and the bounds on what can go wrong. A zero
// field asks for its default, which is the first choice given.
type Setup struct {
	// Tasks is 2 by default.
	Tasks int
	// Files, per attempt, is 2 by default.
	Files int
	// Attempts, per task, is 2 by default. All of them can run at once, as
	// speculative attempts do.
	Attempts int
	// Partitions is the number of partition directories; 0 is flat.
	Partitions int
	// EmptyTasks is how many of the tasks write no file.
	EmptyTasks int
	// Names says whether a task's attempts name their files alike: "distinct" or "same".
	Names string
	// Bytes says the same of their contents: "distinct" or "same".
	Bytes string
	// IDs is "unique"; "collide", where a task's attempts share one attempt id;
	// "drift", where each invents its own job id; or "same-job", where two jobs
	// share one.
	IDs string
	// Store is "hdfs", "local", "s3", "gcs" or "s3-eventual".
	Store string
	// Dest is "new", "append" or "overwrite".
	Dest string
	// Reader is "listing", which yields to a committer's own; "marker"; or "glob".
	Reader string
	// Faults is "kill", "none", "all", or a list such as "kill,error" of kill,
	// error, lost-ack, late, lost-report, zombie, restart and power.
	Faults string
	// Budget bounds the faults other than kill in one run: 1 by default, -1 for none.
	Budget int
	// Restart is "auto", where a new driver recovers if the committer can, or "rerun".
	Restart string
	// Jobs, in the one destination, is 1 or 2. Under kill, the first can die outright.
	Jobs int
	// Order is "any", or "serial", where the second job waits for the first to end or die.
	Order string
	// NoCoordinator lets every attempt commit without asking.
	NoCoordinator bool
}

// Scenario is a setup, the steps of one run, and what must come of them.
type Scenario struct {
	// Name is the file's, or the built-in name. It is not part of the text.
	Name  string
	About string
	// Committer is a built-in committer's name, or a label for one that the
	// caller supplies. Class names a Java one instead.
	Committer, Class string
	// Function or Program, in place of Committer, labels a subject of that kind.
	// A function's Setup has Store, Reader, Faults and Budget; a program's, Reader and Faults.
	Function, Program string
	// Conf holds the committer's Hadoop or Spark settings.
	Conf  map[string]string
	Setup Setup
	// Steps are lines of the form "who: what".
	Steps  []string
	Expect Expect

	// Where things are in the file, for messages.
	stepLines     []int
	committerLine int
}

// Expect is what must come of a scenario. Zero fields expect nothing.
type Expect struct {
	// Broken guarantees fail in some state of the run, and those in Holds in none,
	// though they speak of some.
	Broken, Holds []model.Guarantee
	// Misfits are rules that some view of the run does not fit.
	Misfits []model.Rule
	// Phase and View are those of the last state.
	Phase string
	View  model.Class
	// Restored says whether deleting scratch then gives back the old tree.
	Restored *bool
}
