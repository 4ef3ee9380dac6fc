// Package compat tests two promises to users of the first release, commit 8588fdc:
// a program that follows its docs keeps working, and every file that it wrote
// still opens and means the same. The tests use only the public packages and the
// command line.
//
// testdata/generate wrote testdata/8588fdc with that commit's code. Users have such
// files, so mend the code and never the data. More are tested beside their readers:
// swap's _SUCCESS and log's records on a disk in package committer, and scenarios
// of swap and log in package scenarios.
package compat
