// Package properties tests a committer, or any function that writes files, from go test.
//
// [Prove] is model checking: it searches every interleaving and fault of one
// small job. [Check] draws jobs, interleavings and faults with rapid, and so
// reaches larger jobs without proving anything. Both take claims, made by [Holds],
// [HoldsOutside], [Breaks], [Fits], [Misfits] and [Invariant]:
//
//	func TestMyCommitter(t *testing.T) {
//		properties.Prove(t, NewMyCommitter, properties.Setup{Faults: "kill,error"},
//			properties.Holds(model.Hidden, model.ExactlyOnce))
//	}
//
// A failure prints a shrunk story, and a scenario that [Replay] makes a
// regression test. [Explore] is Prove without a test, and [Gate] fails only on
// what got worse than a saved baseline. [ProveWriters], [CheckWriters],
// [ExploreWriters] and [GateWriters] do the same for plain functions, and all
// share one [Report].
//
// The constructor is called once for each simulated process, at times from
// several goroutines. A committer must be deterministic: it takes names and times
// from its arguments, shares no memory with another, and makes one store call
// at a time. If it does not, or if it panics or hangs, the test fails and says why.
package properties
