package explore

import "github.com/commitcheck/commitcheck/internal/sim"

// LastPassAlone returns options under which there are no random walks, and only
// what the last pass finds is kept.
func LastPassAlone(o Options) Options {
	o.lastPassAlone = true
	return o
}

// CountLocalStates returns options under which the search sets counts[p] to the
// number of nodes that process p reached. Those inside a recursive delete do
// not count, since the process learns only its outcome.
func CountLocalStates(o Options, counts []int) Options {
	o.beforeAudit = func(memo *sim.Memo) {
		seen := map[*sim.Node]bool{nil: true}
		var visit func(p int, n *sim.Node)
		visit = func(p int, n *sim.Node) {
			if seen[n] {
				return
			}
			seen[n] = true
			if !n.Op.ContinuesDelete() {
				counts[p]++
			}
			for next := range memo.Next(n) {
				visit(p, next)
			}
		}
		for p := range counts {
			visit(p, memo.Root(p))
		}
	}
	return o
}
