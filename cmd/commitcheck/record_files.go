package main

import (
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
	var outputs []output
	if firstMissing(options.To) != "" {
		outputs = append(outputs, output{flag: "--to", path: options.To})
	}
	return checkFiles(cmd, inputs, outputs)
}
