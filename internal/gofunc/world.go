package gofunc

import (
	"encoding/binary"
	"strings"

	"github.com/commitcheck/commitcheck/internal/publisher"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// stage is how far the latest run of recovery has come.
type stage uint8

const (
	notStarted stage = iota
	running
	runningHit // by a fault, which excuses it if it fails
	recovered
	failed
)

// world is who has returned what, and what the oracles make of the present state.
type world struct {
	*program
	invariant *invariant
	output    *output

	succeeded       publisher.Writers
	histories       *histories // nil unless the invariant takes them
	recoveries      int        // runs started
	stage           stage
	recoveryCrashed bool
	changed         bool   // some writer has changed the store
	powerLost       bool   // false without an Output, where nothing asks
	lagged          string // the file that the reader's listing got wrong, which ends a run

	// The rest follows from the above and from the store, or is only for people.
	answer  *answer // nil where the invariant does not apply
	view    *publisher.View[string]
	viewID  [2]uint64
	failure string // how recovery failed
}

func (w *world) start(s *sim.State) {
	s.Tree = w.firstTree.Snapshot()
	for writer := range w.writers {
		s.Spawn(writer)
	}
	w.askInvariant(s)
	w.readOutput(s)
}

func (w *world) CopyTo(dst sim.World) sim.World {
	c, _ := dst.(*world)
	if c == nil {
		c = new(world)
	}
	*c = *w
	return c
}

func (w *world) AppendKey(key []byte, _ sim.PropertySet) []byte {
	key = append(key, byte(w.succeeded), byte(w.recoveries), byte(w.stage))
	key = append(key, bit(w.recoveryCrashed), bit(w.changed), bit(w.powerLost))
	for _, word := range w.histories.identity() {
		key = binary.AppendUvarint(key, word)
	}
	return append(key, w.lagged...)
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// askInvariant brings the answer up to date, if the invariant applies now.
func (w *world) askInvariant(s *sim.State) {
	w.answer = nil
	if w.invariant == nil || w.Recover != nil && w.stage != recovered {
		return
	}
	w.answer = w.invariant.ask(&s.Tree, w.succeeded, w.histories)
	s.Effect.Visible = true
	s.Effect.Reads = append(s.Effect.Reads, w.answer.reads.Steps()...)
}

// readOutput brings the view up to date, if there is an Output.
func (w *world) readOutput(s *sim.State) {
	if w.output == nil {
		return
	}
	files := w.outputFiles(s)
	w.view = w.output.View(files)
	if w.view.Waits() {
		files = nil
	}
	w.viewID = w.output.viewID(files)
	s.Effect.Visible = true
}

func (w *world) outputFiles(s *sim.State) publisher.Files[string] {
	if w.lagged != "" {
		return w.output.filesWithLag(&s.Tree, w.lagged)
	}
	return w.output.files(&s.Tree)
}

func (w *world) Apply(s *sim.State, p, owner int, op *store.Op) store.Result {
	if !op.Verb.Mutates() {
		return s.Tree.Apply(owner, op)
	}
	affectsInvariant := w.answer != nil && w.affects(s, owner, op, w.answer.reads)
	affectsOutput := w.output != nil && w.affects(s, owner, op, &w.output.reads)
	r := s.Tree.Apply(owner, op)
	if !r.Changed {
		return r
	}
	w.changed = w.changed || w.isWriter(p)
	if affectsInvariant {
		w.askInvariant(s)
	}
	if affectsOutput {
		w.readOutput(s)
	}
	return r
}

func (w *world) Answer(s *sim.State, p int, c *sim.Call) store.Result {
	switch {
	case strings.HasPrefix(c.Signal, sigAck):
		if w.InvariantWithHistory != nil {
			w.histories = w.histories.withAck(p, c.Note)
			w.askInvariant(s)
		}
	case !w.isWriter(p):
		w.endRecovery(s, c)
	case c.Signal != sigPanic:
		w.endWriter(s, p, c)
	case s.Budget == s.System.Budget: // no fault has been injected
		panic(sim.HarnessError(w.name(p) + " " + c.Aside))
	default:
		w.restart(s)
	}
	return store.Result{}
}

func (w *world) endWriter(s *sim.State, p int, c *sim.Call) {
	if c.Signal == sigSuccess {
		w.succeeded |= 1 << p
	}
	if w.InvariantWithHistory != nil {
		stored, _ := w.writerErrors.Load(c.Note)
		err, _ := stored.(error)
		w.histories = w.histories.withReturn(p, err, c.Note)
	}
	if w.output != nil {
		s.Effect.Visible = true
	}
	w.askInvariant(s)
	if w.runningWriters(s) == sim.Only(p) {
		w.startRecovery(s)
	}
}

func (w *world) runningWriters(s *sim.State) (set sim.ProcessSet) {
	for writer := range w.writers {
		if s.Node(writer) != nil {
			set |= sim.Only(writer)
		}
	}
	return set
}

func (w *world) endRecovery(s *sim.State, c *sim.Call) {
	s.Effect.Visible = true
	switch {
	case c.Signal == sigSuccess:
		w.stage = recovered
		w.askInvariant(s)
	case w.stage == runningHit:
		w.startRecovery(s)
	default:
		w.stage = failed
		w.failure = c.Aside
	}
}

func (w *world) startRecovery(s *sim.State) {
	if w.Recover == nil {
		return
	}
	s.Spawn(len(w.writers) + w.recoveries)
	w.recoveries++
	w.stage = running
}

// restart ends every process and starts recovery. A late step outlives the
// program that asked for it, so this is not StopAll.
func (w *world) restart(s *sim.State) {
	s.Effect.Visible = true
	for p := range w.system.Processes {
		s.Stop(p)
	}
	w.startRecovery(s)
}

// canCrash is false unless recovery follows. Otherwise a crash would leave the
// state as it is, and that has been evaluated.
func (w *world) canCrash(s *sim.State) bool {
	return w.Recover != nil && s.Can(sim.Kill) && !w.recoveryCrashed && w.stage < recovered
}

func (w *world) Interruptions(s *sim.State, transitions []sim.Transition) []sim.Transition {
	if w.lagged != "" {
		return transitions
	}
	if w.canCrash(s) {
		transitions = append(transitions, w.crash())
	}
	if w.output != nil && s.Budget > 0 {
		for i := range w.output.lags(&s.Tree) {
			transitions = append(transitions, sim.Transition{Process: sim.Observer, Fault: sim.Lag, Arg: int32(i), Interrupts: true})
		}
	}
	return transitions
}

func (w *world) OnFault(s *sim.State, m sim.Transition) {
	switch {
	case !m.Interrupts:
		if w.stage == running {
			w.stage = runningHit
		}
	case m.Fault == sim.Lag:
		w.lagged = w.Detail(s, m)
		s.StopAll()
		w.readOutput(s)
	case m.Fault == sim.Power:
		w.powerLost = w.output != nil
		w.restart(s)
		w.askInvariant(s)
		w.readOutput(s)
	default:
		w.recoveryCrashed = w.stage != notStarted
		w.restart(s)
	}
}

// No process waits for another, so the world is a sim.Protocol only for Detail.
var _ sim.Protocol = (*world)(nil)

func (*world) Ready(*sim.State, int, *sim.Call) bool { return true }
func (*world) Automatic(int, *sim.Call) bool         { return false }
func (*world) Permits(int, *sim.Call) sim.Faults     { return 0 }
func (*world) Outcome(string, *store.Result) string  { return "" }

func (w *world) Detail(s *sim.State, m sim.Transition) string { return w.output.lags(&s.Tree)[m.Arg] }
