package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/escape"
)

func complete(cmd *cobra.Command, flag string, choices []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// completeList completes the last of a flag's values, which have commas between.
func completeList(cmd *cobra.Command, flag string, choices []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) (lists []string, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, choice := range choices {
			lists = append(lists, earlier+choice)
		}
		return lists, cobra.ShellCompDirectiveNoFileComp
	})
}

// addCompletionCommand adds cobra's own, which would answer an unknown shell
// with its help and status 0, into the file that was meant for the script.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(*cobra.Command, []string) error { return fmt.Errorf("name a shell: %s", commandNames(cmd)) }
}

// escapeCompletionRequest escapes the words of a shell's request for
// completions, since cobra echoes bad ones straight to os.Stderr.
func escapeCompletionRequest(args []string) []string {
	if len(args) == 0 || !strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return args
	}
	escaped := make([]string, len(args))
	for i, arg := range args {
		escaped[i] = escape.Line(arg)
	}
	return escaped
}
