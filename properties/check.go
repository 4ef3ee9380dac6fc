package properties

import (
	"cmp"
	"errors"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/scenarios"
)

// Check runs the committer through jobs, interleavings and faults that rapid
// draws, and fails the test with a shrunk counterexample if a run contradicts a
// claim. Its coverage is sampled, so a pass proves nothing.
//
// What the setup leaves zero of the job's shape is drawn: 1 to 4 tasks, some of
// them empty; 1 to 3 files and attempts; flat or partitioned; and a new or an
// existing (append) destination. Shapes that the committer refuses are skipped.
//
// It is a call of rapid.Check: -rapid.seed, -rapid.checks and the other flags
// apply, and a failure ends the test and leaves rapid's file of draws under
// testdata/rapid. In a benchmark, it reports the states that it judged per second.
func Check(t testing.TB, newCommitter func() committer.Committer, setup Setup, claims ...Claim) {
	t.Helper()
	parts, req, err := flatten(claims, setup)
	if err == nil {
		_, err = settings.Committer.Normal(req.Setup)
	}
	if err != nil {
		t.Fatalf("bad setup: %s", escape.Message(err.Error()))
	}
	jobs := map[settings.Setup]*check.Simulation{}
	sample(t, parts, func(t *rapid.T) (*check.Simulation, error) {
		drawn := req
		drawn.Setup = drawSetup(t, req.Setup)
		if known := jobs[drawn.Setup]; known != nil {
			return known, nil
		}
		simulation, _, err := jobcheck.Simulate(custom(newCommitter), drawn)
		if _, cannotRun := errors.AsType[sim.HarnessError](err); err != nil && !cannotRun {
			err = fmt.Errorf("the committer refuses this job: %w", err)
		}
		jobs[drawn.Setup] = simulation
		return simulation, err
	})
}

func drawSetup(t *rapid.T, s settings.Setup) settings.Setup {
	if s.Tasks == 0 {
		s.Tasks = rapid.IntRange(max(s.EmptyTasks, 1), max(s.EmptyTasks, 4)).Draw(t, "tasks")
		if s.EmptyTasks == 0 && rapid.IntRange(0, 3).Draw(t, "sparse") == 3 {
			s.EmptyTasks = rapid.IntRange(1, s.Tasks).Draw(t, "empty tasks")
		}
	}
	s.Files = cmp.Or(s.Files, rapid.IntRange(1, 3).Draw(t, "files"))
	s.Attempts = cmp.Or(s.Attempts, rapid.IntRange(1, 3).Draw(t, "attempts"))
	s.Partitions = cmp.Or(s.Partitions, rapid.IntRange(0, 2).Draw(t, "partitions"))
	s.Dest = cmp.Or(s.Dest, rapid.SampledFrom([]string{scenarios.New, scenarios.Append}).Draw(t, "dest"))
	return s
}
