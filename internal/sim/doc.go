// Package sim runs concurrent processes on a simulated store, one atomic step at
// a time and under faults. It is the transition system that package explore
// searches.
//
// A [System] says what the processes are. They share the store and a [World],
// which answers their signals and is the oracle for the System's properties. A
// [State] lists the transitions that can happen in it: a process's next step, a
// fault in its place, the landing of a late step, or an interruption such as a
// power loss. The caller chooses one and applies it, so the caller is the
// scheduler: a search takes every transition, a random walk draws one, and a
// replay names one.
//
// A [Runner] supplies what each process does next. An [Executor] runs the real
// code, each process on a coroutine that yields at every call of its [Handle].
//
// # Memoised transitions
//
// A goroutine cannot be copied, but a search must branch. Processes share only
// the store and the world, so a deterministic process is a function from the
// answers that it has had to its next call. A [Memo] keeps that function as a
// tree of nodes, and runs real code only to add an edge. To do so it replays the
// process from its start, so that what the process keeps in memory is right. A
// State is then a snapshot of the store, one [Node] per process and a few bytes
// of the world, and is cheap to copy and to hash. Code that is slow to run, such
// as code in a JVM, costs in proportion to its edges and not to the states.
//
// # Checking determinism
//
// Code that breaks the assumption causes a [HarnessError], as a panic or a hang does:
//
//   - A replay makes a different call than before, or a process makes two calls
//     at once.
//   - Processes communicate through a global. The Memo runs each alone and cannot
//     see that, so [Memo.Audit] runs whole interleavings on real code. Together
//     they cover every edge, and each step, its bytes and each signal are
//     compared. A search reports no proof before the audit has passed.
//
// Package explore also replays a counterexample on real code before it is shown.
//
// # Stopping a process
//
// A crashed process runs no cleanup, but Go code has deferred calls. So a process
// is stopped by cutting it off from the store: its later calls have no effect.
// They return errors, so that a worker goroutine can still answer its caller. A
// process that keeps calling is in a retry loop, and is made to exit.
package sim
