package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/commitcheck/commitcheck/internal/wholefile"
)

// input is a file that a command reads, and what a message calls it.
type input struct{ role, path string }

// output is a file that a command writes or, without a format, a directory that it makes.
type output struct {
	flag, path string
	format     wholefile.Format
}

// checkFiles refuses an output that would harm an input, another output, a
// standard stream or a file of another format. It runs before every command on
// the files that flags name, and a command that knows of more calls it with those.
func checkFiles(cmd *cobra.Command, inputs []input, outputs []output) error {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		name := "--" + flag.Name
		switch value := flag.Value.(type) {
		case inputFlag:
			inputs = append(inputs, input{name, *value.path})
		case outputFlag:
			outputs = append(outputs, output{name, *value.path, value.format})
		}
	})
	classpath, _ := cmd.Flags().GetString("classpath")
	inputs = append(inputs, classpathInputs(classpath)...)

	var targets []wholefile.Target
	for _, o := range outputs {
		target, err := wholefile.Locate(o.path)
		if err != nil {
			return fmt.Errorf("%s: %w", o.flag, err)
		}
		if i := slices.IndexFunc(targets, target.Conflicts); i >= 0 {
			return fmt.Errorf("%s %s and %s %s are the same file", outputs[i].flag, outputs[i].path, o.flag, o.path)
		}
		targets = append(targets, target)
		if role := o.otherRole(cmd, target, inputs); role != "" {
			return fmt.Errorf("%s: will not write to %s: it is also %s", o.flag, o.path, role)
		}
		if o.format == nil {
			continue
		}
		if err := o.format.Check(o.path); err != nil {
			return fmt.Errorf("%s: %w", o.flag, err)
		}
	}
	return nil
}

// otherRole says what else the command uses the output's file for, or returns "".
func (o output) otherRole(cmd *cobra.Command, target wholefile.Target, inputs []input) string {
	if target.Info == nil || !target.Info.Mode().IsRegular() {
		return ""
	}
	for _, in := range inputs {
		info, _ := os.Stat(in.path)
		updatesBaseline := o.flag == "--save-baseline" && in.role == "--baseline" && !target.Stream
		if os.SameFile(info, target.Info) && !updatesBaseline {
			return fmt.Sprintf("an input (%s %s)", in.role, in.path)
		}
	}
	switch {
	case os.SameFile(statStream(cmd.InOrStdin()), target.Info):
		return "standard input"
	case target.Stream:
	case os.SameFile(statStream(raw(cmd.OutOrStdout())), target.Info):
		return "standard output; to add to that, give /dev/stdout"
	case os.SameFile(statStream(raw(cmd.ErrOrStderr())), target.Info):
		return "standard error; to add to that, give /dev/stderr"
	}
	return ""
}

// statStream returns nil for a stream that is no open file.
func statStream(stream any) fs.FileInfo {
	file, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	return info
}

// classpathInputs expands an entry dir/* to the jars there, as Java does.
func classpathInputs(classpath string) (inputs []input) {
	for _, entry := range filepath.SplitList(classpath) {
		dir, name := filepath.Split(entry)
		if name != "*" {
			inputs = append(inputs, input{"--classpath", entry})
			continue
		}
		files, _ := os.ReadDir(dir + ".")
		for _, file := range files {
			if strings.EqualFold(filepath.Ext(file.Name()), ".jar") {
				inputs = append(inputs, input{"--classpath", dir + file.Name()})
			}
		}
	}
	return inputs
}
