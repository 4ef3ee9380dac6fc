package scenarios_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

var update = flag.Bool("update", false, "rewrite the steps of the catalogue's scenarios from what the search finds")

// A fix turns a bug's committer and setup into the fixed form.
type fix func(*scenarios.Scenario)

func use(committer string, conf ...string) fix {
	return func(s *scenarios.Scenario) {
		s.Committer, s.Conf = committer, map[string]string{}
		for _, setting := range conf {
			key, value, _ := strings.Cut(setting, "=")
			s.Conf[key] = value
		}
	}
}

func uniqueIDs(s *scenarios.Scenario) { s.Setup.IDs = "unique" }

// catalogue has each public bug's fix or, where there was none, the usual way round it.
var catalogue = map[string]fix{
	"hadoop-17258":          use("magic"),
	"hadoop-18012":          use("hadoop-18012-fixed"),
	"hive-17113":            use("hive"),
	"mapreduce-5485":        use("v2"),
	"mapreduce-6275":        use("v2"),
	"mapreduce-7282":        use("v1"),
	"mapreduce-7282-zombie": use("swap"),
	"mapreduce-7331":        use("manifest", "mapreduce.fileoutputcommitter.cleanup.skipped=true"),
	"spark-10063":           use("v1"),
	"spark-24552":           uniqueIDs,
	"spark-26873":           uniqueIDs,
	"spark-27194":           use("spark", "spark.sql.sources.partitionOverwriteMode=dynamic"),
	"spark-29037":           use("manifest"),
	"spark-35106":           use("spark", "commitcheck.spark.custom.locations=true"),
	"spark-4879":            func(s *scenarios.Scenario) { s.Setup.NoCoordinator = false },
	"spark-redshift-151":    use("spark-redshift-151-fixed"),
}

// search is given the scenario's committer and setup, and never its steps.
func search(t *testing.T, s *scenarios.Scenario, guarantees ...model.Guarantee) *check.Report {
	t.Helper()
	newCommitter, err := s.NewCommitter()
	testenv.Must(t, err)
	r, err := jobcheck.Run(t.Context(), jobcheck.Committer{Name: s.Committer, Conf: s.Conf, New: newCommitter},
		jobcheck.Request{Setup: settings.Setup(s.Setup), Guarantees: guarantees})
	testenv.Must(t, err)
	testenv.Must(t, r.Incomplete)
	return r
}

// Of several counterexamples the search may find any, so the scenario is held
// only to what they all share: the guarantee, the phase, and no step to spare.
func TestTheSearchFindsEachPublicBugUnaided(t *testing.T) {
	for ticket := range catalogue {
		t.Run(ticket, func(t *testing.T) {
			s := scenarios.Builtin(ticket)
			r := search(t, s, s.Expect.Broken...)
			i := slices.Index(r.Results[0].PhaseNames(), s.Expect.Phase)
			if i < 0 {
				t.Fatalf("%s does not break in phase %s: %+v", s.Expect.Broken, s.Expect.Phase, r.Results[0])
			}
			example, err := r.Results[0].In(t.Context(), r.Results[0].Phases[i])
			testenv.Must(t, err)
			found := report.Scenario(example)
			checkMinimal(t, found)
			if !*update {
				checkMinimal(t, s)
				return
			}
			found.About = s.About
			testenv.Must(t, os.WriteFile(filepath.Join("builtin", ticket+".yaml"), []byte(found.String()), 0o666))
		})
	}
}

func TestEachFixPassesTheSameSearch(t *testing.T) {
	for ticket, fix := range catalogue {
		t.Run(ticket, func(t *testing.T) {
			s := scenarios.Builtin(ticket)
			fix(s)
			result := search(t, s, s.Expect.Broken...).Results[0]
			// No fix to a store's client closes the window in which manifest moves files.
			onlyTheWindow := ticket == "hadoop-18012" && slices.Equal(result.Phases, []model.Phase{model.CommitJob})
			if result.Verdict != model.Holds && !onlyTheWindow {
				t.Errorf("%s is %s in %v %s\n%s", result.Name, result.Verdict, result.Phases, result.Reason, report.Scenario(result.Counterexample))
			}
		})
	}
}

// checkMinimal requires that s replays, and that it does not with any one step left out.
func checkMinimal(t *testing.T, s *scenarios.Scenario) {
	t.Helper()
	newCommitter, err := s.NewCommitter()
	testenv.Must(t, err)
	err = follow(t, s, newCommitter)
	testenv.Must(t, err)
	for i, step := range s.Steps {
		shorter := *s
		shorter.Steps = slices.Delete(slices.Clone(s.Steps), i, i+1)
		if err := follow(t, &shorter, newCommitter); err == nil {
			t.Errorf("step %d (%s) can be dropped from\n%s", i+1, step, s)
		}
	}
}
