// Package escape makes text safe to print on a terminal, by spelling out its
// control characters: C0, DEL, C1, the bidirectional controls, the line and
// paragraph separators, and bytes that are not UTF-8.
package escape

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line escapes every control character, so that s stays on one line.
func Line(s string) string { return except(s, "") }

// Text escapes all but newlines and tabs. The output of encoding/json keeps its
// meaning, since the controls that it leaves raw are spelled as JSON spells them.
func Text(s string) string { return except(s, "\n\t") }

// Message is Text for a message that may span lines. It indents all but the
// first, so that none can pass for a line of the report around it.
func Message(s string) string {
	return messageLayout.Replace(Text(strings.ReplaceAll(s, "\r\n", "\n")))
}

var messageLayout = strings.NewReplacer("\n", "\n  ", "\t", "    ")

func except(s, kept string) string {
	var b strings.Builder
	b.Grow(len(s))
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		s = s[size:]
		switch {
		case r < ' ' && !strings.Contains(kept, char), r == utf8.RuneError && size == 1:
			b.WriteString(strings.Trim(strconv.Quote(char), `"`))
		case r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteString(char)
		}
	}
	return b.String()
}
