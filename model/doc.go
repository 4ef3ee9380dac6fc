// Package model is the specification that commitcheck holds code to: what a
// reader may see of a job's output, and when. It knows no file system and no
// committer.
//
// # The state machine
//
// A job splits its work into tasks. A task can have several attempts, because
// one failed or because the driver launched a speculative one. Each attempt
// writes files and then commits them. Once every task has a committed attempt,
// the driver commits the job. A [Job] follows the driver through its phases, one
// [Event] at a time, and a [Task] holds the [Progress] of each attempt:
//
//	job:      Setup ──> Tasks ──> CommitJob ──> Done
//	            └─────────┴───────────┴──> AbortJob ──> Done
//
//	attempt:  Writing ──> Committing ──> Committed
//
// # Rules: when output appears
//
// Committers differ in the moment at which they make files visible. Hadoop's
// FileOutputCommitter does it [DuringJobCommit] in version 1, and [AtTaskCommit]
// in version 2. Given the state, [Rule.Mark] says whether an attempt's files
// [Must], [May] or [MustNot] be visible. It is May while the call that publishes
// them is under way, and stays so if a crash interrupts that call.
//
// # Guarantees: what a user can count on
//
// A [Reader] turns the files of a destination into a view, whose [Class] is
// [Old], [New] or [Partial]. An [Observation] holds that and the other facts of
// one instant. A [Guarantee] is a predicate on an Observation, and does not
// depend on the rule. A crash can freeze any instant, so a guarantee has to hold
// in every state that it applies to.
//
// # Verdicts
//
// Checking a guarantee in many states gives a [Verdict]. Its [Coverage] says
// which states those were.
package model
