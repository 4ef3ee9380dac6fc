package main

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/model"
)

// checkFiles takes for an input any file that the user's commands name: as
// an argument, or as a word of one, as in --in=FILE or sh -c 'cat <FILE'.
func (f *recordFlags) checkFiles(cmd *cobra.Command, job []string) error {
	options := f.options
	var inputs []input
	for _, arg := range slices.Concat(job, []string{options.Read, options.Cleanup}) {
		words := strings.FieldsFunc(arg, func(r rune) bool { return strings.ContainsRune(" \t\n\"'=,;|&<>()", r) })
		_, value, _ := strings.Cut(arg, "=")
		for _, path := range append(words, arg, value) {
			inputs = append(inputs, input{"a command names", path})
		}
	}
	if isTerminalPath(options.Save) {
		return fmt.Errorf("--save %s is a terminal, and a recording is a zip file", options.Save)
	}
	outputs := f.counterexampleOutputs()
	if firstMissing(options.To) != "" {
		outputs = append(outputs, output{flag: "--to", path: options.To})
	}
	return checkFiles(cmd, inputs, outputs)
}

func (f *recordFlags) counterexampleOutputs() []output {
	var guarantees []model.Guarantee
	for _, p := range f.options.Properties() {
		guarantees = append(guarantees, model.Guarantee(p.Name))
	}
	return f.save.outputs(f.options.Name, guarantees)
}

func isTerminalPath(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.Mode()&fs.ModeCharDevice == 0 {
		return false
	}
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return false
	}
	defer device.Close()
	return isTerminal(device)
}
