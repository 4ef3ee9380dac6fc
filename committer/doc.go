// Package committer has the interface of an output committer, and committers
// that run on any afero.Fs, a real disk included.
//
// To publish files atomically from a Go program, call [Begin].
//
// [V1], [V2], [Null], [Hive], [Manifest], [Spark] and [Magic] are ports of the
// committers of Hadoop, Hive and Spark, flaws included. [Swap] and [Log] are
// atomic, and are the ones that Begin uses. Each function returns a fresh value
// with default settings, of a struct type whose fields are the settings. Embed
// that type to change a method or two.
//
// Package hadoopfs has the file system verbs that these committers are written with.
package committer
