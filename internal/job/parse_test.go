package job

import (
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// Whatever a committer does to a file, only an attempt's own bytes count as its output.
func FuzzRecognise(f *testing.F) {
	c := &contents{shape: &model.Shape{Jobs: 2, Tasks: 12, Files: 2, Attempts: 2}}
	for _, seed := range []string{"", "rows j1 t11 a1 f1.", "rows j1 t0 a0 f0", "rows j1 t00 a0 f0.", "rows j0 t0 a0 f0.", "rows j1 t0 a0 f0..", "rows j1 t12 a0 f0."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if file := c.recognise("", data); file.Kind == model.Output && string(c.content(file.Attempt, file.Index)) != data {
			t.Errorf("%q is taken for %+v", data, file)
		}
	})
}
