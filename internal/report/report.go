// Package report writes the report on any subject as text, JSON, JUnit, a page or a
// scenario file, and also sweeps, costs and replays.
package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
)

// width is the most columns that a table or a paragraph takes.
const width = 100

// newTable returns a table without borders, which reads without colour and pastes as text.
func newTable(gap int, header ...any) table.Writer {
	t := table.NewWriter()
	style := table.StyleDefault
	style.Options = table.Options{SeparateHeader: true, SeparateColumns: true}
	style.Box.PaddingLeft = ""
	style.Box.PaddingRight = ""
	style.Box.MiddleVertical = strings.Repeat(" ", gap)
	style.Box.MiddleSeparator = style.Box.MiddleVertical
	style.Format.Header = text.FormatDefault
	t.SetStyle(style)
	t.SuppressTrailingSpaces()
	if len(header) > 0 {
		t.AppendHeader(header)
	}
	return t
}

// wrapColumn keeps a table's column, counted from 1, within a width.
func wrapColumn(number, width int) table.ColumnConfig {
	return table.ColumnConfig{Number: number, WidthMax: width, WidthMaxEnforcer: text.WrapSoft}
}

// paragraph writes wrapped text, indenting all lines but the first. Only an
// error among the arguments may bring a line break of its own.
func paragraph(w io.Writer, format string, args ...any) {
	for i, arg := range args {
		if s, ok := arg.(string); ok {
			args[i] = escape.Line(s)
		}
	}
	lines := strings.Split(text.WrapSoft(escape.Text(fmt.Sprintf(format, args...)), width-2), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	fmt.Fprintln(w, strings.Join(lines, "\n  "))
}

// bounds writes a setup, and wraps only between one setting and the next.
func bounds(w io.Writer, label string, s check.Subject) {
	line := label
	for _, word := range s.Kind.Words(s.Setup) {
		if len(line)+len(" ")+len(word) > width {
			fmt.Fprintln(w, line)
			line = " "
		}
		line += " " + word
	}
	fmt.Fprintln(w, line)
}

// Unprintable reports whether r could break a line or steer a terminal.
func Unprintable(r rune) bool { return r == unicode.ReplacementChar || !unicode.IsPrint(r) }

// Printable returns name, in quotes if any of it is Unprintable.
func Printable(name string) string {
	if strings.ContainsFunc(name, Unprintable) {
		return strconv.Quote(name)
	}
	return name
}

// Entry is a line of a List.
type Entry struct{ Name, Summary string }

// List writes a heading and a line for each entry.
func List(w io.Writer, heading string, entries []Entry) {
	t := newTable(2)
	longest := 0
	for _, e := range entries {
		t.AppendRow(table.Row{"  " + e.Name, e.Summary})
		longest = max(longest, len(e.Name))
	}
	t.SetColumnConfigs([]table.ColumnConfig{{Number: 2, WidthMax: width - 4 - longest, WidthMaxEnforcer: func(s string, n int) string {
		return text.Snip(s, n, "...")
	}}})
	fmt.Fprintf(w, "%s\n%s\n", heading, t.Render())
}
