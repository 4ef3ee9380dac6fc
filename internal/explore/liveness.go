package explore

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// liveness is live-variable analysis, with paths for variables. A path is live at
// a node if anything that the process goes on to do can depend on it. States that
// differ only in paths that are live nowhere, and that no property observes, have
// the same future, and the search keeps one of them.
//
// Each bitset here has store.LiveBits for each tracked path.
type liveness struct {
	memo    *sim.Memo
	world   sim.Abstractor
	root    *store.TrackedPath
	tracked map[string]*store.TrackedPath
	linked  map[string]bool // is among its parent's Children

	bySite []bitset // what one call depends on, by sim.Node.Site
	byNode []bitset // what is live, by sim.Node.ID; shared, so never changed in place
	// oracleReads has what each read of the oracle's depends on. readsByOwner has
	// their unions: by the process whose assumedDead they meet, and last the rest.
	oracleReads, readsByOwner []bitset

	// A process that takes up the files of whichever other finishes first keeps
	// those of all live. So the files that a process in State.Lost created, and
	// their directories, are assumed dead until a step depends on them. Those
	// paths then move from assumedDead to refined, for good.
	assumedDead, refined [sim.MaxSet]bitset
}

func newLiveness(memo *sim.Memo, world sim.Abstractor, processes int) *liveness {
	root := &store.TrackedPath{Observed: true}
	return &liveness{
		memo: memo, world: world, root: root, tracked: map[string]*store.TrackedPath{"/": root}, linked: map[string]bool{"/": true},
		readsByOwner: make([]bitset, processes+1),
	}
}

// track gives a path and its ancestors their bits.
func (l *liveness) track(path string) *store.TrackedPath {
	if known := l.tracked[path]; known != nil {
		return known
	}
	dir, name := store.Split(path)
	l.track(dir)
	tracked := &store.TrackedPath{Name: name, Observed: l.world.Observes(path), Bit: store.LiveBits * len(l.tracked)}
	l.tracked[path] = tracked
	if !tracked.Observed {
		l.link(path)
	}
	return tracked
}

// link adds a path to the trie that each hash walks, which has only the paths
// that can be dead, and their ancestors.
func (l *liveness) link(path string) {
	for !l.linked[path] {
		dir, _ := store.Split(path)
		l.linked[path] = true
		l.tracked[dir].Children = append(l.tracked[dir].Children, l.tracked[path])
		path = dir
	}
}

// dependencies returns what the answer to a step, or its effect, can depend on.
func (l *liveness) dependencies(op *store.Op) (live bitset) {
	for _, a := range accesses(op) {
		if a.path == "" {
			continue
		}
		tracked := l.track(a.path)
		if op.ContinuesDelete() {
			continue // a recursive delete removes whatever it meets; see keepDeletions for the rest
		}
		for _, path := range lineage(a.path) {
			if entry := l.tracked[path]; !entry.Observed {
				live = live.with(entry.Bit + store.LiveEntry)
			}
		}
		switch {
		case op.Flags&store.Deleting != 0 || op.Verb == store.Sync:
		case op.To != "" || a.use == scans:
			live = live.with(tracked.Bit + store.LiveSubtree)
		case a.use == lists || a.use == writes && op.Verb == store.Remove:
			live = live.with(tracked.Bit + store.LiveEntries)
		}
	}
	return live
}

// learnNodes takes in the memo's new calls and nodes. A new node is assumed to
// have its parent's live paths, until review knows better. learnNodes reports
// whether more paths are now assumed dead, since earlier steps were not checked
// against those.
func (l *liveness) learnNodes() (refuted bool) {
	for _, call := range l.memo.Sites[len(l.bySite):] {
		op := &call.Op
		l.bySite = append(l.bySite, l.dependencies(op))
		if op.Verb != store.Put && (op.Verb != store.Open || op.Flags&store.Create == 0) {
			continue
		}
		p := call.Process
		created := l.dependencies(&store.Op{Verb: store.Stat, Path: op.Path}).without(l.refined[p])
		refuted = refuted || !l.assumedDead[p].covers(created)
		l.assumedDead[p] = l.assumedDead[p].union(created)
		l.groupReads()
	}
	for id := len(l.byNode); id < l.memo.Size(); id++ {
		var inherited bitset
		if parent := l.memo.Parent(id); parent != nil {
			inherited = l.byNode[parent.ID]
		}
		l.byNode = append(l.byNode, inherited)
	}
	return refuted
}

func (l *liveness) groupReads() {
	clear(l.readsByOwner)
	for _, read := range l.oracleReads {
		p := 0
		for p < len(l.readsByOwner)-1 && !read.meets(l.assumedDead[p]) {
			p++
		}
		l.readsByOwner[p] = l.readsByOwner[p].union(read)
	}
}

// learnRead notes what a read of the oracle's depends on.
func (l *liveness) learnRead(live bitset) (isNew bool) {
	if len(live) == 0 || slices.ContainsFunc(l.oracleReads, func(read bitset) bool { return slices.Equal(read, live) }) {
		return false
	}
	l.oracleReads = append(l.oracleReads, live)
	l.groupReads()
	return true
}

// refine notes that these paths can be live even when p is lost.
func (l *liveness) refine(p int, live bitset) {
	l.refined[p] = l.refined[p].union(live)
	l.assumedDead[p] = l.assumedDead[p].without(live)
	l.groupReads()
}

// review computes each node's live paths from the calls that are known to follow
// it, and reports whether any has more than was assumed.
func (l *liveness) review(processes int) (refuted bool) {
	done := make([]bool, len(l.byNode))
	var visit func(node *sim.Node) bitset
	visit = func(node *sim.Node) bitset {
		if done[node.ID] {
			return l.byNode[node.ID]
		}
		assumed := l.byNode[node.ID]
		var live bitset
		unexplored := !node.Last
		for next := range l.memo.Next(node) {
			live = live.union(visit(next))
			unexplored = false
		}
		if unexplored {
			live = assumed
		}
		live = live.union(l.bySite[node.Site])
		refuted = refuted || !assumed.covers(live)
		done[node.ID] = true
		l.byNode[node.ID] = live
		return live
	}
	for p := range processes {
		if root := l.memo.Root(p); root != nil {
			visit(root)
		}
	}
	return refuted
}

// lostAmong returns the lost processes that have a path among these which is assumed dead.
func (l *liveness) lostAmong(s *sim.State, live bitset) (set sim.ProcessSet) {
	for p := range s.Lost.All {
		if live.meets(l.assumedDead[p]) {
			set |= sim.Only(p)
		}
	}
	return set
}

// hash returns the hash of the state's tree without its dead paths. That rests on
// the assumption about the processes in assumed, which must therefore be part of
// the state's identity. hash fills in a, whose memory it reuses.
func (l *liveness) hash(s *sim.State, a *store.Abstraction) (tree [2]uint64, assumed sim.ProcessSet) {
	notStarted, followed := s.World.(sim.Abstractor).Abstract(s, a)
	if len(l.root.Children) == 0 || deletesStopOnlyAfterKeys(s) {
		return s.Tree.Hash(), 0
	}
	words := (store.LiveBits*len(l.tracked) + 63) / 64
	a.Root = l.root
	a.Live = slices.Grow(a.Live[:0], words)[:words]
	clear(a.Live)
	live := bitset(a.Live)
	for p := range s.System.Processes {
		node := s.Node(p)
		if node == nil && notStarted.Has(p) {
			node = l.memo.Root(p)
		}
		if node != nil {
			live.add(l.byNode[node.ID])
		}
	}
	for p, reads := range l.readsByOwner {
		if !s.Lost.Has(p) {
			live.add(reads)
		} else if reads != nil {
			assumed |= sim.Only(p)
		}
	}
	assumed |= l.lostAmong(s, live)
	for p := range assumed.All {
		live.remove(l.assumedDead[p])
	}

	// These stay live whatever is assumed.
	for _, path := range followed {
		l.keepSubtree(live, path)
	}
	for _, path := range s.Tree.RenamedOpenFiles {
		l.keepSubtree(live, path)
	}
	for site := range s.LateSites {
		live.add(l.bySite[site])
	}
	l.keepDeletions(live, s)
	return s.Tree.AbstractHash(a), assumed
}

// keepDeletions keeps all beneath each recursive delete that is under way. Once
// it has begun it can miss what is added, and then fail.
func (l *liveness) keepDeletions(live bitset, s *sim.State) {
	for p := range s.System.Processes {
		node := s.Node(p)
		if node == nil || !node.Op.ContinuesDelete() {
			continue
		}
		for node.Op.ContinuesDelete() {
			node = l.memo.Parent(node.ID)
		}
		l.keepSubtree(live, node.Op.Path)
	}
	for site := range s.LateSites {
		if op := &l.memo.Sites[site].Op; op.ContinuesDelete() {
			l.keepSubtree(live, op.Path)
		}
	}
}

// deletesStopOnlyAfterKeys reports whether a recursive delete can stop after a key,
// but not before one. What it leaves then depends on which keys come first.
func deletesStopOnlyAfterKeys(s *sim.State) bool {
	return !s.Can(sim.Error) && (s.System.Store.Objects() && s.Can(sim.LostAck) || s.System.Store != store.HDFS && s.Can(sim.Late))
}

// keepSubtree makes a path live, with its ancestors and all beneath it.
func (l *liveness) keepSubtree(live bitset, path string) {
	for _, ancestor := range lineage(path) {
		if tracked := l.tracked[ancestor]; tracked != nil {
			live.set(tracked.Bit + store.LiveEntry)
		}
	}
	if tracked := l.tracked[path]; tracked != nil {
		live.set(tracked.Bit + store.LiveSubtree)
	}
}
