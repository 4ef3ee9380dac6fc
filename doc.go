// Package commitcheck answers one question: if this job dies at any point, what
// do readers see, and how do I clean up? It is a model checker for the code that
// publishes a job's files. This package has no code, and says where to start.
//
// To see the idea on one page, read properties/statemachine_test.go: a reference
// state machine of output visibility is checked with rapid against the real
// committer, running on a faultfs.
//
//   - To test a committer, or any function that writes files, use
//     [github.com/commitcheck/commitcheck/properties].
//   - To publish files atomically, or to write a committer, use
//     [github.com/commitcheck/commitcheck/committer].
//   - To crash a file system where you choose, use
//     [github.com/commitcheck/commitcheck/faultfs].
//   - To learn what the guarantees mean, read
//     [github.com/commitcheck/commitcheck/model].
//   - To load or replay a saved counterexample, use
//     [github.com/commitcheck/commitcheck/scenarios].
//   - To compare committers, record a program or inspect a dead job's directory,
//     run [github.com/commitcheck/commitcheck/cmd/commitcheck].
//
// To change commitcheck itself, start with docs/architecture.md. The terms are in
// docs/glossary.md.
package commitcheck
