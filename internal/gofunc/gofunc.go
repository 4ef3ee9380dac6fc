// Package gofunc is plain Go functions as processes of the simulator: writers
// that run at once, a recovery that follows them, and an invariant as the judge.
package gofunc

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// Setup is properties.Crash, which documents the fields.
type Setup struct {
	Invariant func(fs afero.Fs, succeeded []bool) error
	Recover   func(afero.Fs) error
	Files     map[string]string
	Store     string
	Faults    string
	Budget    int
	Replay    []string
}

const (
	maxWriters = 8
	maxSteps   = 1000
)

// The signals, as stories print them.
const (
	sigSuccess = "return nil"
	sigFailure = "return an error"
)

// program is the functions and their setup, as a System to simulate. Its
// processes are the writers, each run of recovery, and last one that never
// runs and lends its name to a crash of them all.
type program struct {
	sim.System
	Setup
	normal    settings.Setup
	writers   []func(afero.Fs) error
	firstTree store.Tree
	names     *randomNames
	oracle    *oracle
}

func newProgram(setup Setup, writers []func(afero.Fs) error) (*program, error) {
	switch {
	case setup.Invariant == nil:
		return nil, errors.New("invariant: it is nil")
	case len(writers) == 0 || len(writers) > maxWriters:
		return nil, fmt.Errorf("writers: there are %d; give from 1 to %d", len(writers), maxWriters)
	case slices.ContainsFunc(writers, func(w func(afero.Fs) error) bool { return w == nil }):
		return nil, errors.New("writers: one is nil")
	}
	bounds, err := settings.Function.Normal(settings.Setup{Store: setup.Store, Faults: setup.Faults, Budget: setup.Budget})
	if err != nil {
		return nil, err
	}
	p := &program{Setup: setup, normal: bounds, writers: writers, names: newRandomNames()}
	budget := bounds.FaultBudget()
	recoveries := 2 + budget // the first, one after its crash, and one after each other fault
	p.System = sim.System{
		Store: bounds.Profile(), Budget: budget, Processes: len(writers) + recoveries + 1, MaxSteps: maxSteps,
		Name: p.name, Run: p.run, Start: p.start,
	}
	p.System.Faults = p.FaultsNamed(bounds.FaultNames())
	p.resetOracle()
	return p, p.lay()
}

func (p *program) lay() error {
	p.firstTree = store.New(p.System.Store)
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		op := store.Op{Verb: store.Put, Flags: store.Parents, Path: path.Join("/", name), Data: p.Files[name]}
		if strings.HasSuffix(name, "/") {
			op.Verb = store.Mkdir
		}
		if r := p.firstTree.Apply(-1, &op); r.Err != 0 {
			return fmt.Errorf("files: %q: %s", name, op.Describe(&r))
		}
	}
	p.firstTree.EnableHash()
	p.firstTree.Settle()
	p.firstTree.Snapshot() // from here on, taking a snapshot writes nothing
	return nil
}

func (p *program) everyone() int { return p.Processes - 1 }

func (p *program) name(process int) string {
	switch run := process - len(p.writers); {
	case process == p.everyone():
		return "program"
	case run == 0:
		return "recovery"
	case run > 0:
		return "recovery" + strconv.Itoa(run+1)
	case len(p.writers) == 1:
		return "writer"
	}
	return "writer" + strconv.Itoa(process)
}

func (p *program) run(process int, handle *sim.Handle) sim.Call {
	f := p.Recover
	if process < len(p.writers) {
		f = p.writers[process]
	}
	if err := f(sim.Mount(p.System.Store, mount.Driver{Step: p.names.stabilise(process, handle.Do)})); err != nil {
		return sim.Call{Signal: sigFailure, Aside: err.Error()}
	}
	return sim.Call{Signal: sigSuccess}
}
