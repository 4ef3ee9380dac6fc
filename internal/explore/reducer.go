package explore

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// reducer decides which transitions a search can leave out. It infers
// independence and visibility from the steps seen so far, and notes when a new
// step refutes an assumption that it has relied on. This file is the inference,
// and independence.go its use.
type reducer struct {
	memo *sim.Memo
	footprints
	processes int
	sites     []site // by sim.Node.Site
	// publishers[p] are the processes that change the visibility of p's files.
	// p itself counts only by a late step, since its others keep their order.
	publishers [sim.MaxSet]sim.ProcessSet
	// liveness is nil unless the world is a sim.Abstractor.
	liveness *liveness
	// oracleReads has each of sim.Effect.Reads, with the paths that it keeps live.
	oracleReads   map[oracleRead]bitset
	lateConflicts map[sitePair]*conflictTable

	// mindsWatched says that sim.Effect.Watched concerns some open property.
	mindsWatched bool
	// stale says that there are footprints newer than the sites' conflicts.
	stale bool
	// refuted says that this pass has relied on a false assumption.
	refuted bool
}

// oracleRead is a step that the oracle took after a transition of a process.
type oracleRead struct {
	process int
	verb    store.Verb
	path    string
}

// sitePair is a process's next step, and a late step that has yet to land.
type sitePair struct{ next, late int }

// site is what is known of one call of one process.
type site struct {
	// tried and visible have a bit for each depthCase: whether the step has been
	// taken in that case, and whether it was ever visible in it.
	tried, visible uint32
	// A step is a no-op when it leaves the store as it was, as a failed create does.
	sometimesNoOp, visibleAsNoOp bool
	// rivals and watched gather those of sim.Effect.
	rivals, watched sim.ProcessSet
	// conflicts is nil until some pruning relies on the site.
	conflicts *conflictTable
}

// depthCase tells apart the cases of a step that makes missing ancestors, by how
// many exist, since a property may see only the making of the outer ones.
func depthCase(s *sim.State, op *store.Op) uint32 {
	if op.Flags&store.Parents == 0 {
		return 1
	}
	return 1 << min(s.Tree.Depth(op.Path), 31)
}

func newReducer(memo *sim.Memo, initial *sim.State) *reducer {
	r := &reducer{
		memo: memo, processes: initial.System.Processes, footprints: newFootprints(initial.Journaled()),
		oracleReads: map[oracleRead]bitset{}, lateConflicts: map[sitePair]*conflictTable{},
	}
	if world, ok := initial.World.(sim.Abstractor); ok {
		r.liveness = newLiveness(memo, world, r.processes)
	}
	r.learnCalls()
	r.learnReads(sim.Machine, initial)
	return r
}

// requireExclusive comes before each change to r. While threads share r, it
// abandons the expansion, which the search then repeats on one thread.
func (r *reducer) requireExclusive() {
	if r.memo.Sealed {
		panic(sim.Miss{})
	}
}

// apply takes a transition and learns from it.
func (r *reducer) apply(s *sim.State, t sim.Transition) {
	p := int(t.Process)
	isStep := !t.Interrupts && t.Fault != sim.Land
	var site int
	var depth uint32
	if isStep {
		node := s.Node(p)
		site = node.Site
		depth = depthCase(s, &node.Op)
	}
	s.Apply(t)
	r.learnCalls()
	r.learnReads(p, s)
	switch {
	case isStep:
		r.learnPublisher(p, s.Effect.Published&^sim.Only(p))
		if r.liveness != nil {
			r.learnRefinements(s, r.liveness.bySite[site], sim.Only(p))
		}
		r.learnEffect(&r.sites[site], depth, t.Fault, s)
	case t.Fault == sim.Land:
		r.learnPublisher(p, s.Effect.Published)
	}
}

// learnCalls takes in the calls that the memo has met since last time.
func (r *reducer) learnCalls() {
	for _, call := range r.memo.Sites[len(r.sites):] {
		r.sites = append(r.sites, site{})
		r.add(call.Process, &call.Op)
		r.stale = true
	}
	if r.liveness == nil {
		return
	}
	if refuted := r.liveness.learnNodes(); refuted {
		r.refuted = true
	}
}

// learnReads counts what the oracle read after a transition of p as p's own steps.
func (r *reducer) learnReads(p int, s *sim.State) {
	for i := range s.Effect.Reads {
		op := &s.Effect.Reads[i]
		live, known := r.oracleReads[oracleRead{p, op.Verb, op.Path}]
		if !known {
			live = r.addOracleRead(p, op)
		}
		if r.liveness != nil {
			r.learnRefinements(s, live, 0)
		}
	}
}

func (r *reducer) addOracleRead(p int, op *store.Op) (live bitset) {
	r.requireExclusive()
	r.add(p, op)
	r.stale = true
	// Sleep sets assumed that there are no such reads, and lateConflicts that it had them all.
	if len(r.oracleReads) == 0 || len(r.lateConflicts) > 0 {
		r.refuted = true
	}
	clear(r.lateConflicts)
	if r.liveness != nil {
		live = r.liveness.dependencies(op)
		if isNew := r.liveness.learnRead(live); isNew {
			r.refuted = true
		}
	}
	r.oracleReads[oracleRead{p, op.Verb, op.Path}] = live
	return live
}

// learnRefinements refines the abstraction if a step has depended on paths that
// were assumed dead, other than those of the processes in except.
func (r *reducer) learnRefinements(s *sim.State, live bitset, except sim.ProcessSet) {
	for p := range (r.liveness.lostAmong(s, live) &^ except).All {
		r.requireExclusive()
		r.liveness.refine(p, live)
		r.refuted = true
	}
}

// learnPublisher notes that p has changed the visibility of the owners' files.
func (r *reducer) learnPublisher(p int, owners sim.ProcessSet) {
	for owner := range owners.All {
		if !r.publishers[owner].Has(p) {
			r.requireExclusive()
			r.publishers[owner] |= sim.Only(p)
			r.refuted = true
		}
	}
}

// learnEffect adds to a site what its step has just done in s.
func (r *reducer) learnEffect(known *site, depth uint32, fault sim.Fault, s *sim.State) {
	noOp := !s.Result.Changed && fault != sim.LostAck
	now := *known
	if fault == sim.None {
		now.tried |= depth
		now.sometimesNoOp = now.sometimesNoOp || noOp
	}
	if s.Effect.Visible {
		now.visible |= depth
		now.visibleAsNoOp = now.visibleAsNoOp || noOp
	}
	now.rivals |= s.Effect.Rivals
	now.watched |= s.Effect.Watched
	if now == *known {
		return
	}
	r.requireExclusive()
	if known.conflicts != nil && now.contradicts(known) {
		r.refuted = true
	}
	*known = now
}

// contradicts reports whether pruning that relied on old could be wrong. None
// relies on a case that was untried, or on a step never being a no-op.
func (now *site) contradicts(old *site) bool {
	return now.visible&old.tried != old.visible&old.tried || now.visibleAsNoOp != old.visibleAsNoOp ||
		now.rivals != old.rivals || now.watched != old.watched
}

// retire tells the world of the processes that have just ended, if nothing can
// change the visibility of their files any more.
func (r *reducer) retire(s *sim.State) {
	if s.Effect.Ended == 0 || r.liveness == nil || s.Journaled() || s.Late() != 0 {
		return
	}
	for p := range s.Effect.Ended.All {
		if r.publishers[p]&^sim.Only(p) == 0 {
			s.World.(sim.Abstractor).Retire(p)
		}
	}
}

// review brings the conflicts and the live paths up to date, and reports whether
// this pass has relied on a false assumption.
func (r *reducer) review() (refuted bool) {
	if r.stale {
		r.reviewConflicts()
	}
	if r.liveness != nil {
		if grew := r.liveness.review(r.processes); grew {
			r.refuted = true
		}
	}
	return r.refuted
}

func (r *reducer) reviewConflicts() {
	for i := range r.sites {
		old := r.sites[i].conflicts
		if old == nil {
			continue
		}
		now := r.table(&r.memo.Sites[i].Op)
		if !slices.Equal(old[0], now[0]) || !slices.Equal(old[1], now[1]) {
			r.refuted = true
		}
		r.sites[i].conflicts = now
	}
	r.stale = false
}

// beginPass settles what the pass may rely on.
func (r *reducer) beginPass() {
	r.review()
	r.refuted = false
}
