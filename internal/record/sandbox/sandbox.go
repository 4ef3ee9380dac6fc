// Package sandbox runs commands on a copy-on-write copy of the machine's files,
// which is then thrown away. They have mount, process, IPC and network
// namespaces of their own, so no real process, socket or device is in reach.
//
// It guards against a command's mistakes. It is not hardened against one that
// sets out to escape.
package sandbox

import "io"

// Options say how the copy differs from the real files. Their paths are real paths.
type Options struct {
	// Temp comes from TempDir, and takes what the commands write.
	Temp string
	// Hidden paths are missing from the copy.
	Hidden []string
	// Needed directories must be part of the copy, and can be written if they
	// exist, whoever owns those above them.
	Needed []string
	// Network shares the machine's network, in place of a loopback of their own.
	Network bool
}

// Command is a program to run in a sandbox.
type Command struct {
	Args           []string
	Dir            string   // its working directory
	Env            []string // added to ours
	Stdout, Stderr io.Writer
}
