// Package model says what readers may see of a job's output. It knows no file
// system and no committer.
//
// A [View] is what a reader gets at one instant. A [Machine] follows the commit
// protocol's events and, under a [Rule], marks each file [Must], [May] or
// [MustNot] be visible. A [Guarantee] is a predicate on a Machine and a
// [Observation]; it never depends on the Rule.
package model
