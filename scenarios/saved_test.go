package scenarios_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/scenarios"
)

// Commit 8588fdc saved these with check --save. Its AbortJob deleted the scratch
// of every run, so a file that spells out that delete falls back to the search.
func TestSavedRunsOfSwapAndLogStillReplay(t *testing.T) {
	files, err := filepath.Glob("testdata/saved-8588fdc/*.yaml")
	testenv.Must(t, err)
	if len(files) == 0 {
		t.Fatal("no saved runs")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			s, err := scenarios.Load(file)
			testenv.Must(t, err)
			o, err := s.Replay(t.Context(), nil)
			testenv.Must(t, err)
			aborts := slices.ContainsFunc(s.Steps, func(step string) bool { return strings.HasSuffix(step, "abort job") })
			if searched := o.Searched != ""; searched != (aborts && s.Setup.Store != "s3") {
				t.Errorf("searched: %q", o.Searched)
			}
		})
	}
}
