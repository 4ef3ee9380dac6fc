package scenarios_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

func TestEveryBuiltinReplays(t *testing.T) {
	for _, s := range scenarios.Builtins() {
		t.Run(s.Name, func(t *testing.T) {
			testenv.Must(t, follow(t, s, nil))
			if summary, _, _ := strings.Cut(s.About, "\n"); summary == "" || len(summary) > 65 {
				t.Errorf("the first line of about must fit the list command: %q", summary)
			}
			if s.Name != strings.ToLower(s.Name) || len(s.Expect.Broken)+len(s.Expect.Holds) == 0 {
				t.Error("a built-in scenario has a lower-case name, and expects something of a guarantee")
			}
		})
	}
}

func TestBuiltinsAndVariantsAreFoundInAnyLetterCase(t *testing.T) {
	s := scenarios.Builtin("MAPREDUCE-6275")
	s.Committer = strings.ToUpper(s.Committer)
	_, err := s.Replay(t.Context(), nil)
	testenv.Must(t, err)
	if scenarios.Builtin("mapreduce-1") != nil {
		t.Error("found a scenario that does not exist")
	}
}

func TestEveryVariantServesTheCatalogue(t *testing.T) {
	var used []string
	for ticket, fix := range catalogue {
		s := scenarios.Builtin(ticket)
		used = append(used, s.Committer)
		fix(s)
		used = append(used, s.Committer)
	}
	for _, v := range scenarios.Variants() {
		if !slices.Contains(used, v.Name) {
			t.Errorf("nothing uses %s", v.Name)
		}
	}
}

func TestEveryCounterexampleIsMinimalAndSurvivesBeingSaved(t *testing.T) {
	found := 0
	for i, b := range committer.Builtins() {
		setup := []scenarios.Setup{
			{Faults: "error", Attempts: 1, Dest: "overwrite"},
			{Faults: "late,power", Attempts: 1, Store: "local"},
			{Faults: "restart", Attempts: 1, Store: "s3-eventual"},
			{Faults: "kill", Partitions: 1},
		}[(i+i/4)%4]
		if setup.Tasks, setup.Files = 1, 2; b.Name == "magic" {
			setup.Store = "s3"
		}
		for _, result := range search(t, &scenarios.Scenario{Committer: b.Name, Setup: setup}, model.Guarantees()...).Results {
			if result.Counterexample != nil {
				found++
				checkMinimal(t, parse(t, report.Scenario(result.Counterexample).String()))
			}
		}
	}
	if found < 20 {
		t.Errorf("only %d counterexamples were tried", found)
	}
}
