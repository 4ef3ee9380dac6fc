package sim

import (
	"context"
	"slices"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Audit runs whole interleavings on real code until they have covered every
// edge, and compares each call with the memoised one. That exposes processes
// which communicate through a global. Each interleaving starts as the run that
// added an edge did, and finish takes it to an end. It then runs extra ones that
// are all finish's own.
func (m *Memo) Audit(ctx context.Context, extra int, finish func(*State)) error {
	clear(m.parked)
	a := &auditor{memo: m, at: make([]*vertex, len(m.roots))}
	return m.executor.Guard(func() {
		for _, v := range slices.Backward(m.all) {
			if v == nil || v.audited || v.witness == nil || ctx.Err() != nil {
				continue
			}
			s := a.restart()
			for _, t := range v.witness {
				s.Apply(t)
			}
			if !v.audited {
				panic(HarnessError("a schedule went another way when it was run again"))
			}
			finish(s)
		}
		for range extra {
			finish(a.restart())
		}
	})
}

// auditor is a Runner that runs real code and compares it with a Memo.
type auditor struct {
	memo *Memo
	at   []*vertex // nil once a process has had an answer that the Memo lacks
}

func (a *auditor) restart() *State {
	a.memo.executor.Reset()
	return NewState(a.memo.executor.system, a)
}

func (a *auditor) spawn(p int) *Node { return a.first(p) }

func (a *auditor) first(p int) *Node { return a.compare(p, a.memo.roots[p], a.memo.executor.first(p)) }

func (a *auditor) next(p int, _ *Node, answer *store.Result) *Node {
	var want *vertex
	if a.at[p] != nil {
		want = a.at[p].follow(answer)
	}
	return a.compare(p, want, a.memo.executor.next(p, nil, answer))
}

func (a *auditor) stop(p int) { a.memo.executor.stop(p) }

func (a *auditor) compare(p int, want *vertex, got *Node) *Node {
	if want == nil {
		a.at[p] = nil
		return got
	}
	a.memo.expect(p, want, got)
	want.audited = true
	a.at[p] = want.canonical
	return got
}
