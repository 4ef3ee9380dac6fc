// Package job is Hadoop's commit protocol as a [sim.System]: a driver, its task
// attempts and the commit coordinator between them, all calling one committer,
// and an oracle that holds the store against package model. It knows no committer
// by name. Where to look:
//
//	What runs       process.go      the code of a driver and of an attempt
//	                roles.go        which process is which, and the ids that each is given
//	                coordinator.go  the answers to their signals
//	                faults.go       zombies, lost reports, restarts and killed jobs
//	What is seen    content.go      files that say who wrote them
//	                paths.go        which paths a reader takes
//	                view.go         what a reader gets, as counts
//	                tally.go        how a step updates those counts
//	                reader.go       a committer's own reader
//	                lag.go          a reader whose listing is stale
//	What must hold  machine.go      the model's state
//	                oracle.go       the facts that the model is asked about
//	                invariant.go    the user's own property
//	For the search  world.go        the state, its copy and its key
//	                reduction.go    what partial-order reduction needs to know
//	                abstraction.go  what can be left out of a state's identity
//	For people      explain.go      why a property is broken
//	                describe.go     a state, for reports and pages
package job
