package faultfs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/store"
)

// Kind says what a fault does to the step that it hits.
type Kind string

// The kinds of fault.
const (
	// Crash stops the process just before the step.
	Crash Kind = "crash"
	// CrashMidway stops the process between two changes of a write, rename or
	// delete that is not atomic. Path may also name a directory above the step.
	CrashMidway Kind = "crash-midway"
	// Error makes the step fail with EIO and have no effect.
	Error Kind = "error"
	// False makes HadoopRename, HadoopDelete or HadoopMkdirs return false at the step.
	False Kind = "false"
	// LostAck lets the step take effect, and fail with EIO.
	LostAck Kind = "lost-ack"
	// Late makes the step fail with EIO, and take effect at [FS.Deliver].
	Late Kind = "late"
	// Lag makes a listing on [S3Eventual] omit a path created since [FS.Settle],
	// or show one deleted since.
	Lag Kind = "lag"
	// PowerLoss is a Crash on [Local] that also undoes every unsynced change made
	// since [FS.Settle] or, without that, since the fault was injected.
	PowerLoss Kind = "power-loss"
)

var kinds = []Kind{Crash, CrashMidway, Error, False, LostAck, Late, Lag, PowerLoss}

// Fault hits, once, the Nth step that fits its Op and Path and that its Kind can
// apply to.
type Fault struct {
	Kind Kind
	// Op is a step as a trace names it. "create", "rename" and "delete" also fit
	// those calls where a store takes other steps for them. Empty fits every step.
	Op string
	// Path is a pattern for the step's source or target, in which * stays within a
	// name and ** crosses directories. For Lag it also fits, and so chooses, the
	// path that the listing gets wrong. Empty fits every path.
	Path string
	// Nth counts from 1, and from the call of Inject. Zero means the first.
	Nth int
}

func (f Fault) String() string {
	return fmt.Sprintf("%s at %s %s #%d", f.Kind, cmp.Or(f.Op, "any step"), cmp.Or(f.Path, "/**"), max(f.Nth, 1))
}

func (f Fault) check(p store.Profile) error {
	ops := []string{"create", "mkdirs"}
	for v := store.Stat; v <= store.AbortUpload; v++ {
		ops = append(ops, v.String())
	}
	switch {
	case !slices.Contains(kinds, f.Kind):
		return fmt.Errorf("unknown kind %q; choose from %v", f.Kind, kinds)
	case f.Op != "" && !slices.Contains(ops, f.Op):
		return fmt.Errorf("unknown operation %q; choose from %v", f.Op, slices.Sorted(slices.Values(ops)))
	case !doublestar.ValidatePattern(f.Path):
		return fmt.Errorf("malformed pattern %q", f.Path)
	case f.Path != "" && f.Path[0] != '/' && f.Path[0] != '*':
		return fmt.Errorf("pattern %q must start with / or **, since paths are absolute", f.Path)
	case f.Nth < 0:
		return fmt.Errorf("count %d is negative", f.Nth)
	case f.Kind == Lag && p != store.S3Eventual, f.Kind == PowerLoss && p != store.Local, f.Kind == False && p == store.Local:
		return fmt.Errorf("%s cannot happen on %s", f.Kind, p)
	}
	return nil
}

type armed struct {
	Fault
	seen  int
	fired bool
}

// Inject arms faults. If one is malformed or cannot happen on this store, it
// says so and arms none. Of two that hit the same step only the first fires.
func (f *FS) Inject(faults ...Fault) error {
	if f.script == nil {
		return mount.InSearchError("Inject")
	}
	s := f.lock("Inject")
	defer s.mu.Unlock()
	for _, fault := range faults {
		if err := fault.check(s.tree.Profile()); err != nil {
			return fmt.Errorf("faultfs: %w", err)
		}
	}
	for _, fault := range faults {
		s.faults = append(s.faults, &armed{Fault: fault})
		if fault.Kind == PowerLoss {
			s.tree.KeepJournal()
		}
	}
	return nil
}

// Unfired returns the faults that have hit nothing. A test should require that
// there are none, or it may pass without having tested anything.
func (f *FS) Unfired() []Fault {
	s := f.lock("Unfired")
	defer s.mu.Unlock()
	var unfired []Fault
	for _, a := range s.faults {
		if !a.fired {
			unfired = append(unfired, a.Fault)
		}
	}
	return unfired
}

// Deliver lets the steps that a [Late] fault held back take effect, in order,
// even after a crash.
func (f *FS) Deliver() {
	s := f.lock("Deliver")
	defer s.mu.Unlock()
	for _, op := range s.late {
		r := s.tree.Land(op, s.tree.Apply)
		s.record(op, &r, Late)
	}
	s.late = nil
}
