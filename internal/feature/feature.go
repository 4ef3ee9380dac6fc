// Package feature names what a store may support. It is the one list that
// package store and package hadoopfs share; docs/stores.md gives the meanings.
package feature

import (
	"fmt"
	"slices"
	"strings"
)

// The features.
const (
	HadoopVerbs       = "hadoop-verbs"
	AtomicFileRename  = "atomic-file-rename"
	AtomicDirRename   = "atomic-dir-rename"
	Exchange          = "exchange"
	Sync              = "sync"
	WholeObjects      = "whole-objects"
	Uploads           = "uploads"
	ConsistentListing = "consistent-listing"
)

var all = []string{HadoopVerbs, AtomicFileRename, AtomicDirRename, Exchange, Sync, WholeObjects, Uploads, ConsistentListing}

// MustBeKnown panics unless name is a feature. To answer "not supported" to a
// misspelt name would send its caller down a path that nobody meant to test.
func MustBeKnown(name string) {
	if !slices.Contains(all, name) {
		panic(unknownError(name))
	}
}

type unknownError string

func (name unknownError) Error() string {
	return fmt.Sprintf("unknown feature %q; choose from %s", string(name), strings.Join(all, ", "))
}

// Misuse tells a search that this panic is a mistake in the test, and no crash.
func (unknownError) Misuse() {}
