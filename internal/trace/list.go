package trace

import (
	"fmt"

	"github.com/commitcheck/commitcheck/internal/escape"
)

// maxListed keeps the explanation of a large run short.
const maxListed = 12

// List words the first few lines under a heading, as an explanation lists files.
func List(heading string, lines []string) string {
	if len(lines) == 0 {
		return heading + ": nothing.\n"
	}
	text := heading + ":\n"
	for _, line := range lines[:min(len(lines), maxListed)] {
		text += "  " + escape.Line(line) + "\n"
	}
	if len(lines) > maxListed {
		text += fmt.Sprintf("  and %d more\n", len(lines)-maxListed)
	}
	return text
}
