package scenarios

import (
	"context"
	"errors"
	"fmt"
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

// Replay runs the scenario on real code: on the committer that it names if
// newCommitter is nil. The error is ErrUnmet, with an Outcome, or else says why
// the steps could not be followed, as when the committer has changed.
func (s *Scenario) Replay(ctx context.Context, newCommitter func() committer.Committer) (*Outcome, error) {
	var err error
	if newCommitter == nil {
		if newCommitter, err = s.NewCommitter(); err != nil {
			return nil, err
		}
	}
	j, err := job.New(newCommitter, settings.Setup(s.Setup), job.AllProperties)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	var last job.Summary
	replayer := trace.Replayer{System: &j.System, Properties: job.AllProperties, Watch: func(s *sim.State, _ *trace.Step) { last = job.Summarize(s) }}
	played, err := replayer.Replay(ctx, trace.Follow(s.Steps))
	if stale, ok := errors.AsType[*trace.LineError](err); ok && len(s.stepLines) == len(s.Steps) {
		return nil, fmt.Errorf("%s:%d: %s", s.Name, s.stepLines[stale.Index], stale.Problem)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}

	o := &Outcome{Phase: last.Phase.String(), View: last.Class, Restored: last.Restored}
	for _, g := range model.Guarantees() {
		if played.Broken&job.Property(g) != 0 {
			o.Broken = append(o.Broken, g)
		}
	}
	explained := job.Property(s.Expect.Broken...) | job.Property(s.Expect.Holds...) | job.RuleProperty(s.Expect.Misfits...)
	o.Story = played.Text(explained)
	if o.Unmet = s.Expect.unmet(o, played.Tested, played.Broken); o.Unmet != nil {
		return o, fmt.Errorf("%s: %w: %s", s.Name, ErrUnmet, strings.Join(o.Unmet, "; "))
	}
	return o, nil
}

func (e *Expect) unmet(o *Outcome, tested, broken sim.PropertySet) (unmet []string) {
	want := func(met bool, format string, args ...any) {
		if !met {
			unmet = append(unmet, fmt.Sprintf(format, args...))
		}
	}
	for _, g := range e.Broken {
		want(broken&job.Property(g) != 0, "%s should break, and held", g)
	}
	for _, g := range e.Holds {
		want(broken&job.Property(g) == 0, "%s should hold, and broke", g)
		want(tested&job.Property(g) != 0, "%s should hold, and the run never put it to the test", g)
	}
	for _, r := range e.Misfits {
		want(broken&job.RuleProperty(r) != 0, "some view should not fit the rule %q, and all did", r)
	}
	want(e.Phase == "" || e.Phase == o.Phase, "the last phase should be %s, and was %s", e.Phase, o.Phase)
	want(e.View == "" || e.View == o.View, "the last view should be %s, and was %s", e.View, o.View)
	want(e.Restored == nil || *e.Restored == o.Restored, "restored should be %v, and was %v", !o.Restored, o.Restored)
	return unmet
}
