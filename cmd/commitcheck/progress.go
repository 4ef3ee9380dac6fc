package main

import (
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
)

// progress returns a function that shows a count of states on a terminal, once
// a search has run for a while, and one that clears the line.
func progress(cmd *cobra.Command) (show func(states int), done func()) {
	out := raw(cmd.ErrOrStderr())
	if !isTerminal(out) {
		return nil, func() {}
	}
	bar := progressbar.NewOptions(-1,
		progressbar.OptionSetWriter(out), progressbar.OptionSetDescription("searching states (Ctrl-C shows what is known)"),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionSpinnerType(9))
	from := time.Now().Add(time.Second / 2)
	show = func(states int) {
		if time.Now().After(from) {
			_ = bar.Set(states)
		}
	}
	return show, func() {
		_ = bar.Clear()
		if cmd.Context().Err() != nil {
			fmt.Fprintln(out) // past the terminal's echo of Ctrl-C
		}
	}
}

// commandProgress counts states on a terminal, and clears the line after the last.
func commandProgress(cmd *cobra.Command) func(done, total int) {
	out := raw(cmd.ErrOrStderr())
	if !isTerminal(out) {
		return nil
	}
	return func(done, total int) {
		fmt.Fprint(out, "\r\x1b[K")
		if done < total {
			fmt.Fprintf(out, "running commands: %d of %d states ", done, total)
		}
	}
}
