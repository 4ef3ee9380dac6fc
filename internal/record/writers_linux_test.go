package record

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

// writers returns the command that runs testdata/writers.py, and enters a new directory.
func writers(t testing.TB) []string {
	cache, err := os.UserCacheDir()
	testenv.Must(t, err)
	python := filepath.Join(cache, "commitcheck/writers/bin/python")
	_, err = os.Stat(python)
	testenv.Need(t, err == nil, "PySpark, DuckDB, pyarrow and deltalake: run .ci/install-writers")
	script, err := filepath.Abs("testdata/writers.py")
	testenv.Must(t, err)
	enter(t)
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	return []string{python, script}
}

// TestWriters logs the rows of the table in docs/record.md.
func TestWriters(t *testing.T) {
	testenv.Integration(t)
	for _, c := range []struct {
		name, seed string
		// The operations that open and close the partial window start like this.
		opens, closes string
	}{
		{"spark-v1", "flat", "rename _temporary/0/task_", "rename _temporary/0/task_"},
		{"spark-v2", "flat", "rename _temporary/0/_temporary/attempt_", "rename _temporary/0/_temporary/attempt_"},
		{"spark-overwrite", "flat", "remove old-", "rename _temporary/0/task_"},
		{"spark-dynamic", "partitioned", "remove p=", "rename .spark-staging-"},
		{"duckdb", "partitioned", "create p=", "write "},
		{"pyarrow", "partitioned", "create p=", "write "},
		{"delta", "delta", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			program := writers(t)
			if out, err := exec.Command(program[0], program[1], "seed-"+c.seed, "table").CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			var log bytes.Buffer
			o := Options{Dir: "table", Command: slices.Concat(program, []string{c.name, "table"}), Stdout: &log, Stderr: &log}
			if c.name == "delta" {
				t.Setenv("PYTHON", program[0])
				t.Setenv("SCRIPT", program[1])
				o.Read = `"$PYTHON" "$SCRIPT" delta-read table`
			}
			r, err := analysed(t.Context(), o)
			if err != nil {
				t.Fatalf("%v\n%s", err, &log)
			}
			t.Logf("| %s | %d | %d | %d | %d |", c.name, r.States, r.Views.Old, r.Views.Partial, r.Views.New)
			if c.opens == "" {
				if r.Verdict != model.Holds || r.Views.Old < 2 || r.Views.New == 0 {
					t.Errorf("not all-or-nothing: %+v", r)
				}
			} else if w := r.Ranges[1]; r.Verdict != model.Broken || len(r.Ranges) != 3 || !strings.HasPrefix(w.OpenedBy, c.opens) || !strings.HasPrefix(w.ClosedBy, c.closes) {
				t.Errorf("want one partial window from %q to %q: %+v", c.opens, c.closes, r)
			}
		})
	}
}
