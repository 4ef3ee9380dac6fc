package job

import (
	"encoding/binary"
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// world is all of a state but the store: what the drivers and the commit
// coordinator remember, the model's state, and what the oracle knows.
type world struct {
	*Job
	drivers [maxJobs]driverState
	flags   []byte // per process
	done    []byte // per job and task: taskDone or taskToDo
	// messages has, per job and task, what task commit returned. It is nil while all are empty.
	messages []string
	powerOff bool // power has failed, and no driver has been restarted since
	lagged   bool // the reader has had a stale listing, which ends the run

	machine   machine
	tally     *tally
	invariant *invariantResult
	last      lastTransition

	// Copies of a world share these until one of them writes.
	ownsMessages, ownsTally bool
}

type driverState struct {
	run int
	// awaited counts the attempts that have yet to report.
	awaited int
}

// The flags: what the driver and the coordinator know of an attempt.
const (
	awaited = 1 << iota // the driver waits for its report
	holder              // it has the right to commit
	zombie              // the driver has given it up for dead
	killed              // by the fault kill
	faulted             // by any fault
)

// lastTransition is what the oracle needs to know of the transition that led to a state.
type lastTransition struct {
	changedView [maxJobs]bool // by the job whose step it was
	wroteMarker bool
}

const everyProcess = ^sim.ProcessSet(0)

func (j *Job) start(s *sim.State) sim.World {
	s.Tree = j.initialTree.Snapshot()
	for job := range j.Setup.Jobs {
		s.Spawn(j.driver(job, 0))
	}
	w := &world{
		Job:       j,
		flags:     make([]byte, j.Processes),
		done:      slices.Repeat([]byte{taskToDo}, j.Setup.Jobs*j.Setup.Tasks),
		machine:   newMachine(&j.shape),
		tally:     j.initialTally,
		invariant: j.initialInvariant,
	}
	w.reportReaderReads(s)
	w.reportInvariantReads(s)
	return w
}

func (w *world) CopyTo(dst sim.World) sim.World {
	c, _ := dst.(*world)
	if c == nil {
		c = new(world)
	}
	w.ownsMessages = false
	w.ownsTally = false
	attempts := append(c.machine.attempts[:0], w.machine.attempts...)
	flags := append(c.flags[:0], w.flags...)
	done := append(c.done[:0], w.done...)
	*c = *w
	c.machine.attempts = attempts
	c.flags = flags
	c.done = done
	return c
}

func (w *world) AppendKey(key []byte, open sim.PropertySet) []byte {
	key = w.machine.appendKey(key, open&ruleProperties != 0)
	key = append(key, w.flags...)
	key = append(key, w.done...)
	key = append(key, byte(w.drivers[0].run), byte(w.drivers[1].run), bit(w.powerOff), bit(w.lagged))
	// These may have read files that the abstraction leaves out of the tree's hash.
	if w.ownReader != nil {
		key = appendDigest(key, w.tally.read.reads.ID())
		key = appendDigest(key, w.tally.viewID)
	}
	if w.invariants != nil {
		key = appendDigest(key, w.invariant.reads.ID())
	}
	return appendMessages(key, w.messages)
}

func appendDigest(key []byte, d digest) []byte {
	key = binary.LittleEndian.AppendUint64(key, d[0])
	return binary.LittleEndian.AppendUint64(key, d[1])
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

func (w *world) currentDriver(job int) int { return w.driver(job, w.drivers[job].run) }

func (w *world) phaseOf(job int) model.Phase { return w.machine.jobs[job].Phase }

// tasksOf returns the job's part of a slice that is per job and task.
func tasksOf[T any](w *world, all []T, job int) []T {
	return all[job*w.Setup.Tasks:][:w.Setup.Tasks]
}

// isDone reports whether the driver has a successful report for r's task.
func (w *world) isDone(r role) bool { return tasksOf(w, w.done, r.job)[r.task] == taskDone }
