package sim

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Memo is the Runner that remembers. Processes share only the store and the
// world, so each is a function from the answers it has had to its next call.
// Memo keeps that function as a tree, and runs real code only to add an edge.
type Memo struct {
	// Sealed makes a missing edge panic with Miss, so that many goroutines can
	// read the cache at once.
	Sealed bool
	// Witness returns the moves so far, the one under way included. Audit
	// needs it.
	Witness func() []Transition
	// Sites lists the distinct calls, by Node.Site.
	Sites []Site

	executor *Executor
	roots    []*vertex
	all      []*vertex // by id
	sites    map[Site]int
	parked   []*vertex // where each live process waits, to spare a replay
}

// Site is one distinct call of one process.
type Site struct {
	Process int
	Op      store.Op
	Signal  string
}

// Miss is what a sealed Memo panics with.
type Miss struct{}

type vertex struct {
	Node
	parent  *vertex
	answer  store.Result // to the parent's call
	edges   []*vertex
	witness []Transition // nil if a descendant's run covers it
	audited bool
	// A process cannot tell how a recursive delete came to its outcome. So the
	// first vertex after each outcome is kept in the exits of the delete's first
	// vertex, and is the twin of later ones. Any other vertex is its own twin.
	exits []*vertex
	twin  *vertex
}

// NewMemo returns an empty cache of the System's code. Close it.
func NewMemo(ctx context.Context, sys *System) *Memo {
	executor := NewExecutor(ctx, sys)
	executor.yieldsEachStep = true
	return &Memo{
		executor: executor, sites: map[Site]int{}, all: make([]*vertex, halted.ID+1),
		roots: make([]*vertex, sys.Processes), parked: make([]*vertex, sys.Processes),
	}
}

// Size returns a number above every Node.ID.
func (c *Memo) Size() int { return len(c.all) }

// Close is as for Executor.
func (c *Memo) Close() error { return c.executor.Close() }

func (c *Memo) spawn(p int) *Node { return c.first(p) }

func (c *Memo) first(p int) *Node {
	if c.roots[p] == nil {
		c.roots[p] = c.grow(p, nil, nil)
		c.noteWitness(c.roots[p])
	}
	return &c.roots[p].Node
}

func (c *Memo) next(p int, at *Node, answer *store.Result) *Node {
	from := c.all[at.ID]
	to := from.follow(answer)
	if to == nil {
		to = c.grow(p, from, answer)
		to.answer = *answer
		from.edges = append(from.edges, to)
		// The later steps of a recursive delete are our own code's, and need no audit.
		if c.rejoin(p, to); to.twin == to && !to.Op.ContinuesDelete() {
			from.witness = nil
			c.noteWitness(to)
		}
	}
	return &to.twin.Node
}

func (c *Memo) rejoin(p int, v *vertex) {
	if v.after.steps == 0 {
		return
	}
	first := v
	for range v.after.steps {
		first = first.parent
	}
	for _, exit := range first.exits {
		if exit.after.err == v.after.err && exit.after.refused == v.after.refused {
			c.expect(p, exit, &v.Node)
			v.twin, c.parked[p] = exit, exit
			return
		}
	}
	first.exits = append(first.exits, v)
}

// Root returns the first node of process p, or nil if it has never run.
func (c *Memo) Root(p int) *Node {
	if c.roots[p] == nil {
		return nil
	}
	return &c.roots[p].Node
}

// Parent returns the node from which the one with this ID was first reached, if any.
func (c *Memo) Parent(id int) *Node {
	if v := c.all[id]; v != nil && v.parent != nil {
		return &v.parent.Node
	}
	return nil
}

// Next returns the nodes that are known to follow n.
func (c *Memo) Next(n *Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, e := range c.all[n.ID].edges {
			if !yield(&e.twin.Node) {
				return
			}
		}
	}
}

func (c *Memo) stop(int) {}

func (v *vertex) follow(answer *store.Result) *vertex {
	for _, e := range v.edges {
		if e.answer.Equal(answer) {
			return e
		}
	}
	return nil
}

// grow runs process p to the call that follows the answer at from.
func (c *Memo) grow(p int, from *vertex, answer *store.Result) *vertex {
	if c.Sealed {
		panic(Miss{})
	}
	v := &vertex{parent: from}
	v.twin = v
	err := c.executor.Guard(func() {
		if from == nil {
			v.Node = *c.executor.first(p)
			return
		}
		if c.parked[p] != from {
			c.executor.stop(p)
			c.replay(p, from)
		}
		v.Node = *c.executor.next(p, nil, answer)
	})
	if err != nil {
		panic(err)
	}
	v.ID, c.all, c.parked[p] = len(c.all), append(c.all, v), v
	site := Site{p, v.Op, v.Signal}
	if _, known := c.sites[site]; !known {
		c.sites[site], c.Sites = len(c.Sites), append(c.Sites, site)
	}
	v.Site = c.sites[site]
	return v
}

func (c *Memo) noteWitness(v *vertex) {
	if c.Witness != nil {
		v.witness = c.Witness()
	}
	if v.witness == nil {
		v.witness = []Transition{}
	}
}

// replay runs a fresh process through its whole life so far, so that what it
// keeps in memory is right.
func (c *Memo) replay(p int, to *vertex) {
	if to.parent == nil {
		c.expect(p, to, c.executor.first(p))
		return
	}
	c.replay(p, to.parent)
	c.expect(p, to, c.executor.next(p, nil, &to.answer))
}

func (c *Memo) expect(p int, want *vertex, got *Node) {
	if want.same(&got.Call) && want.Last == got.Last {
		return
	}
	was, now := want.String(), got.String()
	if was == now {
		was, now = fmt.Sprintf("%s with %.60q", was, want.Op.Data+want.Note), fmt.Sprintf("%s with %.60q", now, got.Op.Data+got.Note)
	}
	panic(HarnessError(fmt.Sprintf("%s is not deterministic: after the same answers it did %s in one run and %s in another. "+
		"Look for a clock, random names, map order, goroutines or state shared between processes", c.executor.system.Name(p), was, now)))
}

// Audit runs whole schedules on real code, without the cache, until they have
// covered every cached edge, and compares each call. The cache alone cannot
// see processes that talk through a global. Each schedule starts as the run
// that added an edge did, and finish takes it to an end; extra ones are all
// finish's own.
func (c *Memo) Audit(ctx context.Context, extra int, finish func(*State)) error {
	clear(c.parked)
	a := &audit{Memo: c, at: make([]*vertex, len(c.roots))}
	return c.executor.Guard(func() {
		for _, v := range slices.Backward(c.all) {
			if v == nil || v.audited || v.witness == nil || ctx.Err() != nil {
				continue
			}
			c.executor.Reset()
			s := NewState(c.executor.system, a)
			for _, m := range v.witness {
				s.Apply(m)
			}
			if !v.audited {
				panic(HarnessError("a schedule went another way when it was run again"))
			}
			finish(s)
		}
		for range extra {
			c.executor.Reset()
			finish(NewState(c.executor.system, a))
		}
	})
}

// audit is a Runner that runs real code and holds it against the cache.
type audit struct {
	*Memo
	at []*vertex // nil once a process has left the cache
}

func (a *audit) spawn(p int) *Node { return a.first(p) }

func (a *audit) first(p int) *Node { return a.compare(p, a.roots[p], a.executor.first(p)) }

func (a *audit) next(p int, _ *Node, answer *store.Result) *Node {
	var want *vertex
	if a.at[p] != nil {
		want = a.at[p].follow(answer)
	}
	return a.compare(p, want, a.executor.next(p, nil, answer))
}

func (a *audit) stop(p int) { a.executor.stop(p) }

func (a *audit) compare(p int, want *vertex, got *Node) *Node {
	if a.at[p] = want; want != nil {
		a.expect(p, want, got)
		want.audited, a.at[p] = true, want.twin
	}
	return got
}
