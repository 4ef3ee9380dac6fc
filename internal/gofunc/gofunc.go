// Package gofunc makes plain Go functions a subject of the simulator: writers
// that run at once, and a recovery that follows them. Their files are judged by
// the user's invariant, by package publisher, or by both.
package gofunc

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// Setup is properties.Crash, which documents the fields, and a Name for reports.
type Setup struct {
	Name                 string
	Invariant            func(fs afero.Fs, succeeded []bool) error
	InvariantWithHistory func(fs afero.Fs, writers []History) error
	Output, Reader       string
	Recover              func(afero.Fs) error
	Files                map[string]string
	Store, Faults        string
	Budget               int
	Replay               []string
}

const (
	maxWriters = 8
	// maxPublishers is the limit with an Output. Five writers have 325 serial
	// orders of their subsets, and each view is compared with all of them.
	maxPublishers = 5
	maxSteps      = 1000
)

// program is the functions and their setup, as a System to simulate. Its
// processes are the writers, each run of recovery, and last one that never
// runs and lends its name to a crash of them all.
type program struct {
	Setup
	system    sim.System
	normal    settings.Setup
	writers   []func(afero.Fs) error
	firstTree store.Tree
	names     *randomNames
	// writerErrors has the error that a writer returned, by the Note of its last signal.
	writerErrors sync.Map
	// searched is the invariant with the search's cache. Its read sets decide which
	// power losses are listed in every run, since a transition names a loss by its
	// index, and an invariant that ranges over a map reads other files each time.
	searched *invariant
	// unreduced turns off what the world itself does for the reduction.
	unreduced bool
}

func newProgram(setup Setup, writers []func(afero.Fs) error) (*program, error) {
	if err := setup.validate(writers); err != nil {
		return nil, err
	}
	normal, err := settings.Function.Normal(settings.Setup{Store: setup.Store, Reader: setup.Reader, Faults: setup.Faults, Budget: setup.Budget})
	if err != nil {
		return nil, err
	}
	if setup.Output == "" && normal.Reader != model.Listing {
		return nil, errors.New("reader: it needs an Output to read")
	}
	p := &program{Setup: setup, normal: normal, writers: writers, names: newRandomNames()}
	if p.Output != "" {
		p.Output = path.Join("/", p.Output)
	}
	p.searched = p.newInvariant()
	budget := normal.FaultBudget()
	recoveries := 2 + budget // the first, one after its crash, and one after each other fault
	p.system = sim.System{
		Store: normal.Profile(), Budget: budget, Processes: len(writers) + recoveries + 1, MaxSteps: maxSteps,
		Name: p.name, ObserverName: "reader", Run: p.run,
	}
	p.system.Faults = p.system.FaultsNamed(normal.FaultNames())
	p.system.Properties = p.properties()
	return p, p.writeFirstTree()
}

func (s *Setup) validate(writers []func(afero.Fs) error) error {
	switch {
	case !s.hasInvariant() && s.Output == "":
		return errors.New("invariant: it is nil, and there is no InvariantWithHistory or Output in its place")
	case s.Invariant != nil && s.InvariantWithHistory != nil:
		return errors.New("invariant: give Invariant or InvariantWithHistory, not both")
	case len(writers) == 0 || len(writers) > maxWriters:
		return fmt.Errorf("writers: there are %d; give from 1 to %d", len(writers), maxWriters)
	case len(writers) > maxPublishers && s.Output != "":
		return fmt.Errorf("writers: there are %d; with an Output, give at most %d", len(writers), maxPublishers)
	case slices.ContainsFunc(writers, func(w func(afero.Fs) error) bool { return w == nil }):
		return errors.New("writers: one is nil")
	}
	return nil
}

func (s *Setup) hasInvariant() bool { return s.Invariant != nil || s.InvariantWithHistory != nil }

func (p *program) writeFirstTree() error {
	p.firstTree = store.New(p.system.Store)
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

// systemWith returns the System whose states these oracles judge. Either may be nil.
func (p *program) systemWith(invariant *invariant, output *output) *sim.System {
	sys := p.system
	sys.Start = func(s *sim.State) sim.World {
		w := &world{program: p, invariant: invariant, output: output}
		w.start(s)
		return w
	}
	return &sys
}

func (p *program) isWriter(process int) bool { return process < len(p.writers) }

// crash is the transition in which the whole program is killed.
func (p *program) crash() sim.Transition {
	return sim.Transition{Process: int32(p.system.Processes - 1), Fault: sim.Kill, Interrupts: true}
}

func (p *program) name(process int) string {
	run := process - len(p.writers)
	switch {
	case process == int(p.crash().Process):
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
