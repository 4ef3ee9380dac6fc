package sim

import (
	"context"
	"fmt"
	"iter"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Memo is the Runner that memoises transitions. For each process it keeps a tree
// whose vertices are calls and whose edges are answers, and it runs real code
// only to add an edge.
type Memo struct {
	// Sealed makes a missing edge panic with Miss, so that many goroutines can
	// read the Memo at once.
	Sealed bool
	// Witness returns the transitions so far, the one under way included. Audit
	// needs it.
	Witness func() []Transition
	// Sites lists the distinct calls, by Node.Site.
	Sites []Site

	executor *Executor
	roots    []*vertex
	all      []*vertex // by Node.ID
	sites    map[Site]int
	parked   []*vertex // where the real code of each process waits, to spare a replay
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
	witness []Transition // a run that reaches it; nil if a descendant's run covers it
	audited bool
	// A process cannot tell how a recursive delete came to its outcome, so the
	// delete's branches join again when it returns. The delete's first vertex
	// keeps, in exits, the first vertex seen after each outcome. That one is the
	// canonical vertex of later ones. Any other vertex is its own.
	exits     []*vertex
	canonical *vertex
}

// NewMemo returns an empty Memo of the System's code. Close it.
func NewMemo(ctx context.Context, sys *System) *Memo {
	executor := NewExecutor(ctx, sys)
	executor.yieldsEachStep = true
	return &Memo{
		executor: executor, sites: map[Site]int{}, all: make([]*vertex, halted.ID+1),
		roots: make([]*vertex, sys.Processes), parked: make([]*vertex, sys.Processes),
	}
}

// Size returns a number above every Node.ID.
func (m *Memo) Size() int { return len(m.all) }

// Close is as for Executor.
func (m *Memo) Close() error { return m.executor.Close() }

func (m *Memo) spawn(p int) *Node { return m.first(p) }

func (m *Memo) first(p int) *Node {
	if m.roots[p] == nil {
		m.roots[p] = m.grow(p, nil, nil)
		m.noteWitness(m.roots[p])
	}
	return &m.roots[p].Node
}

func (m *Memo) next(p int, at *Node, answer *store.Result) *Node {
	from := m.all[at.ID]
	to := from.follow(answer)
	if to == nil {
		to = m.grow(p, from, answer)
		to.answer = *answer
		from.edges = append(from.edges, to)
		m.joinAfterDelete(p, to)
		// The later steps of a recursive delete are taken by faultfs, and need no audit.
		if to.canonical == to && !to.Op.ContinuesDelete() {
			from.witness = nil
			m.noteWitness(to)
		}
	}
	return &to.canonical.Node
}

// joinAfterDelete finds the canonical vertex of v, if v follows a recursive delete.
func (m *Memo) joinAfterDelete(p int, v *vertex) {
	if v.after.steps == 0 {
		return
	}
	first := v
	for range v.after.steps {
		first = first.parent
	}
	for _, exit := range first.exits {
		if exit.after.err == v.after.err && exit.after.returnedFalse == v.after.returnedFalse {
			m.expect(p, exit, &v.Node)
			v.canonical = exit
			m.parked[p] = exit
			return
		}
	}
	first.exits = append(first.exits, v)
}

// Root returns the first node of process p, or nil if it has never run.
func (m *Memo) Root(p int) *Node {
	if m.roots[p] == nil {
		return nil
	}
	return &m.roots[p].Node
}

// Parent returns the node from which the one with this ID was first reached, if any.
func (m *Memo) Parent(id int) *Node {
	if v := m.all[id]; v != nil && v.parent != nil {
		return &v.parent.Node
	}
	return nil
}

// Next returns the nodes that are known to follow n.
func (m *Memo) Next(n *Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, e := range m.all[n.ID].edges {
			if !yield(&e.canonical.Node) {
				return
			}
		}
	}
}

func (m *Memo) stop(int) {}

func (v *vertex) follow(answer *store.Result) *vertex {
	for _, e := range v.edges {
		if e.answer.Equal(answer) {
			return e
		}
	}
	return nil
}

// grow runs process p to the call that follows the answer at from.
func (m *Memo) grow(p int, from *vertex, answer *store.Result) *vertex {
	if m.Sealed {
		panic(Miss{})
	}
	v := &vertex{parent: from}
	v.canonical = v
	err := m.executor.Guard(func() {
		if from == nil {
			v.Node = *m.executor.first(p)
			return
		}
		if m.parked[p] != from {
			m.executor.stop(p)
			m.replay(p, from)
		}
		v.Node = *m.executor.next(p, nil, answer)
	})
	if err != nil {
		panic(err)
	}
	v.ID = len(m.all)
	m.all = append(m.all, v)
	m.parked[p] = v
	site := Site{p, v.Op, v.Signal}
	if _, known := m.sites[site]; !known {
		m.sites[site] = len(m.Sites)
		m.Sites = append(m.Sites, site)
	}
	v.Site = m.sites[site]
	return v
}

func (m *Memo) noteWitness(v *vertex) {
	if m.Witness != nil {
		v.witness = m.Witness()
	}
	if v.witness == nil {
		v.witness = []Transition{}
	}
}

// replay runs a fresh process from its start to a vertex, so that what it
// keeps in memory is right.
func (m *Memo) replay(p int, to *vertex) {
	if to.parent == nil {
		m.expect(p, to, m.executor.first(p))
		return
	}
	m.replay(p, to.parent)
	m.expect(p, to, m.executor.next(p, nil, &to.answer))
}

// expect panics with a HarnessError unless real code has made the memoised call.
func (m *Memo) expect(p int, want *vertex, got *Node) {
	if want.same(&got.Call) && want.Last == got.Last {
		return
	}
	was := want.String()
	now := got.String()
	if was == now {
		was = fmt.Sprintf("%s with %.60q", was, want.Op.Data+want.Note)
		now = fmt.Sprintf("%s with %.60q", now, got.Op.Data+got.Note)
	}
	panic(HarnessError(fmt.Sprintf("%s is not deterministic: after the same answers it did %s in one run and %s in another. "+
		"Look for a clock, random names, map order, goroutines or state shared between processes", m.executor.system.Name(p), was, now)))
}
