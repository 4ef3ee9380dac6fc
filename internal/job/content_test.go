package job

import (
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// Whatever a committer does to a file, only an attempt's own bytes count as its output.
func FuzzRecognise(f *testing.F) {
	c := &shape{jobs: 2, tasks: 12, files: 2, attempts: 2}
	for _, seed := range []string{"", "rows j1 t11 a1 f1.", "rows j1 t0 a0 f0", "rows j1 t00 a0 f0.", "rows j0 t0 a0 f0.", "rows j1 t0 a0 f0..", "rows j1 t12 a0 f0."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if file := c.recognise("", data); file.kind == outputFile && string(c.content(file.attempt, file.index)) != data {
			t.Errorf("%q is taken for %+v", data, file)
		}
	})
}
