package explore

import (
	"github.com/commitcheck/commitcheck/internal/feature"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// ampleSet returns the smallest ample set (Peled) that it finds: enabled processes
// whose transitions alone need exploring. It returns 0 if there is none. stuck
// processes take no step before an interruption.
func (r *reducer) ampleSet(s *sim.State, enabled, stuck sim.ProcessSet) (best sim.ProcessSet) {
	for p := range enabled.All {
		set := r.closure(s, p, enabled, stuck)
		if set.Len() == 1 {
			return set
		}
		if set != 0 && (best == 0 || set.Len() < best.Len()) {
			best = set
		}
	}
	return best
}

// closure grows a stubborn set (Valmari) from p. An enabled member brings in the
// processes that might conflict with its next step, and a disabled one those that
// can enable it. closure returns the enabled members, or 0 if the step of one is
// visible or has unknown conflicts.
func (r *reducer) closure(s *sim.State, p int, enabled, stuck sim.ProcessSet) sim.ProcessSet {
	set := sim.Only(p)
	for todo := set; todo != 0; {
		q := todo.Lowest()
		todo &^= sim.Only(q)
		var more sim.ProcessSet
		if enabled.Has(q) {
			if !r.invisible(s, q) {
				return 0
			}
			dependents, known := r.dependents(s, q)
			if !known {
				return 0
			}
			more = dependents
		} else {
			more = enablers(s, q, set|stuck)
		}
		more &^= set | stuck
		set |= more
		todo |= more
	}
	return set & enabled
}

// enablers returns processes that, with those in held, keep p disabled for as
// long as none of them takes a step.
func enablers(s *sim.State, p int, held sim.ProcessSet) sim.ProcessSet {
	blockers, bypass := s.World.(sim.Reducible).Blockers(s, p)
	if blockers == 0 || blockers&held != 0 {
		return bypass
	}
	return bypass | sim.Only(blockers.Lowest()) // p waits for each, so one is enough
}

// invisible reports whether no property can tell that the next step of p has happened.
func (r *reducer) invisible(s *sim.State, p int) bool {
	node := s.Node(p)
	site := &r.sites[node.Site]
	depth := depthCase(s, &node.Op)
	switch {
	case site.tried&depth == 0 || site.visibleAsNoOp:
		return false
	case site.watched != 0 && r.mindsWatched && observerCanLag(s):
		return false // a stale listing hides or shows files as a publisher does, and at any time
	case site.visible&depth == 0:
		return true
	case !site.sometimesNoOp:
		return false
	}
	trial := s.Tree.Snapshot()
	return !trial.Apply(p, &node.Op).Changed
}

func observerCanLag(s *sim.State) bool {
	return s.Budget > 0 && !s.System.Store.Supports(feature.ConsistentListing)
}

// sleepSet returns the sleep set (Godefroid) after a transition of p: those of the
// candidates whose next transitions commute with each of p's. Where the oracle
// reads the store itself, what it learns depends on the order, and none sleeps.
func (r *reducer) sleepSet(s *sim.State, p int, candidates sim.ProcessSet) (asleep sim.ProcessSet) {
	if candidates == 0 || r.liveness == nil || len(r.oracleReads) > 0 || !s.World.(sim.Abstractor).StatesSuffice() {
		return 0
	}
	woken, known := r.dependents(s, p)
	if !known {
		return 0
	}
	// A signal's rivals are known only from its own side.
	for q := range (candidates &^ woken).All {
		if theirs, known := r.dependents(s, q); known && !theirs.Has(p) {
			asleep |= sim.Only(q)
		}
	}
	return asleep
}

// dependents returns the processes that might do something which does not
// commute with the next step of p. known is false if that cannot be told, or if
// a late step might, since no process controls when that lands.
func (r *reducer) dependents(s *sim.State, p int) (set sim.ProcessSet, known bool) {
	node := s.Node(p)
	op := &node.Op
	site := &r.sites[node.Site]
	if site.tried == 0 || op.FollowsHandle() && s.Tree.Resolve(p, op) != op.Path {
		return 0, false
	}
	if site.conflicts == nil {
		r.requireExclusive()
		site.conflicts = r.table(op)
	}
	for watched := range site.watched.All {
		set |= r.publishers[watched]
	}
	if set&s.Late() != 0 {
		return 0, false
	}
	set |= site.conflicts.at(&s.Tree, op)
	for late := range s.LateSites {
		if set.Has(r.memo.Sites[late].Process) && r.conflictsWithLate(sitePair{node.Site, late}).at(&s.Tree, op) != 0 {
			return 0, false
		}
	}
	// A footprint has only the name under which a file was opened.
	for owner, path := range s.Tree.RenamedOpenFiles {
		if !overlaps(op, path) {
			continue
		}
		if owner == store.InFlight {
			return 0, false
		}
		set |= sim.Only(owner)
	}
	return set | site.rivals, true
}

// conflictsWithLate returns the conflicts of a step with the landing of one late
// step, and with what the oracle may read after that.
func (r *reducer) conflictsWithLate(pair sitePair) *conflictTable {
	if table := r.lateConflicts[pair]; table != nil {
		return table
	}
	r.requireExclusive()
	late := &r.memo.Sites[pair.late]
	landing := newFootprints(r.journaled)
	landing.add(0, &late.Op)
	for read := range r.oracleReads {
		if read.process == late.Process {
			landing.add(0, &store.Op{Verb: read.verb, Path: read.path})
		}
	}
	table := landing.table(&r.memo.Sites[pair.next].Op)
	r.lateConflicts[pair] = table
	return table
}
