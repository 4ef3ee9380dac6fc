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
// of every run, so a file that spells out that delete must end in "all: run".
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
			abort := slices.IndexFunc(s.Steps, func(step string) bool { return strings.HasSuffix(step, "abort job") })
			if abort >= 0 && s.Setup.Store != "s3" {
				if _, err := s.Replay(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "the choices are") {
					t.Errorf("a stale step gave %v", err)
				}
				s.Steps = append(s.Steps[:abort+1], "all: run")
			}
			_, err = s.Replay(t.Context(), nil)
			testenv.Must(t, err)
		})
	}
}
