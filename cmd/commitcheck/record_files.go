package main

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/commitcheck/commitcheck/internal/record"
	"github.com/commitcheck/commitcheck/internal/wholefile"
)

var recordingFormat wholefile.Format = func(content *io.SectionReader) error {
	// A zip file starts with its first member's header: 30 bytes, then the name.
	const magic, nameOffset, name = "PK\x03\x04", 30, "recording.json"
	head := make([]byte, nameOffset+len(name))
	_, _ = content.ReadAt(head, 0) // a shorter file fails the comparison
	nameLength := binary.LittleEndian.Uint16(head[nameOffset-4:])
	if string(head[:len(magic)]) != magic || int(nameLength) != len(name) || string(head[nameOffset:]) != name {
		return errors.New("it is not a recording")
	}
	return nil
}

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
