package explore

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// liveness knows, for each point in each process's life, which paths anything that
// the process goes on to do can depend on. States that differ only in paths that
// no process needs and no check observes, such as a dead attempt's litter, have
// the same future, and the search keeps one of them.
type liveness struct {
	memo    *sim.Memo
	world   sim.Abstractor
	root    *store.TrackedPath
	tracked map[string]*store.TrackedPath
	linked  map[string]bool // is among its parent's Children

	site   []bitset // by sim.Node.Site
	future []bitset // by sim.Node.ID; shared, so never changed in place
	// reads has what each of the judge's reads needs. judged has them together:
	// by the process whose wreck they meet, and last those that meet none.
	reads     []bitset
	evaluated []bitset

	// A driver's future needs the files of whichever attempt wins, and so of all.
	// But it is assumed that nobody needs the files that a process in State.Lost
	// created, nor their directories, until some step does. Then those paths
	// move from its wreck to salvaged.
	assumedDead, refined [sim.MaxSet]bitset
}

func newLiveness(memo *sim.Memo, world sim.Abstractor, processes int) *liveness {
	root := &store.TrackedPath{Observed: true}
	return &liveness{
		memo: memo, world: world, root: root, tracked: map[string]*store.TrackedPath{"/": root}, linked: map[string]bool{"/": true},
		evaluated: make([]bitset, processes+1),
	}
}

func (n *liveness) track(path string) *store.TrackedPath {
	if in := n.tracked[path]; in != nil {
		return in
	}
	dir, name := store.Split(path)
	n.track(dir)
	in := &store.TrackedPath{Name: name, Observed: n.world.Observes(path), Bit: store.LiveBits * len(n.tracked)}
	n.tracked[path] = in
	// The trie that is walked has only the ways to paths that can be veiled.
	for ; !in.Observed && !n.linked[path]; path = dir {
		dir, _ = store.Split(path)
		n.linked[path], n.tracked[dir].Children = true, append(n.tracked[dir].Children, n.tracked[path])
	}
	return in
}

// of returns what the answer to a step, or its effect, can depend on.
func (n *liveness) of(op *store.Op) (b bitset) {
	for _, a := range accesses(op) {
		if a.path == "" {
			continue
		}
		in := n.track(a.path)
		if op.ContinuesDelete() {
			continue // a recursive delete removes whatever it meets; see hash for the rest
		}
		for _, path := range lineage(a.path) {
			if entry := n.tracked[path]; !entry.Observed {
				b = b.with(entry.Bit + store.LiveEntry)
			}
		}
		switch {
		case op.Flags&store.Deleting != 0 || op.Verb == store.Sync:
		case op.To != "" || a.use == scans:
			b = b.with(in.Bit + store.LiveSubtree)
		case a.use == lists || a.use == writes && op.Verb == store.Remove:
			b = b.with(in.Bit + store.LiveEntries)
		}
	}
	return b
}

// learnNodes gives each new node its parent's needs, until review knows better.
// It reports whether a wreck grew: the steps so far were held against the old one.
func (n *liveness) learnNodes() (grew bool) {
	for len(n.site) < len(n.memo.Sites) {
		call := &n.memo.Sites[len(n.site)]
		n.site = append(n.site, n.of(&call.Op))
		if op := &call.Op; op.Verb == store.Put || op.Verb == store.Open && op.Flags&store.Create != 0 {
			p := call.Process
			made := n.of(&store.Op{Verb: store.Stat, Path: op.Path}).without(n.refined[p])
			n.assumedDead[p], grew = n.assumedDead[p].union(made), grew || !n.assumedDead[p].covers(made)
			n.groupReads()
		}
	}
	for id := len(n.future); id < n.memo.Size(); id++ {
		var inherited bitset
		if parent := n.memo.Parent(id); parent != nil {
			inherited = n.future[parent.ID]
		}
		n.future = append(n.future, inherited)
	}
	return grew
}

func (n *liveness) groupReads() {
	clear(n.evaluated)
	for _, read := range n.reads {
		p := 0
		for p < len(n.evaluated)-1 && !read.meets(n.assumedDead[p]) {
			p++
		}
		n.evaluated[p] = n.evaluated[p].union(read)
	}
}

// learnRead notes what a read of the judge's needs, and reports whether that is news.
func (n *liveness) learnRead(needed bitset) bool {
	if len(needed) == 0 || slices.ContainsFunc(n.reads, func(read bitset) bool { return slices.Equal(read, needed) }) {
		return false
	}
	n.reads = append(n.reads, needed)
	n.groupReads()
	return true
}

// refine notes that paths of the wreck of p are needed after all.
func (n *liveness) refine(p int, needed bitset) {
	n.refined[p], n.assumedDead[p] = n.refined[p].union(needed), n.assumedDead[p].without(needed)
	n.groupReads()
}

// review works out each node's needs from the calls that are known to follow
// it, and reports whether any turns out to need more than was assumed.
func (n *liveness) review(processes int) (refuted bool) {
	done := make([]bool, len(n.future))
	var visit func(node *sim.Node) bitset
	visit = func(node *sim.Node) bitset {
		if done[node.ID] {
			return n.future[node.ID]
		}
		assumed, b, frontier := n.future[node.ID], bitset(nil), !node.Last
		for next := range n.memo.Next(node) {
			b, frontier = b.union(visit(next)), false
		}
		if frontier {
			b = assumed
		}
		b = b.union(n.site[node.Site])
		refuted = refuted || !assumed.covers(b)
		done[node.ID], n.future[node.ID] = true, b
		return b
	}
	for p := range processes {
		if root := n.memo.Root(p); root != nil {
			visit(root)
		}
	}
	return refuted
}

// unexpected returns the lost processes whose files are among those needed,
// against the assumption.
func (n *liveness) unexpected(s *sim.State, needed bitset) (set sim.ProcessSet) {
	for lost := s.Lost; lost != 0; lost &= lost - 1 {
		if needed.meets(n.assumedDead[lowest(lost)]) {
			set |= lost & -lost
		}
	}
	return set
}

// hash returns that of the state's tree, less what can be left out of its
// identity. It rests on the assumption about the processes in assumed, which
// must therefore be part of the identity. v is for scratch.
func (n *liveness) hash(s *sim.State, v *store.Abstraction) (tree [2]uint64, assumed sim.ProcessSet) {
	unborn, followed := s.World.(sim.Abstractor).Abstract(s, v)
	if len(n.root.Children) == 0 || deletesStopOnlyAfterKeys(s) {
		return s.Tree.Hash(), 0
	}
	words := (store.LiveBits*len(n.tracked) + 63) / 64
	v.Root, v.Live = n.root, slices.Grow(v.Live[:0], words)[:words]
	clear(v.Live)
	all := bitset(v.Live)
	for p := range s.System.Processes {
		node := s.Node(p)
		if node == nil && unborn&sim.Only(p) != 0 {
			node = n.memo.Root(p)
		}
		if node != nil {
			all.add(n.future[node.ID])
		}
	}
	for p, read := range n.evaluated {
		if s.Lost&sim.Only(p) == 0 {
			all.add(read)
		} else if read != nil {
			assumed |= sim.Only(p)
		}
	}
	assumed |= n.unexpected(s, all)
	for rest := assumed; rest != 0; rest &= rest - 1 {
		all.remove(n.assumedDead[lowest(rest)])
	}
	for _, file := range followed {
		n.keepSubtree(all, file)
	}
	for _, path := range s.Tree.RenamedOpenFiles {
		n.keepSubtree(all, path)
	}
	// Once a recursive delete has begun, it can miss what comes, and then fail.
	for p := range s.System.Processes {
		if node := s.Node(p); node != nil && node.Op.ContinuesDelete() {
			for node.Op.ContinuesDelete() {
				node = n.memo.Parent(node.ID)
			}
			n.keepSubtree(all, node.Op.Path)
		}
	}
	for site := range s.LateSites {
		if all.add(n.site[site]); n.memo.Sites[site].Op.ContinuesDelete() {
			n.keepSubtree(all, n.memo.Sites[site].Op.Path)
		}
	}
	return s.Tree.AbstractHash(v), assumed
}

// deletesStopOnlyAfterKeys reports whether a recursive delete can stop after a key,
// but not before one. What it leaves then depends on which keys come first.
func deletesStopOnlyAfterKeys(s *sim.State) bool {
	return !s.Can(sim.Error) && (s.System.Store.Objects() && s.Can(sim.LostAck) || s.System.Store != store.HDFS && s.Can(sim.Late))
}

// keepSubtree adds, in place, the need for a path and all beneath it.
func (n *liveness) keepSubtree(all bitset, path string) {
	set := func(path string, what int) {
		if in := n.tracked[path]; in != nil {
			all[(in.Bit+what)/64] |= 1 << ((in.Bit + what) % 64)
		}
	}
	for _, ancestor := range lineage(path) {
		set(ancestor, store.LiveEntry)
	}
	set(path, store.LiveSubtree)
}
