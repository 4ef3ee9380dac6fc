package properties

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

const (
	// Each of rapid's test cases is one run of its state machine, then this many
	// from a seed that it draws: rapid's draws favour short runs and small numbers.
	seededRuns = 20
	// A claim that something breaks gets this many rounds of test cases to show it.
	maxRounds = 20
	// rapid gets this many cases to shrink the job; the run is shrunk afterwards.
	maxShrinkCases = 200
)

// Check runs the committer through jobs, orderings and faults that rapid draws,
// and fails the test with a shrunk counterexample if a run contradicts a claim.
//
// What the setup leaves zero of the job's shape is drawn: 1 to 4 tasks, some of
// them empty; 1 to 3 files and attempts; flat or partitioned; and a new or an
// existing (append) destination. Shapes that the committer refuses are skipped.
// rapid's flags and variables, such as -rapid.seed and -rapid.checks, apply.
// In a benchmark, it reports the states that it judged per second.
func Check(t testing.TB, newCommitter func() committer.Committer, setup Setup, claims ...Claim) {
	t.Helper()
	started := time.Now()
	ctx, cancel := testContext(t)
	defer cancel()
	parts, req, err := flatten(claims, setup)
	if err == nil {
		_, err = settings.Committer.Normal(req.Setup)
	}
	if err != nil {
		t.Fatalf("bad setup: %s", escape.Message(err.Error()))
	}
	c := &checker{ctx: ctx, subject: subject(newCommitter), req: req, claims: parts, shapes: map[settings.Setup]*shape{}}
	for c.round = 0; c.round == 0 || c.round < maxRounds && c.going() && len(c.unshown()) > 0; c.round++ {
		runRapid(t, c.testCase)
	}
	for _, problem := range c.conclude() {
		t.Error(escape.Text(problem))
	}
	if b, ok := t.(*testing.B); ok {
		b.ReportMetric(float64(c.states)/time.Since(started).Seconds(), "states/s")
	}
}

type checker struct {
	ctx     context.Context
	subject check.Subject
	req     check.Request
	claims  []claim
	shapes  map[settings.Setup]*shape
	round   int
	states  int

	refusal, harnessErr error
	// failed is the smallest run that contradicts a claim. All contradict the
	// same one, so that shrinking does not slip to another bug.
	failed      *failedRun
	shrinkCases int
}

// shape is one job that has been drawn.
type shape struct {
	job     *job.Job
	sampler *explore.Sampler
}

type failedRun struct {
	job         *job.Job
	goal        explore.Goal
	transitions []sim.Transition
}

func (f *failedRun) size() int { return f.job.Processes*f.job.Setup.Files<<20 + len(f.transitions) }

func (c *checker) going() bool { return c.failed == nil && c.harnessErr == nil && c.ctx.Err() == nil }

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
	s.Dest = cmp.Or(s.Dest, rapid.SampledFrom([]string{"new", "append"}).Draw(t, "dest"))
	return s
}

// shapeOf returns nil for a job that cannot run.
func (c *checker) shapeOf(setup settings.Setup) *shape {
	if s, known := c.shapes[setup]; known {
		return s
	}
	c.shapes[setup] = nil
	j, err := job.New(c.subject.New, setup, c.req.Checks())
	if _, harnessErr := errors.AsType[sim.HarnessError](err); harnessErr {
		c.harnessErr = err
	} else if err != nil {
		c.refusal = err
	} else {
		c.shapes[setup] = &shape{j, explore.NewSampler(c.ctx, &j.System, c.req.Checks())}
	}
	return c.shapes[setup]
}

func (c *checker) testCase(t *rapid.T) {
	if c.failed != nil {
		c.shrinkCases++
	}
	if c.harnessErr != nil || c.shrinkCases > maxShrinkCases || c.ctx.Err() != nil {
		return
	}
	s := c.shapeOf(drawSetup(t, c.req.Setup))
	if s == nil {
		return
	}
	chance := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), uint64(c.round)))
	failed := false
	c.harnessErr = sim.Catch(func() {
		run := s.sampler.Begin()
		pick := func(t *rapid.T) explore.Pick {
			return func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "") }
		}
		t.Repeat(map[string]func(*rapid.T){
			"advance":  func(t *rapid.T) { run.Advance(pick(t)) },
			"overtake": func(t *rapid.T) { run.Advance(pick(t)); run.Advance(pick(t)) },
			"strike":   func(t *rapid.T) { run.Advance(pick(t)); run.Inject(pick(t)) },
		})
		run.RandomWalk(chance.IntN)
		for i := 0; ; i++ {
			if failed = c.contradicts(s.job, run); failed || i == seededRuns {
				return
			}
			run = s.sampler.Begin()
			run.RandomWalk(chance.IntN)
		}
	})
	if failed {
		t.Fatal(contradicted)
	}
}

func (c *checker) contradicts(j *job.Job, run *explore.Run) bool {
	for _, claim := range c.claims {
		for phase, broken := range run.Broken {
			if claim.breaks || broken&claim.check() == 0 || slices.Contains(claim.phases, model.Phase(phase)) {
				continue
			}
			f := &failedRun{j, explore.Goal{Property: claim.check(), Phase: phase}, run.Transitions}
			if c.failed == nil || c.failed.goal.Property == f.goal.Property && f.size() < c.failed.size() {
				c.failed = f
			}
			if c.failed.goal.Property == f.goal.Property {
				return true
			}
		}
	}
	return false
}

// tested reports whether any run has put the claim to the test.
func (c *checker) tested(claim claim) bool {
	var tested sim.PropertySet
	for _, s := range c.shapes {
		if s != nil && check.NeverApplies(s.job, claim.check()) == "" {
			tested |= s.sampler.Tested
		}
	}
	return tested&claim.check() != 0 && (tested&(job.AllProperties+1) != 0 || !c.waitsForMarker())
}

func (c *checker) waitsForMarker() bool {
	setup, _ := settings.Committer.Normal(c.req.Setup)
	return setup.Reader == "marker"
}

// unshown says what the claims need that no run has yet shown.
func (c *checker) unshown() (problems []string) {
	anyTested := false
	for _, claim := range c.claims {
		tested, broken := c.tested(claim), false
		missing := slices.Clone(claim.phases)
		for _, s := range c.shapes {
			for phase := model.Setup; s != nil && phase <= model.Done; phase++ {
				if s.sampler.Broke(claim.check(), int(phase)) {
					broken, missing = true, slices.DeleteFunc(missing, func(p model.Phase) bool { return p == phase })
				}
			}
		}
		if anyTested = anyTested || tested; !tested && !claim.optional {
			problems = append(problems, claim.name+" was never put to the test")
		} else if claim.breaks && (!broken || len(missing) > 0) {
			problems = append(problems, claim.unbroken(missing))
		}
	}
	if !anyTested && c.refusal != nil {
		return []string{fmt.Sprintf("the committer refuses this job: %v", c.refusal)}
	} else if !anyTested && problems == nil {
		return []string{"nothing was put to the test"}
	}
	return problems
}

// conclude closes the samplers and says what is wrong.
func (c *checker) conclude() (problems []string) {
	for _, s := range c.shapes {
		if s == nil {
			continue
		}
		result := s.sampler.Close(0, c.harnessErr)
		if c.states += result.States; !errors.Is(result.Incomplete, explore.ErrRandom) {
			c.harnessErr = result.Incomplete
		}
	}
	if f := c.failed; f != nil {
		problems = append(problems, failure(check.Explain(context.WithoutCancel(c.ctx), c.subject, f.job, f.goal, f.transitions)))
	}
	if err := cmp.Or(c.harnessErr, context.Cause(c.ctx)); err != nil {
		return append(problems, "unknown: "+err.Error())
	}
	if problems == nil {
		problems = c.unshown()
	}
	return problems
}
