/*
Package explore is an explicit-state model checker for the systems of package sim.
It searches every interleaving of the processes' steps and every placement of
faults, with partial-order reduction, and shrinks the counterexamples that it finds.

# Usage

Describe the processes and their oracle as a [sim.System], and pick a strategy:

	result := explore.Search(ctx, sys, explore.Options{Properties: wanted})

[Search] is exhaustive. [Sample] and [Sampler] take random walks. [Play] gives its
caller one run to steer, and [Finish] takes a run to its end without faults.

A [Result] is a proof, within the System's bounds, only if Incomplete is nil and
SampledPower is false. Tested says which properties applied to any state; one that
never did has passed vacuously. Violations has the counterexamples, which package
trace replays and prints.

The code under test must be deterministic, and must end. A world gets each
reduction by implementing an interface: [sim.Reducible] for ample sets, and
[sim.Abstractor] as well for sleep sets and state abstraction. A System of more
than [sim.MaxSet] processes is not reduced.

# A worked search

Two processes each build a directory in two steps, and then race to publish it.
The oracle looks only at /out. This is the example of [Search], which checks the counts.

	a: mkdir /a; mkdir /a/a; rename /a /out
	b: mkdir /b; mkdir /b/b; rename /b /out

Call a state by the number of steps that a and b have taken. A step of a goes
right, and a step of b goes down. Without reduction the search stores 15 states.
It evaluates, and does not store, the two final ones, in which a or b has won.

	00 -> 10 -> 20 -> 30
	|     |     |     |
	01 -> 11 -> 21 -> 31
	|     |     |     |
	02 -> 12 -> 22 -> 32 -> a won
	|     |     |
	03 -> 13 -> 23 -> b won

In state 00, a's mkdir is invisible to the oracle, and commutes with everything
that b ever does. Any run can be reordered to start with it, so {a} is an ample
set and b's step is left for later. The same holds in 10, which is passed through
and not stored. In 20, a's rename is visible, so {b} is the ample set. Only in 22
must both be explored. That leaves 5 stored states, and both outcomes:

	00 -> (10) -> 20
	              |
	             (21)
	              |
	              22 -> 32 -> a won
	              |
	              23 -> b won

Shrinking then drops a's steps from the run in which b wins.

# Why the reductions are sound

The search checks safety properties. Each reduction keeps every observation that
the oracle can make and every local state that a process can reach. The state
graph has no cycles, since each transition advances a process, lands a late step
or spends a fault, so no cycle proviso is needed.

This section takes for granted that the search knows all that each process might
do. The next says how it comes to know.

Independence (footprint.go). A step touches only the paths that it names, their
ancestors and their subtrees, as [store.Op] promises. A process's footprint is the
union over its steps, and covers failed lookups, ancestors, listings and subtrees.
What the oracle reads after a step counts as part of that step. A step commutes
with a process if it conflicts with nothing in that process's footprint. Signals
declare their own conflicts, in [sim.Effect]. Two things escape a footprint, and
are read from the state instead: a renamed open file is used under a name that no
step mentions, and a late step lands whether or not its process runs.

Ample sets (Peled; independence.go). Only a set of processes is explored if their
next steps are invisible, and commute with all that the others might do before one
of the set takes a step. The set is computed as a stubborn set is (Valmari), by
closure under conflicts and under enabling. Take any run from the state. If a
member takes a step in it, the first such step commutes to the front. If none does,
a member's step can be put in front and the run still follows. The step is
invisible, so in both cases the oracle sees the same.

Faults. A fault in place of a step is explored along with that step, and has no
larger footprint. The shared budget causes no conflict: a fault that is allowed
after other transitions was allowed before them, and reordering a run does not
change how many it has. A lost or late sync is skipped where a plain error can
happen: its caller gets the same answer, and a sync that takes effect only narrows
what a power loss can undo.

Interruptions (freeze.go). A restart or a power loss conflicts with every step, and
would leave no ample set. So wherever one is used, the search adds a branch in which
its processes are frozen until an interruption. That covers the runs in which the
interruption comes before any of them takes a step. When no process can run after a
power loss, the world may leave alone the changes that no property could observe. The
oracle's own stale listing needs no such branch, since it is the same after an invisible
step; but while one can happen, a step that changes how files are evaluated is visible.

Sleep sets (Godefroid; independence.go, hashset.go). Visible steps that commute
are all taken, but in one order only: after a later process takes a step, an earlier
one sleeps until a step conflicts with it. That removes second ways to a state, and
no state. It is therefore off when the oracle looks at transitions, or reads the store
itself. A visited state is expanded again if it is reached with fewer asleep.

Unstored states (expand.go). While one process is the only one to explore, the
states on its way are evaluated and not stored. That can repeat work, and loses none.

State abstraction (liveness.go). Each node of a process knows its live paths: those
on which its future can depend. A path that is live for no process, and that no
property observes, is left out of the state's hash. States that differ only there
give the same answers from then on. One bit is kept while a property minds orphan
files: whether a dead subtree has a file. The files of a lost process are assumed
dead, even if some other future would use them, until a step does.

A recursive delete does not keep its subtree live, since its caller learns only the
outcome; for the same reason its branches join again in the memo once it returns. So
nothing is left out in these cases, where the outcome or what remains could differ:

  - beneath a recursive delete that is under way, which can miss what is added;
  - inside what a power loss could bring back;
  - of the record of recent paths, which tells what a lagging listing can miss;
  - anywhere, while a delete can stop after a key but not before one. That is when
    error cannot happen, but late can on any store but HDFS, or lost-ack can on an
    object store.

Hash compaction (Wolper and Leroy; hashset.go). A visited state is kept as a 128-bit
hash. A collision would skip a state, so this alone is sound only with high
probability: for a billion states and a hash that behaves as a random one, the
chance of any collision is below 1 in 10^20.

# Restarting on a refuted assumption

The processes are arbitrary Go code, so footprints, visibility and live paths are
inferred from the steps seen (reducer.go), and never from the name or the layout of
the code under test. Each is an assumption that a later step can refute. The search
restarts whenever one that it has relied on is refuted, and ends after a whole pass
that refutes none. Knowledge only grows, so the restarts end. Random walks before
each pass find most steps early.

The last pass is sound. Consider the system in which each process ends where the
memo's knowledge of it ends. The assumptions are true of that system, so the pass
reaches every local state of it that a full search would. Had one of them been such
an end, the pass would have run the real code there, and checked its next step
against the assumptions. Either that refutes one, or they are true of the longer
system too, and the argument repeats.

This is abstraction refinement, but unlike that of Clarke et al. it is driven by
refuted assumptions and not by spurious counterexamples. There are none: every
state that a pass visits is a real one, so what an abandoned pass found still stands.

# The audit

The memo runs each process alone, so it cannot see processes that communicate through
a global. Before a search counts as complete, [sim.Memo.Audit] runs whole interleavings
on real code, which together cover every memoised edge. The counterexample to be shown
for each property is shrunk, by delta debugging (Zeller and Hildebrandt; shrink.go),
and then replayed on real code. One that does not happen again is dropped, and makes
the result incomplete.

# Threads

Threads expand a batch of states against a sealed memo, and change nothing that they
share (batch.go). One thread then merges their results in order, and expands the
states that needed real code or taught the reducer something. The size of a batch is
fixed, so the result is the same on any number of threads.

# Testing a change

The TestReductionChangesNothing tests search with reduction on and off, and compare
verdicts, phases, views and the number of local states of each process. They do so for
the built-in committers, and for generated ones that do random operations on shared
paths. directed_test.go and openfiles_test.go have small committers that each go wrong
without one rule. After a change here, run the comparison for longer:

	go test ./internal/explore -run Reduction -rapid.checks 2000 -rapid.seed 7 -timeout 1h

docs/glossary.md has the terms, and the references in full.
*/
package explore
