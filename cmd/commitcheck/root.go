package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// version is set by the release script; other builds take the module's.
var version string

func newRootCommand(stdout, stderr io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "commitcheck",
		Short: "If this job dies at any point, what do readers see, and how do I clean up?",
		Long: `If this job dies at any point, what do readers see, and how do I clean up?

commitcheck is a model checker for real output committers: it runs them through
every interleaving and fault within stated bounds. Start with "commitcheck compare".

Exit status: 0 fine; 1 a guarantee is broken or an expectation unmet; 2 bad usage
or input; 3 unknown.`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return fmt.Errorf("unknown command %q; choose from %s", args[0], commandNames(cmd))
		},
	}
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("script") {
			cmd.SetOut(raw(stdout)) // an escape would change which file a command names
		}
		return checkFiles(cmd, nil, nil)
	}
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if !strings.HasPrefix(err.Error(), "unknown") {
			return err
		}
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		return fmt.Errorf("%w; choose from %s", err, strings.Join(names, ", "))
	})
	root.AddCommand(
		newCompareCommand(),
		newCheckCommand(),
		newSweepCommand(),
		newRunCommand(),
		newCostCommand(),
		newListCommand(),
		newLearnCommand(),
		newRecordCommand(),
		newInspectCommand(),
	)
	addCompletionCommand(root)
	return root
}

func commandNames(parent *cobra.Command) string {
	var names []string
	for _, c := range parent.Commands() {
		names = append(names, c.Name())
	}
	return strings.Join(names, ", ")
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version, "(devel)")
	}
	return cmp.Or(version, "(devel)")
}
