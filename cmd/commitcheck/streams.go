package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/commitcheck/commitcheck/internal/escape"
)

// raw returns the stream beneath a command's output, for bytes that must not
// be escaped: our own cursor movements, a script, or a recorded job's output.
func raw(w io.Writer) io.Writer {
	if escaping, ok := w.(*escape.Writer); ok {
		return escaping.Raw
	}
	return w
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// notify prints one line, which may name a user's file, on standard error.
func notify(cmd *cobra.Command, line string) { cmd.PrintErrln(escape.Line(line)) }
