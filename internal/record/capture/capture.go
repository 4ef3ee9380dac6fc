// Package capture runs a program on the real disk, watches its system calls, and
// records those that change a directory.
package capture

import "io"

// Job is a program and the directory to watch.
type Job struct {
	Dir            string
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Notice is told what a user who waits for the job should know.
	Notice func(string)
}
