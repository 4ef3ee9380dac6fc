package escape

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEachKindOfControlIsSpelledOut(t *testing.T) {
	const ordinary = "C:\\données \"页\" 👩\u200d💻 שלום \ufffd"
	for raw, want := range map[string]string{
		"\x1b]0;title\a":     `\x1b]0;title\a`,
		"\x00\b\r":           `\x00\b\r`,
		"\x7f\u0085\u009b":   `\u007f\u0085\u009b`,
		"\u202e\u2066\u061c": `\u202e\u2066\u061c`,
		"\u2028\u2029":       `\u2028\u2029`,
		"\x9b\xff\xe2\x80":   `\x9b\xff\xe2\x80`,
		ordinary:             ordinary,
	} {
		for _, got := range []string{Line(raw), Text(raw), Message(raw)} {
			if got != want {
				t.Errorf("%q became %q, want %q", raw, got, want)
			}
		}
	}
}

func TestNewlinesAndTabs(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Line("a\nb\tc"), `a\nb\tc`},
		{Text("a\nb\tc"), "a\nb\tc"},
		{Message("a\nb\r\n\tc"), "a\n  b\n      c"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

var mixedText = rapid.Map(
	rapid.SliceOf(rapid.SampledFrom([]string{"a", `\`, `"`, "\n", "\x1b", "\x7f", "\u009b", "\u202e", "页", "💻", "\xe2", "\x80", "\xf0\x9f"})),
	func(parts []string) string { return strings.Join(parts, "") })

func TestJSONKeepsItsMeaning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := strings.ToValidUTF8(mixedText.Draw(t, "text"), "?")
		data, err := json.Marshal(want)
		testenv.Must(t, err)
		var got string
		testenv.Must(t, json.Unmarshal([]byte(Text(string(data))), &got))
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestWriterGivesTheSameWhereverWritesEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := mixedText.Draw(t, "text")
		var got strings.Builder
		w := &Writer{Raw: &got}
		for rest := []byte(text); len(rest) > 0; {
			n, err := w.Write(rest[:rapid.IntRange(1, len(rest)).Draw(t, "size")])
			testenv.Must(t, err)
			rest = rest[n:]
		}
		testenv.Must(t, w.Flush())
		if got.String() != Text(text) {
			t.Fatalf("got %q, want %q", &got, Text(text))
		}
	})
}
