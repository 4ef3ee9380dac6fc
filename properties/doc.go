// Package properties tests a committer from go test.
//
// [Prove] searches every ordering and fault of one small job. [Check] draws
// jobs, orderings and faults with rapid, and so reaches larger jobs without
// proving anything. Both take claims, made by [Holds], [HoldsOutside],
// [Breaks], [Fits] and [Misfits]:
//
//	func TestMyCommitter(t *testing.T) {
//		properties.Prove(t, NewMyCommitter, properties.Setup{Faults: "kill,error"},
//			properties.Holds(model.Hidden, model.ExactlyOnce))
//	}
//
// A failure prints a shrunk story, and a scenario that package scenarios
// replays. [Explore] is Prove without a test, [Gate] fails only on what got worse
// than a saved baseline, and [ProveWriters] crash-tests plain functions.
//
// The constructor is called once for each simulated process, at times from
// several goroutines. A committer must be deterministic: it takes names and times
// from its arguments, shares no memory with another, and makes one store call
// at a time. If it does not, or if it panics or hangs, the test fails and says why.
package properties
