package properties

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/scenarios"
)

// Replay makes a regression test of a saved counterexample, with no need to edit
// the file: it fails while the bug is there, and passes once that is fixed.
//
// It runs the file's steps first. If they contradict no claim, or no longer fit
// the code, it goes on as Prove does under the file's setup. With no claims, it
// claims that what the file speaks of holds.
func Replay(t testing.TB, newCommitter func() committer.Committer, scenarioFile string, claims ...Claim) *Report {
	t.Helper()
	ctx, cancel := testContext(t)
	defer cancel()
	s, err := scenarios.Load(scenarioFile)
	if err == nil && (s.Function != "" || s.Program != "") {
		err = fmt.Errorf("%s is no run of a committer", s.Name)
	}
	if err == nil && len(claims) == 0 {
		claims, err = claimsOf(s)
	}
	if err != nil {
		t.Fatal(escape.Message(err.Error()))
	}
	parts, req, err := flatten(claims, s.Setup)
	if err != nil {
		t.Fatalf("bad setup: %s", escape.Message(err.Error()))
	}
	simulation, _, err := jobcheck.Simulate(custom(newCommitter), req)
	if err != nil {
		t.Fatal(escape.Message(err.Error()))
	}
	r, err := simulation.Follow(ctx, s.Steps)
	if err != nil && !errors.Is(err, check.ErrStale) {
		t.Fatalf("unknown: %s", escape.Message(err.Error()))
	}
	if r != nil {
		for _, c := range parts {
			c.optional = true // one run need not put every claim to the test
			if problem := c.against(r); problem != "" {
				t.Error(escape.Text(problem))
				jobcheck.Illustrate(r, custom(newCommitter), req)
				return &Report{r}
			}
		}
	}
	t.Log(escape.Message(check.SearchedInstead(err)))
	return Prove(t, newCommitter, s.Setup, claims...)
}

// claimsOf claims that what a committer's scenario speaks of is as it should be.
func claimsOf(s *scenarios.Scenario) ([]Claim, error) {
	guarantees := slices.Concat(s.Expect.Broken, s.Expect.Holds)
	if len(guarantees)+len(s.Expect.Misfits) == 0 {
		return nil, fmt.Errorf("%s expects nothing of any guarantee or rule, so give a claim", s.Name)
	}
	claims := []Claim{Holds(guarantees...)}
	for _, rule := range s.Expect.Misfits {
		claims = append(claims, Fits(rule))
	}
	return claims, nil
}
