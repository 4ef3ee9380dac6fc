package properties

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// rapid.Check can show only that a claim is false. One that something breaks
// gets this many more test cases in which to come true.
const maxWitnessCases = 4000

// drawSubject draws what a test case runs. It returns the same pointer for the
// same subject. An error is a sim.HarnessError, or else skips the case.
type drawSubject func(*rapid.T) (*check.Simulation, error)

// sampling is one call of sample.
type sampling struct {
	ctx      context.Context
	claims   []claim
	draw     drawSubject
	samplers map[*check.Simulation]*explore.Sampler

	skipped, harnessErr error
	// failed is the latest run to contradict a claim. rapid runs the smallest last.
	failed *failedRun
}

type failedRun struct {
	subject     *check.Simulation
	goal        explore.Goal
	transitions []sim.Transition
}

// sample has rapid draw subjects and their runs, and holds each run to the claims.
func sample(t testing.TB, claims []claim, draw drawSubject) {
	t.Helper()
	ctx, cancel := testContext(t)
	defer cancel()
	s := &sampling{ctx: ctx, claims: claims, draw: draw, samplers: map[*check.Simulation]*explore.Sampler{}}
	defer s.conclude(t, time.Now()) // rapid.Check does not return if it fails

	rapid.Check(t, func(t *rapid.T) {
		s.testCase(t, func(c claim) { t.Fatalf("a run breaks %s", c.name) })
	})
	witness := rapid.Custom(func(t *rapid.T) bool {
		s.testCase(t, func(claim) {})
		return rapid.Bool().Draw(t, "") // a generator must draw, even if the case did not
	})
	for seed := 0; seed < maxWitnessCases && s.failed == nil && !s.stopped() && len(s.unshown()) > 0; seed++ {
		witness.Example(seed)
	}
}

func (s *sampling) stopped() bool { return s.harnessErr != nil || s.ctx.Err() != nil }

// testCase is the state machine: rapid chooses who moves, how far, and where a
// fault comes. A run that has ended gives way to another of the same subject.
func (s *sampling) testCase(t *rapid.T, contradicted func(claim)) {
	if s.stopped() {
		return // code that hangs or is not deterministic cannot be shrunk
	}
	subject, err := s.draw(t)
	if _, cannotRun := errors.AsType[sim.HarnessError](err); cannotRun {
		s.harnessErr = err
	} else if err != nil {
		s.skipped = err
	}
	if err != nil {
		return
	}
	if s.samplers[subject] == nil {
		s.samplers[subject] = explore.NewSampler(s.ctx, subject.System, subject.Wanted)
	}
	s.harnessErr = sim.Catch(func() {
		run := s.samplers[subject].Begin()
		invariant := func(*rapid.T) {
			if c, ok := s.contradiction(subject, run); ok {
				contradicted(c)
			}
		}
		finish := func(t *rapid.T) {
			drawSteps(t, run, run.RandomWalk)
			invariant(t)
			run = s.samplers[subject].Begin()
		}
		t.Repeat(map[string]func(*rapid.T){
			"advance":    func(t *rapid.T) { drawSteps(t, run, run.Advance) },
			"inject":     func(t *rapid.T) { drawSteps(t, run, run.Advance, run.Inject) },
			"finish":     finish,
			"finish two": func(t *rapid.T) { finish(t); finish(t) },
			"":           invariant,
		})
		finish(t)
	})
}

// choices has a generator for each small number of choices, to spare making them anew.
var choices = func() (all [64]*rapid.Generator[int]) {
	for n := 1; n < len(all); n++ {
		all[n] = rapid.IntRange(0, n-1)
	}
	return all
}()

// drawSteps extends the run with rapid making every choice. They count as one
// draw, the run's length, so that rapid's log of a failure stays short.
func drawSteps(t *rapid.T, run *explore.Run, extensions ...func(explore.Pick)) {
	rapid.Custom(func(t *rapid.T) int {
		for _, extend := range extensions {
			extend(func(n int) int {
				if n < len(choices) {
					return choices[n].Draw(t, "")
				}
				return rapid.IntRange(0, n-1).Draw(t, "")
			})
		}
		return len(run.Transitions)
	}).Draw(t, "steps so far")
}

// contradiction returns a claim that the run has contradicted, and notes the run.
func (s *sampling) contradiction(subject *check.Simulation, run *explore.Run) (claim, bool) {
	for _, c := range s.claims {
		property := sim.PropertiesNamed(subject.System.Properties, c.name)
		for phase, broken := range run.Broken {
			if broken&property != 0 && !c.breaks && !slices.Contains(c.phases, model.Phase(phase)) {
				s.failed = &failedRun{subject, explore.Goal{Property: property, Phase: phase}, run.Transitions}
				return c, true
			}
		}
	}
	return claim{}, false
}

// unshown says what the claims need that no run has yet shown.
func (s *sampling) unshown() (problems []string) {
	anyTested := false
	for _, c := range s.claims {
		tested, brokenIn := s.evidence(c)
		missing := slices.DeleteFunc(slices.Clone(c.phases), func(p model.Phase) bool { return slices.Contains(brokenIn, p) })
		anyTested = anyTested || tested
		switch {
		case !tested && !c.optional:
			problems = append(problems, c.name+" was never put to the test")
		case c.breaks && (brokenIn == nil || len(missing) > 0):
			problems = append(problems, c.unbroken(missing))
		}
	}
	switch {
	case !anyTested && s.skipped != nil:
		return []string{s.skipped.Error()}
	case !anyTested && problems == nil:
		return []string{"nothing was put to the test"}
	}
	return problems
}

// evidence reports whether any run has put the claim to the test, and in which phases any has broken it.
func (s *sampling) evidence(c claim) (tested bool, brokenIn []model.Phase) {
	for subject, sampler := range s.samplers {
		findings := subject.Findings(&sampler.Result, 1)
		property := sim.PropertiesNamed(findings.Properties, c.name)
		tested = tested || findings.Tests(property)
		for phase, broken := range findings.Broken {
			if broken&property != 0 {
				brokenIn = append(brokenIn, model.Phase(phase))
			}
		}
	}
	return tested, brokenIn
}

// conclude closes the samplers, which audits the code for determinism, and says what is wrong.
func (s *sampling) conclude(t testing.TB, started time.Time) {
	t.Helper()
	states := 0
	for _, sampler := range s.samplers {
		result := sampler.Close(0, s.harnessErr)
		states += result.States
		if !errors.Is(result.Incomplete, explore.ErrRandom) {
			s.harnessErr = result.Incomplete
		}
	}
	if b, ok := t.(*testing.B); ok {
		b.ReportMetric(float64(states)/time.Since(started).Seconds(), "states/s")
	}
	var problems []string
	if f := s.failed; f != nil {
		problems = append(problems, failure(f.subject.Shrink(context.WithoutCancel(s.ctx), f.goal, f.transitions)))
	}
	if err := cmp.Or(s.harnessErr, context.Cause(s.ctx)); err != nil {
		problems = append(problems, "unknown: "+err.Error())
	}
	if problems == nil {
		problems = s.unshown()
	}
	for _, problem := range problems {
		t.Error(escape.Text(problem))
	}
	if problems == nil {
		t.Logf("Coverage: %s. No claim was contradicted in %d states, which proves nothing.", model.Sampled, states)
	}
}
