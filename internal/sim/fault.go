package sim

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Fault is what goes wrong in a transition.
type Fault uint8

// The faults that every System can have.
const (
	None Fault = iota
	Kill
	Error
	LostAck
	Late
	Power
	// Lag is a stale listing. The store decides whether it can happen.
	Lag
	// Land is the delayed effect of an earlier Late.
	Land
	// FirstCustom is System.CustomFaults[0], and the others follow it.
	FirstCustom
)

var faultNames = [...]string{"", "kill", "error", "lost-ack", "late", "power", "lag", "land"}

// failures are the faults that make one store step fail. Package store defines them.
var failures = [...]store.Failure{Error: store.Error, LostAck: store.LostAck, Late: store.Late}

// CustomFault is a fault that a World carries out in OnFault.
type CustomFault struct {
	Name string
	// Stops says that the process that it hits ends. Otherwise that stays where it is.
	Stops bool
}

// FaultName returns the fault's name, which is "" for None.
func (sys *System) FaultName(f Fault) string {
	if f >= FirstCustom {
		return sys.CustomFaults[f-FirstCustom].Name
	}
	return faultNames[f]
}

// FaultsNamed returns the set of the System's faults that have these names.
func (sys *System) FaultsNamed(names []string) (faults Faults) {
	for f := range FirstCustom + Fault(len(sys.CustomFaults)) {
		if slices.Contains(names, sys.FaultName(f)) {
			faults |= f.Set()
		}
	}
	return faults
}

// stops reports whether the fault ends the process that it hits.
func (sys *System) stops(f Fault) bool {
	return f == Kill || f >= FirstCustom && sys.CustomFaults[f-FirstCustom].Stops
}

// Faults is a set of faults.
type Faults uint16

// Set returns the set of f alone.
func (f Fault) Set() Faults { return 1 << f }

// Has reports whether f is in the set.
func (fs Faults) Has(f Fault) bool { return fs&f.Set() != 0 }
