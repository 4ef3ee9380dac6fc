package explore

import (
	"math/bits"
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// reducer decides which moves a search can leave out. All that it knows comes
// from the steps seen so far. When a new step refutes something that it has
// relied on, the search must start again; docs/architecture.md argues why a
// pass without such news is sound.
type reducer struct {
	memo *sim.Memo
	footprints
	sites []site // by sim.Node.Site
	// publishers has, per process, the others that show or hide its output.
	publishers [sim.MaxSet]sim.ProcessSet
	// liveness is nil unless the world is a sim.Abstractor.
	liveness  *liveness
	processes int
	read      map[reading]bitset // sim.Effect.Reads, and what each needs
	late      map[[2]int]*conflictTable

	// grown says that there are footprints newer than the sites' conflicts, and
	// refuted that this pass has relied on something false.
	grown, refuted bool
}

type reading struct {
	process int
	verb    store.Verb
	path    string
}

// site is what is known of one call of one process.
type site struct {
	// tried and visible have a bit for each footing.
	tried, visible uint32
	// A step is idle when it leaves the store as it was, as a failed create does.
	idle, visibleIdle bool
	rivals, watched   sim.ProcessSet
	// conflicts is nil until relied on.
	conflicts *conflictTable
}

// depthCase tells apart the cases of a step that makes missing ancestors, since a
// check may see only the making of the outer ones.
func depthCase(s *sim.State, op *store.Op) uint32 {
	if op.Flags&store.Parents == 0 {
		return 1
	}
	return 1 << min(s.Tree.Depth(op.Path), 31)
}

func newReducer(memo *sim.Memo, first *sim.State) *reducer {
	r := &reducer{
		memo: memo, processes: first.System.Processes, read: map[reading]bitset{}, late: map[[2]int]*conflictTable{},
		footprints: footprints{paths: map[string]users{}, journaled: first.Journaled()},
	}
	if world, ok := first.World.(sim.Abstractor); ok {
		r.liveness = newLiveness(memo, world, r.processes)
	}
	r.learnCalls()
	r.learnReads(sim.Machine, first)
	return r
}

// mustLearn makes sure that only one goroutine is at work.
func (r *reducer) mustLearn() {
	if r.memo.Sealed {
		panic(sim.Miss{})
	}
}

// learnCalls takes in the calls that the cache has met since last time.
func (r *reducer) learnCalls() {
	for len(r.sites) < len(r.memo.Sites) {
		call := &r.memo.Sites[len(r.sites)]
		r.sites, r.grown = append(r.sites, site{}), true
		r.add(call.Process, &call.Op)
	}
	if r.liveness != nil && r.liveness.learnNodes() {
		r.refuted = true
	}
}

// learnReads counts what the judge read after a move of p as p's own steps.
func (r *reducer) learnReads(p int, s *sim.State) {
	for i := range s.Effect.Reads {
		op := &s.Effect.Reads[i]
		needed, known := r.read[reading{p, op.Verb, op.Path}]
		if !known {
			r.mustLearn()
			r.add(p, op)
			r.grown, r.refuted = true, r.refuted || len(r.late) > 0 || len(r.read) == 0
			clear(r.late)
			if n := r.liveness; n != nil {
				needed = n.of(op)
				r.refuted = n.learnRead(needed) || r.refuted
			}
			r.read[reading{p, op.Verb, op.Path}] = needed
		}
		r.learnRefinements(s, needed, 0)
	}
}

// learnRefinements notes the lost processes, other than spared, whose files turn
// out to be needed.
func (r *reducer) learnRefinements(s *sim.State, needed bitset, spared sim.ProcessSet) {
	if r.liveness == nil {
		return
	}
	for found := r.liveness.unexpected(s, needed) &^ spared; found != 0; found &= found - 1 {
		r.mustLearn()
		r.liveness.refine(lowest(found), needed)
		r.refuted = true
	}
}

// apply makes a move and learns from it.
func (r *reducer) apply(s *sim.State, m sim.Transition) {
	p, at, on := int(m.Process), -1, uint32(0)
	if !m.Interrupts && m.Fault != sim.Land {
		at, on = s.Node(p).Site, depthCase(s, &s.Node(p).Op)
	}
	s.Apply(m)
	r.learnCalls()
	r.learnReads(p, s)
	if m.Interrupts {
		return
	}
	e := &s.Effect
	published := e.Published
	if m.Fault != sim.Land {
		published &^= sim.Only(p) // only a late step can overtake its own process
	}
	for shown := published; shown != 0; shown &= shown - 1 {
		if publishers := &r.publishers[lowest(shown)]; *publishers&sim.Only(p) == 0 {
			r.mustLearn()
			*publishers, r.refuted = *publishers|sim.Only(p), true
		}
	}
	if at < 0 {
		return
	}
	if r.liveness != nil {
		r.learnRefinements(s, r.liveness.site[at], sim.Only(p))
	}
	old := r.sites[at]
	now, idle := old, !s.Result.Changed && m.Fault != sim.LostAck
	if m.Fault == sim.None {
		now.tried, now.idle = old.tried|on, old.idle || idle
	}
	if e.Visible {
		now.visible, now.visibleIdle = old.visible|on, old.visibleIdle || idle
	}
	now.rivals, now.watched = old.rivals|e.Rivals, old.watched|e.Watched
	if now != old {
		r.mustLearn()
		// Nothing rests on its not being idle, nor on an untried footing.
		old.idle, old.visible, old.tried = now.idle, old.visible|now.visible&^old.tried, now.tried
		r.sites[at], r.refuted = now, r.refuted || old.conflicts != nil && now != old
	}
}

// retire tells the world of the processes that have just ended.
func (r *reducer) retire(s *sim.State) {
	for ended := s.Effect.Ended; ended != 0 && r.liveness != nil && !s.Journaled() && s.Late() == 0; ended &= ended - 1 {
		if p := lowest(ended); r.publishers[p]&^sim.Only(p) == 0 {
			s.World.(sim.Abstractor).Retire(p)
		}
	}
}

func lowest(set sim.ProcessSet) int { return bits.TrailingZeros64(uint64(set)) }

// ample returns the enabled processes whose moves alone need exploring, or 0 if
// all moves do. stuck processes cannot move before an interruption.
func (r *reducer) ample(s *sim.State, enabled, stuck sim.ProcessSet) (best sim.ProcessSet) {
	for rest := enabled; rest != 0; rest &= rest - 1 {
		set := r.closure(s, lowest(rest), enabled, stuck)
		if set != 0 && (best == 0 || bits.OnesCount64(uint64(set)) < bits.OnesCount64(uint64(best))) {
			if best = set; set&(set-1) == 0 {
				break
			}
		}
	}
	return best
}

// closure returns the enabled part of a set of processes, p among them, whose
// next moves are invisible and commute with all that the rest can do before any
// of the set has moved. It returns 0 if there is no such set.
func (r *reducer) closure(s *sim.State, p int, enabled, stuck sim.ProcessSet) sim.ProcessSet {
	set := sim.Only(p)
	for todo := set; todo != 0; {
		q := lowest(todo)
		var need sim.ProcessSet
		if enabled&sim.Only(q) != 0 {
			var ok bool
			if !r.invisible(s, q) {
				return 0
			} else if need, ok = r.dependents(s, q); !ok {
				return 0
			}
		} else if blockers, bypass := s.World.(sim.Reducible).Blockers(s, q); blockers&(set|stuck) == 0 {
			need = bypass | blockers&-blockers // holding back any one holds back q
		} else {
			need = bypass
		}
		need &^= set | stuck
		set, todo = set|need, todo&^sim.Only(q)|need
	}
	return set & enabled
}

// invisible reports whether no check can tell that the next step of p has happened.
func (r *reducer) invisible(s *sim.State, p int) bool {
	n := s.Node(p)
	site := &r.sites[n.Site]
	on := depthCase(s, &n.Op)
	if site.tried&on == 0 || site.visibleIdle || site.visible&on != 0 && !site.idle {
		return false
	}
	if site.visible&on != 0 {
		trial := s.Tree.Snapshot()
		return !trial.Apply(p, &n.Op).Changed
	}
	return true
}

// undisturbed returns those of the sleepers whose next moves commute with each
// of p's. Where the judge reads the store itself, what it learns depends on the
// order, and so none does.
func (r *reducer) undisturbed(s *sim.State, p int, sleepers sim.ProcessSet) sim.ProcessSet {
	if sleepers == 0 || r.liveness == nil || len(r.read) > 0 || !s.World.(sim.Abstractor).StatesSuffice() {
		return 0
	}
	disturbed, ok := r.dependents(s, p)
	if !ok {
		return 0
	}
	// A signal's rivals are known only from its own side.
	for rest := sleepers &^ disturbed; rest != 0; rest &= rest - 1 {
		if theirs, ok := r.dependents(s, lowest(rest)); !ok || theirs&sim.Only(p) != 0 {
			disturbed |= rest & -rest
		}
	}
	return sleepers &^ disturbed
}

// dependents returns the processes that might do something which does not
// commute with the next step of p, if that can be told.
func (r *reducer) dependents(s *sim.State, p int) (set sim.ProcessSet, ok bool) {
	n := s.Node(p)
	site := &r.sites[n.Site]
	if op := &n.Op; site.tried == 0 || op.FollowsHandle() && s.Tree.Resolve(p, op) != op.Path {
		return 0, false
	}
	if site.conflicts == nil {
		r.mustLearn()
		site.conflicts = r.table(&n.Op)
	}
	for watched := site.watched; watched != 0; watched &= watched - 1 {
		set |= r.publishers[lowest(watched)]
	}
	if set&s.Late() != 0 {
		return 0, false
	}
	set |= site.conflicts.at(&s.Tree, &n.Op)
	for late := range s.LateSites {
		if set&sim.Only(r.memo.Sites[late].Process) != 0 && r.againstLate(n.Site, late).at(&s.Tree, &n.Op) != 0 {
			return 0, false
		}
	}
	for owner, path := range s.Tree.RenamedOpenFiles {
		if !overlaps(&n.Op, path) {
			continue
		}
		if owner == store.InFlight {
			return 0, false
		}
		set |= sim.Only(owner)
	}
	return set | site.rivals, true
}

// againstLate returns the conflicts of one site with the landing of another.
func (r *reducer) againstLate(site, late int) *conflictTable {
	if r.late[[2]int{site, late}] == nil {
		r.mustLearn()
		landing, alone := &r.memo.Sites[late], footprints{paths: map[string]users{}, journaled: r.journaled}
		alone.add(0, &landing.Op)
		for read := range r.read {
			if read.process == landing.Process {
				alone.add(0, &store.Op{Verb: read.verb, Path: read.path})
			}
		}
		r.late[[2]int{site, late}] = alone.table(&r.memo.Sites[site].Op)
	}
	return r.late[[2]int{site, late}]
}

// review brings the conflicts up to date, and reports whether this pass has
// relied on anything false.
func (r *reducer) review() bool {
	for i := 0; r.grown && i < len(r.sites); i++ {
		if old := r.sites[i].conflicts; old != nil {
			now := r.table(&r.memo.Sites[i].Op)
			r.refuted = r.refuted || !slices.Equal(old[0], now[0]) || !slices.Equal(old[1], now[1])
			r.sites[i].conflicts = now
		}
	}
	if r.grown = false; r.liveness != nil && r.liveness.review(r.processes) {
		r.refuted = true
	}
	return r.refuted
}

// beginPass settles what the pass may rely on.
func (r *reducer) beginPass() {
	r.review()
	r.refuted = false
}
