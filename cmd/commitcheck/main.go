// Commitcheck answers one question: if this job dies at any point, what do
// readers see, and how do I clean up? Run "commitcheck help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/commitcheck/commitcheck/internal/escape"
)

// exitStatus is an error that has been reported, and only sets the exit status.
type exitStatus int

const (
	statusBroken  exitStatus = 1 // a guarantee is broken or an expectation unmet
	statusUsage   exitStatus = 2 // bad usage or input
	statusUnknown exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

var errInterrupted = errors.New("it was interrupted")

func main() {
	ctx, interrupt := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		signal.Stop(signals) // a second one ends the program at once
		interrupt(errInterrupted)
	}()
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// execute runs one command line and returns its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	// Whatever a command prints is escaped, unless it asks for the raw stream.
	out := &escape.Writer{Raw: stdout}
	errOut := &escape.Writer{Raw: stderr}
	defer out.Flush()
	defer errOut.Flush()
	root := newRootCommand(out, errOut)
	root.SetArgs(escapeCompletionRequest(args))
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(errOut, "commitcheck:", escape.Message(err.Error()))
	if isUnknown(err) {
		return int(statusUnknown)
	}
	return int(statusUsage)
}
