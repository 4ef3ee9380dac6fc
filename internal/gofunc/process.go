package gofunc

import (
	"strconv"
	"sync/atomic"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/sim"
)

// The signals, as stories print them.
const (
	sigSuccess = "return nil"
	sigFailure = "return an error"
	sigPanic   = "panic, and crash the program"
	sigAck     = "acknowledge " // followed by the operation
)

// writerRun is one run of a writer. It owns that run's file system.
type writerRun struct {
	handle *sim.Handle
	names  *translator
	ended  atomic.Bool
}

// misuse is what Ack panics with. Unlike other panics, it is never taken for a crash.
type misuse string

const errNotAWriter misuse = "properties.Ack needs the very afero.Fs that a writer was given, while that writer runs: not a wrapper of it, nor that of Recover or the invariant"

func (m misuse) Error() string { return string(m) }
func (misuse) Misuse()         {}

// Ack is properties.Ack.
func Ack(fs afero.Fs, operation string) {
	run, ok := mount.DriverOf(fs).Owner.(*writerRun)
	if !ok || run.ended.Load() {
		panic(errNotAWriter)
	}
	operation = run.names.stabilise(operation)
	run.handle.Signal(sigAck+operation, operation)
}

// run is the code of a writer or of a run of recovery.
func (p *program) run(process int, handle *sim.Handle) (last sim.Call) {
	names := p.names.translator(process, handle.Do)
	driver := mount.Driver{Step: names.step}
	code := p.Recover
	if p.isWriter(process) {
		run := &writerRun{handle: handle, names: names}
		defer run.ended.Store(true)
		driver.Owner = run
		code = p.writers[process]
	}
	defer func() {
		if r := recover(); r != nil {
			last = sim.Call{Signal: sigPanic, Aside: sim.DescribePanic(r), Crashed: true}
		}
	}()
	err := code(sim.Mount(p.system.Store, driver))
	if err == nil {
		return sim.Call{Signal: sigSuccess}
	}
	last = sim.Call{Signal: sigFailure, Aside: err.Error()}
	if p.InvariantWithHistory != nil && p.isWriter(process) && !handle.Stopped() {
		// The answers that a writer has had determine its error. The error's text
		// cannot identify it: that may hold a random name, or be another error's too.
		last.Note = strconv.FormatUint(names.answers(), 16)
		p.writerErrors.Store(last.Note, err)
	}
	return last
}
