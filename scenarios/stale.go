package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

// searchInstead decides a scenario whose steps no longer fit, so that fixing a
// bug does not break its regression test. It returns the step's own error if the
// file is at fault, or if there is nothing to search for.
func (s *Scenario) searchInstead(ctx context.Context, newCommitter func() committer.Committer, j *job.Job, stale *trace.LineError) (*Outcome, error) {
	req := jobcheck.Request{Setup: j.Setup, Guarantees: slices.Concat(s.Expect.Broken, s.Expect.Holds), Rules: s.Expect.Misfits}
	req.MaxMemory = check.DefaultMaxMemory
	if len(req.Guarantees)+len(req.Rules) == 0 || !couldEverHappen(j, s.Steps[stale.Index]) {
		return nil, s.at(stale)
	}
	if j.Processes > sim.MaxSet {
		return nil, fmt.Errorf("%w\nand the job is too large to search instead", s.at(stale))
	}
	r, err := jobcheck.Run(ctx, jobcheck.Committer{Name: s.Committer, New: newCommitter}, req)
	if err != nil {
		return nil, err
	}
	if r.Any(model.Unknown) {
		return nil, fmt.Errorf("%w\nand the search in its place could not finish: %w", s.at(stale), sim.HarnessError(r.Incomplete.Error()))
	}

	var tested, broken sim.PropertySet
	var example *check.Counterexample
	for _, result := range r.Results {
		property := sim.PropertiesNamed(j.Properties, result.Name)
		if result.Tested {
			tested |= property
		}
		if result.Verdict == model.Broken {
			broken |= property
			example = cmp.Or(example, result.Counterexample)
		}
	}
	steps := []string{"all: run"}
	if example != nil {
		steps = example.Steps
	}
	o, _, err := s.follow(ctx, j, steps)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	o.Found = steps
	o.Searched = check.SearchedInstead(fmt.Errorf("%w: %w", check.ErrStale, s.at(stale)))
	o.Broken = guaranteesIn(broken | job.Property(o.Broken...))
	o.Unmet = s.Expect.unmetProperties(tested, broken)
	return o, nil
}

// at names the step's line, if the scenario came from a file.
func (s *Scenario) at(stale *trace.LineError) error {
	if len(s.stepLines) != len(s.Steps) {
		return fmt.Errorf("%s: %w", s.Name, stale)
	}
	return fmt.Errorf("%s:%d: %s", s.Name, s.stepLines[stale.Index], stale.Problem)
}

// couldEverHappen reports whether some committer could take the step in this job.
// One that names no process, no operation, or a fault that is off, is a mistake.
func couldEverHappen(j *job.Job, step string) bool {
	actors := []string{"machine", "reader"}
	for p := range j.Processes {
		actors = append(actors, j.Name(p))
	}
	verbs := slices.Concat(j.Setup.FaultNames(), strings.Fields("run start launch ask collect abort report land lag create mkdirs"))
	for v := store.Stat; v <= store.AbortUpload; v++ {
		verbs = append(verbs, v.String())
	}
	who, what, _ := strings.Cut(strings.ToLower(step), ":")
	verb, _, _ := strings.Cut(strings.TrimSpace(what), " ")
	return slices.Contains(actors, strings.TrimSpace(who)) && slices.Contains(verbs, verb)
}
