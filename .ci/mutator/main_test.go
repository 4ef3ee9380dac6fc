package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func harmlessFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "harmless.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSurvivorsAreCountedAndAStaleExcuseIsAnError(t *testing.T) {
	harmless := harmlessFile(t, "sample.go clamp: n > limit [>=]\r\nsample.go clamp: on [negated]\r\n\tEither way it is the limit.\r\n")
	var out strings.Builder
	err := run(t.Context(), &out, options{dir: "testdata/sample", suites: []string{"testdata/sample=."}, harmless: harmless})
	const want = `SURVIVED at line 19: sample.go untested: s.Discard() == nil [!=]
SURVIVED at line 19: sample.go untested: s.Discard() [skipped]
9 mutants: 6 killed (0 by running away), 1 harmless, 2 survived. 75.0% of those that change behaviour die.
`
	if out.String() != want {
		t.Errorf("got:\n%swant:\n%s", &out, want)
	}
	for _, want := range []string{"the target is 95%", "died or is gone: sample.go clamp: on [negated]"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnExcuseNeedsAReason(t *testing.T) {
	if _, err := readHarmless(harmlessFile(t, "# comment\na [>=]\n  reason\n\nb [>=]")); err == nil || !strings.Contains(err.Error(), "no reason for b") {
		t.Errorf("got %v", err)
	}
}
