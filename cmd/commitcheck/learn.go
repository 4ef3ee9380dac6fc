package main

import (
	"bufio"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/course"
	"github.com/commitcheck/commitcheck/internal/report/page"
)

func newLearnCommand() *cobra.Command {
	var html htmlFlag
	cmd := &cobra.Command{
		Use:     "learn [LESSON]",
		Short:   "A short course on commit protocols, in which you predict each run",
		Example: "  commitcheck learn\n  commitcheck learn 3\n  commitcheck learn --html course.html",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
			for _, l := range course.Lessons() {
				names = append(names, l.Name)
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			out := cmd.OutOrStdout()
			lessons := course.Lessons()
			if len(args) == 1 {
				lessons = lessons[:1]
				lessons[0], err = course.Find(args[0])
				if err != nil {
					return err
				}
			}
			switch {
			case html != "":
				return html.write(cmd, func() (*page.Page, error) { return course.Page(cmd.Context(), lessons) })
			case len(args) == 0:
				course.List(out)
				fmt.Fprintln(out, "\nStart with: commitcheck learn 1. For all of them in a browser: commitcheck learn --html course.html")
				return nil
			}
			lessons[0].Ask(out)
			if err := awaitPrediction(cmd); err != nil {
				return err
			}
			return lessons[0].Reveal(cmd.Context(), out)
		},
	}
	html.add(cmd)
	cmd.Flag("html").Usage = "write the lessons as a page to step through, to this `file`"
	return cmd
}

// awaitPrediction waits for a line, if a person is there to type one.
func awaitPrediction(cmd *cobra.Command) error {
	out := cmd.OutOrStdout()
	in := cmd.InOrStdin()
	if !isTerminal(raw(out)) || !isTerminal(in) {
		return nil
	}
	fmt.Fprint(out, "\nYour prediction, then Enter: ")
	typed := make(chan bool, 1)
	go func() { typed <- bufio.NewScanner(in).Scan() }()
	select {
	case <-typed:
		return nil
	case <-cmd.Context().Done():
		return context.Cause(cmd.Context())
	}
}
