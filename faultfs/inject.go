package faultfs

import (
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/commitcheck/commitcheck/internal/store"
)

// inject performs op under the fault that hits it, if one does.
func (f *FS) inject(op *store.Op) (Kind, store.Result) {
	var hit Fault
	for _, a := range f.faults {
		if a.fired || !f.fits(a.Fault, op) {
			continue
		}
		if a.seen++; a.seen == max(a.Nth, 1) && hit.Kind == "" {
			hit, a.fired = a.Fault, true
		}
	}
	r := store.Result{Err: syscall.EIO}
	switch hit.Kind {
	case "":
		r = f.tree.Apply(owner, op)
	case PowerLoss:
		lost := make([]int, len(f.tree.Unsynced()))
		for i := range lost {
			lost[i] = i
		}
		f.tree, f.late = f.tree.Lose(lost), nil
		fallthrough
	case Crash, CrashMidway:
		f.crash()
		r.Err = store.Crashed
	case False:
		r = store.Result{False: true}
	case LostAck:
		r.Changed = f.tree.Apply(owner, op).Changed
	case Late:
		// The file may be closed by the time the step arrives, so it goes by path.
		late := *op
		if late.Path, late.Handle = f.tree.Resolve(owner, op), 0; late.Path != "" {
			f.late = append(f.late, late)
		}
	case Lag:
		stale := *op
		stale.Lag = f.lagFor(hit, op)
		r = f.tree.Apply(owner, &stale)
	case Error:
	}
	return hit.Kind, r
}

func (f *FS) fits(fault Fault, op *store.Op) bool {
	if !fault.fitsOp(op) {
		return false
	}
	fitsPath := fault.fitsPath(op.Path) || fault.fitsPath(op.To)
	switch fault.Kind {
	case CrashMidway:
		return op.Flags&store.Midway != 0 && (fitsPath || fault.fitsAbove(op.Path) || fault.fitsAbove(op.To))
	case False:
		return fitsPath && op.Flags&store.Boolean != 0
	case LostAck, Late:
		return fitsPath && changes(op)
	case Lag:
		return f.lagFor(fault, op) != ""
	}
	return fitsPath
}

func changes(op *store.Op) bool {
	if op.Verb == store.Open {
		return op.Flags&(store.Create|store.Empty) != 0
	}
	return op.Verb >= store.Mkdir || op.Verb == store.Sync
}

// lagFor returns the path that fault would make op get wrong, or "".
func (f *FS) lagFor(fault Fault, op *store.Op) string {
	lags := f.tree.Lags(op)
	if i := slices.IndexFunc(lags, fault.fitsPath); i >= 0 {
		return lags[i]
	}
	if len(lags) > 0 && fault.fitsPath(op.Path) {
		return lags[0]
	}
	return ""
}

func (f Fault) fitsOp(op *store.Op) bool {
	// A fault that strikes before a call is counted at the call's first step only.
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
		if path, _ = store.Split(path); f.fitsPath(path) {
			return true
		}
	}
	return false
}
