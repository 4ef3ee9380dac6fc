package faultfs

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/commitcheck/commitcheck/internal/store"
)

// failures are the kinds of fault that make one step fail.
var failures = map[Kind]store.Failure{Error: store.Error, False: store.Error, LostAck: store.LostAck, Late: store.Late}

// faultFor counts op against each armed fault, and returns the one that fires, if any.
func (s *script) faultFor(op *store.Op) (hit Fault) {
	for _, a := range s.faults {
		if a.fired || !s.fits(a.Fault, op) {
			continue
		}
		a.seen++
		if a.seen == max(a.Nth, 1) && hit.Kind == "" {
			a.fired = true
			hit = a.Fault
		}
	}
	return hit
}

// inject performs op under the fault, which may be the zero one.
func (s *script) inject(fault Fault, op *store.Op) store.Result {
	switch fault.Kind {
	case "":
		return s.tree.Apply(owner, op)
	case PowerLoss:
		lost := make([]int, len(s.tree.Unsynced()))
		for i := range lost {
			lost[i] = i
		}
		s.tree = s.tree.Lose(lost)
		s.late = nil
		fallthrough
	case Crash, CrashMidway:
		s.crashed = true
		return store.Result{Err: store.Crashed}
	case Lag:
		stale := *op
		stale.Lag = s.lagFor(fault, op)
		return s.tree.Apply(owner, &stale)
	}
	answer, late := s.tree.Fail(owner, op, failures[fault.Kind], fault.Kind == False, s.tree.Apply)
	if late != nil {
		s.late = append(s.late, late)
	}
	return answer
}

func (s *script) fits(fault Fault, op *store.Op) bool {
	if !fault.fitsOp(op) {
		return false
	}
	fitsPath := fault.fitsPath(op.Path) || fault.fitsPath(op.To)
	switch fault.Kind {
	case CrashMidway:
		return op.Flags&store.Midway != 0 && (fitsPath || fault.fitsAbove(op.Path) || fault.fitsAbove(op.To))
	case False:
		return fitsPath && op.CanReturnFalse()
	case LostAck, Late:
		return fitsPath && failures[fault.Kind].CanHit(op)
	case Lag:
		return s.lagFor(fault, op) != ""
	}
	return fitsPath
}

// lagFor returns the path that fault would make op get wrong, or "".
func (s *script) lagFor(fault Fault, op *store.Op) string {
	lags := s.tree.Lags(op)
	if i := slices.IndexFunc(lags, fault.fitsPath); i >= 0 {
		return lags[i]
	}
	if len(lags) > 0 && fault.fitsPath(op.Path) {
		return lags[0]
	}
	return ""
}

func (f Fault) fitsOp(op *store.Op) bool {
	// A fault that hits before a call is counted at the call's first step only.
	inCall := op.Flags&store.Part == 0 || f.Kind == CrashMidway || f.Kind == LostAck || f.Kind == Late
	switch f.Op {
	case "", op.Name():
		return true
	case "create":
		return op.Verb == store.Put
	case "rename":
		return inCall && op.Flags&store.Moving != 0
	case "delete":
		return inCall && op.Flags&store.Deleting != 0
	}
	return false
}

func (f Fault) fitsPath(path string) bool {
	return f.Path == "" || path != "" && (path == f.Path || doublestar.MatchUnvalidated(f.Path, path))
}

func (f Fault) fitsAbove(path string) bool {
	for len(path) > 1 {
		path, _ = store.Split(path)
		if f.fitsPath(path) {
			return true
		}
	}
	return false
}
