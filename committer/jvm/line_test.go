package jvm

import (
	"bytes"
	"strings"
	"testing"
)

func FuzzLines(f *testing.F) {
	f.Add("[warning] printed by the JVM", []byte("a b\n"))
	f.Add("@commitcheck x y", []byte{})
	f.Add("@commitcheck 1 stat !!!", []byte{0, 255})
	f.Fuzz(func(t *testing.T, noise string, field []byte) {
		var last line
		text := noise + "\n" + string(encodeLine(7, "verb", []any{field, true}))
		readLines(strings.NewReader(text), &tail{}, func(l line) { last = l })
		if last.session != 7 || last.verb != "verb" || !bytes.Equal(last.bytes(), field) || !last.bool() {
			t.Errorf("after %q, a line with %q came back as %+v", noise, field, last)
		}
	})
}

func TestDropVolatileLeavesOtherDataAlone(t *testing.T) {
	for _, data := range []string{"", "null", "data", `{ "timestamp": 1, "name": "mine" }`} {
		if got := string(dropVolatile([]byte(data))); got != data {
			t.Errorf("%q became %q", data, got)
		}
	}
}
