package scenarios

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

// Outcome is what came of a scenario.
type Outcome struct {
	// Searched is "" if the scenario's steps were followed. Otherwise it says
	// which no longer fits the code. Every run of the setup was then searched for
	// the guarantees and rules in Expect, and the other fields tell of a run that
	// breaks one or, if none does, of a run without faults.
	Searched string
	// Found are the steps of that run.
	Found []string
	// Story tells the run, and what is wrong at its end.
	Story string
	// Broken has the guarantees that some state broke.
	Broken []model.Guarantee
	// Phase, View and Restored are as in Expect.
	Phase    string
	View     model.Class
	Restored bool
	// Unmet has a sentence for each expectation that the run did not meet.
	Unmet []string
}

// ErrUnmet is the error of a replay that ran to its end, but not as expected.
var ErrUnmet = errors.New("not as expected")

// Replay runs a committer's scenario on real code: on the committer that it
// names if newCommitter is nil. If the steps no longer fit the code, it falls
// back to the search; see [Outcome]. The error is ErrUnmet, with an Outcome, or
// else says why there is none.
func (s *Scenario) Replay(ctx context.Context, newCommitter func() committer.Committer) (*Outcome, error) {
	if err := s.needsOtherCode(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	var err error
	if newCommitter == nil {
		newCommitter, err = s.NewCommitter()
		if err != nil {
			return nil, err
		}
	}
	j, err := job.New(newCommitter, settings.Setup(s.Setup), job.AllProperties)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	o, played, err := s.follow(ctx, j, s.Steps)
	switch stale, isStale := errors.AsType[*trace.LineError](err); {
	case isStale:
		o, err = s.searchInstead(ctx, newCommitter, j, stale)
		if err != nil {
			return nil, err
		}
	case err != nil:
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	default:
		o.Unmet = slices.Concat(s.Expect.unmetProperties(played.Tested, played.Broken), s.Expect.unmetLastState(o))
	}
	if len(o.Unmet) > 0 {
		return o, fmt.Errorf("%s: %w: %s", s.Name, ErrUnmet, strings.Join(o.Unmet, "; "))
	}
	return o, nil
}

// needsOtherCode says what replays a scenario for which a committer is not enough.
func (s *Scenario) needsOtherCode() error {
	switch {
	case s.Function != "":
		return errors.New("it is a run of a Go function; in that function's test, give its steps to properties.Crash.Replay")
	case s.Program != "":
		return errors.New("it is a run of a program; give the file to commitcheck record --replay")
	case slices.ContainsFunc(slices.Concat(s.Expect.Broken, s.Expect.Holds), func(g model.Guarantee) bool { return !slices.Contains(model.Guarantees(), g) }):
		return errors.New("it speaks of a test's own invariant; give the file and the invariant to properties.Replay")
	}
	return nil
}

func (s *Scenario) follow(ctx context.Context, j *job.Job, steps []string) (*Outcome, *trace.Trace, error) {
	o := new(Outcome)
	script := func(state *sim.State, take func(sim.Transition)) error {
		err := trace.Follow(steps)(state, take)
		last := job.Summarize(state)
		o.Phase = last.Phase.String()
		o.View = last.Class
		o.Restored = last.Restored
		return err
	}
	played, err := trace.Replayer{System: &j.System, Properties: job.AllProperties}.Replay(ctx, script)
	o.Broken = guaranteesIn(played.Broken)
	o.Story = played.Text(job.Property(s.Expect.Broken...) | job.Property(s.Expect.Holds...) | job.RuleProperty(s.Expect.Misfits...))
	return o, played, err
}

func guaranteesIn(set sim.PropertySet) (list []model.Guarantee) {
	for _, g := range model.Guarantees() {
		if set&job.Property(g) != 0 {
			list = append(list, g)
		}
	}
	return list
}

func (e *Expect) unmetProperties(tested, broken sim.PropertySet) (unmet []string) {
	for _, g := range e.Broken {
		if broken&job.Property(g) == 0 {
			unmet = append(unmet, fmt.Sprintf("%s should break, and held", g))
		}
	}
	for _, g := range e.Holds {
		if broken&job.Property(g) != 0 {
			unmet = append(unmet, fmt.Sprintf("%s should hold, and broke", g))
		} else if tested&job.Property(g) == 0 {
			unmet = append(unmet, fmt.Sprintf("%s should hold, and the run never put it to the test", g))
		}
	}
	for _, r := range e.Misfits {
		if broken&job.RuleProperty(r) == 0 {
			unmet = append(unmet, fmt.Sprintf("some view should not fit the rule %q, and all did", r))
		}
	}
	return unmet
}

func (e *Expect) unmetLastState(o *Outcome) (unmet []string) {
	if e.Phase != "" && e.Phase != o.Phase {
		unmet = append(unmet, fmt.Sprintf("the last phase should be %s, and was %s", e.Phase, o.Phase))
	}
	if e.View != "" && e.View != o.View {
		unmet = append(unmet, fmt.Sprintf("the last view should be %s, and was %s", e.View, o.View))
	}
	if e.Restored != nil && *e.Restored != o.Restored {
		unmet = append(unmet, fmt.Sprintf("restored should be %v, and was %v", *e.Restored, o.Restored))
	}
	return unmet
}
