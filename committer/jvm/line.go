package jvm

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
)

// A message in either direction is one line: the mark, a session id, a verb,
// and fields in base64, with a space between each. The mark sets it apart from
// what the JVM itself prints on standard output.
const mark = "@commitcheck"

// line is a message whose fields are read in order. A missing one is empty.
type line struct {
	session int64
	verb    string
	fields  [][]byte
}

func (l *line) bytes() (field []byte) {
	if len(l.fields) > 0 {
		field = l.fields[0]
		l.fields = l.fields[1:]
	}
	return field
}

func (l *line) string() string { return string(l.bytes()) }
func (l *line) bool() bool     { return l.string() == "true" }

// encodeLine takes fields that are byte slices, or anything else as it prints.
func encodeLine(session int64, verb string, fields []any) []byte {
	text := fmt.Appendf(nil, "%s %d %s", mark, session, verb)
	for _, field := range fields {
		data, ok := field.([]byte)
		if !ok {
			data = fmt.Append(nil, field)
		}
		text = base64.StdEncoding.AppendEncode(append(text, ' '), data)
	}
	return append(text, '\n')
}

func parseLine(text string) (l line, ok bool) {
	words := strings.Split(strings.TrimSuffix(text, "\n"), " ")
	if len(words) < 3 || words[0] != mark {
		return l, false
	}
	session, err := strconv.ParseInt(words[1], 10, 64)
	l = line{session: session, verb: words[2], fields: make([][]byte, len(words)-3)}
	for i := 0; i < len(l.fields) && err == nil; i++ {
		l.fields[i], err = base64.StdEncoding.DecodeString(words[3+i])
	}
	return l, err == nil
}

// readLines delivers r's messages, and copies any other text to log.
func readLines(r io.Reader, log io.Writer, deliver func(line)) {
	lines := bufio.NewReader(r)
	for {
		text, err := lines.ReadString('\n')
		if l, ok := parseLine(text); ok && err == nil {
			deliver(l)
		} else if text != "\n" {
			_, _ = io.WriteString(log, text)
		}
		if err != nil {
			return
		}
	}
}

// tail keeps the end of what the JVM prints.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 2000
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-keep):]
	return len(p), nil
}

// quoted returns the text as the end of an error message.
func (t *tail) quoted() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if text := strings.TrimSpace(string(t.text)); text != "" {
		return "\nits last output:\n" + text
	}
	return ""
}
