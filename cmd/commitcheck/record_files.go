package main

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/record"
)

// checkRecordFiles takes for an input any file that the user's commands name: as
// an argument, or as a word of one, as in --in=FILE or sh -c 'cat <FILE'.
func checkRecordFiles(cmd *cobra.Command, job []string, options record.Options) error {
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
	var outputs []output
	if firstMissing(options.To) != "" {
		outputs = append(outputs, output{flag: "--to", path: options.To})
	}
	return checkFiles(cmd, inputs, outputs)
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
