package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/wholefile"
)

// pathFlag refuses an empty name, which is what an unset shell variable gives.
type pathFlag struct {
	path *string
	kind string
}

func (f pathFlag) String() string { return *f.path }
func (f pathFlag) Type() string   { return f.kind }

func (f pathFlag) Set(path string) error {
	if path == "" {
		return fmt.Errorf("the %s's name is empty", f.kind)
	}
	if info, err := os.Stat(path); f.kind == "directory" && err == nil && !info.IsDir() {
		return errors.New("it is not a directory")
	}
	*f.path = path
	return nil
}

// inputFlag and outputFlag are the flags that checkFiles looks for.
type (
	inputFlag  struct{ pathFlag }
	outputFlag struct {
		pathFlag
		format wholefile.Format
	}
)

func addInputFile(cmd *cobra.Command, path *string, name, help string) {
	cmd.Flags().Var(inputFlag{pathFlag{path, "file"}}, name, help)
}

func addOutputFile(cmd *cobra.Command, path *string, format wholefile.Format, name, help string) {
	cmd.Flags().Var(outputFlag{pathFlag{path, "file"}, format}, name, help)
}

// addDirectory adds a flag for a directory that need not exist yet.
func addDirectory(cmd *cobra.Command, path *string, name, help string) {
	cmd.Flags().Var(pathFlag{path, "directory"}, name, help)
	_ = cmd.MarkFlagDirname(name)
}
