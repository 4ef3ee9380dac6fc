package properties_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
	"github.com/commitcheck/commitcheck/scenarios"
)

func TestASavedCounterexampleFailsUntilTheBugIsFixed(t *testing.T) {
	found, err := properties.Explore(t.Context(), committer.V2, properties.Setup{Tasks: 1}, model.ExactlyOnce)
	testenv.Must(t, err)
	file := filepath.Join(t.TempDir(), "duplicate.yaml")
	testenv.Must(t, os.WriteFile(file, []byte(found.Counterexample(model.ExactlyOnce).String()), 0o666))

	for name, c := range map[string]struct {
		committer func() committer.Committer
		verdict   model.Verdict
		coverage  model.Coverage
	}{
		"as it was":              {committer.V2, model.Broken, model.Sampled}, // the one saved run
		"fixed":                  {committer.V1, model.Holds, model.Exhaustive},
		"changed, and not fixed": {func() committer.Committer { return committer.Null{} }, model.Broken, model.Exhaustive},
	} {
		heard := &overheard{TB: t}
		r := properties.Replay(heard, c.committer, file)
		if r.Verdict(model.ExactlyOnce) != c.verdict || r.Coverage() != c.coverage || strings.Contains(heard.errors, "breaks exactly-once") != (c.verdict == model.Broken) {
			t.Errorf("%s: %s\n%s", name, heard.errors, r)
		}
	}
}

func TestACounterexamplesFilesComeBackAsAFaultfs(t *testing.T) {
	setup := properties.Setup{Tasks: 1, Attempts: 1, Store: scenarios.HDFS, Dest: scenarios.New, Reader: model.Listing, Faults: scenarios.Faults()}
	r := properties.Prove(t, committer.V1, setup, properties.Breaks(model.AllOrNothing), properties.Holds(model.Hidden))
	files := r.Files(model.AllOrNothing)
	testenv.Must(t, files.RemoveAll("/out/_temporary"))
	if left := files.Files(); len(left) != 1 || left["/out/part-00000-J1-f0-a0"] == "" {
		t.Errorf("deleting _temporary leaves %q", left)
	}
	if len(r.Files(model.AllOrNothing).Files()) == 1 || r.Files(model.Hidden) != nil {
		t.Error("each call must give a fresh copy, and only for what is broken")
	}
}

func TestEveryOutputStatesItsCoverage(t *testing.T) {
	r := properties.Prove(t, committer.V1, properties.Setup{Tasks: 1}, properties.Breaks(model.AllOrNothing))
	var json, junit, html strings.Builder
	testenv.Must(t, r.WriteJSON(&json))
	testenv.Must(t, r.WriteJUnit(&junit))
	testenv.Must(t, r.WriteHTML(t.Context(), &html))
	for want, got := range map[string]string{
		"Coverage: exhaustive.":              r.String(),
		`"coverage":"exhaustive"`:            json.String(),
		`name="coverage" value="exhaustive"`: junit.String(),
		"coverage exhaustive.":               html.String(),
	} {
		if !strings.Contains(got, want) || !strings.Contains(got, "breaks all-or-nothing") {
			t.Errorf("no %s, or no counterexample, in %.2000s", want, got)
		}
	}
}

func TestABudgetBelowNoneIsRefused(t *testing.T) {
	if _, err := properties.Explore(t.Context(), committer.V1, properties.Setup{Budget: -7}); err == nil || !strings.Contains(err.Error(), "budget: -7") {
		t.Errorf("got %v", err)
	}
}

func TestTheCoverageSaysWhenNotEveryPowerLossWasTried(t *testing.T) {
	for files, sampled := range map[int]bool{1: false, 6: true} {
		r, err := properties.Explore(t.Context(), committer.V2, properties.Setup{Tasks: 1, Attempts: 1, Files: files, Store: "local", Faults: "power"})
		testenv.Must(t, err)
		var json strings.Builder
		testenv.Must(t, r.WriteJSON(&json))
		if strings.Contains(r.String(), "than 8") != sampled || strings.Contains(json.String(), `"sampled_power":true`) != sampled {
			t.Errorf("%d files: %s", files, r)
		}
	}
}
