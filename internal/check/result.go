package check

import (
	"context"
	"fmt"
	"math/bits"
	"strings"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

// Result is the verdict on one guarantee or rule.
type Result struct {
	Name    string
	Verdict model.Verdict
	// Reason explains an unknown or n/a verdict.
	Reason string
	// Phases are those with a state that breaks it. The counterexample ends in the first.
	Phases []model.Phase
	Counterexample

	check sim.PropertySet
	job   *job.Job
	runs  map[model.Phase][]sim.Transition
}

// Counterexample is a shrunk run that breaks a guarantee or rule.
type Counterexample struct {
	Scenario *scenarios.Scenario
	Story    string
}

func blankResults(req Request) (results []Result) {
	for _, g := range req.Guarantees {
		results = append(results, Result{Name: string(g), check: job.Property(g)})
	}
	for _, rule := range req.Rules {
		results = append(results, Result{Name: string(rule), check: job.RuleProperty(rule)})
	}
	return results
}

func index(check sim.PropertySet) int { return bits.TrailingZeros32(uint32(check)) }

func conclude(ctx context.Context, subject Subject, j *job.Job, req Request, found *explore.Result) *Report {
	r := &Report{
		Subject: subject, Setup: j.Setup, Incomplete: found.Incomplete, States: found.States, Views: found.Views,
		Assumptions: assumptions(j, found),
	}
	unmarked := j.Setup.Reader == "marker" && found.Tested&(job.AllProperties+1) == 0
	for _, result := range blankResults(req) {
		result.job, result.runs = j, map[model.Phase][]sim.Transition{}
		for _, phase := range found.Phases(index(result.check)) {
			result.Phases = append(result.Phases, model.Phase(phase))
			result.runs[model.Phase(phase)] = found.Violations[index(result.check)][phase]
		}
		result.Verdict, result.Reason = model.NotApplicable, NeverApplies(j, result.check)
		switch {
		case result.Reason != "":
		case result.Phases != nil && !unmarked:
			result.Verdict = model.Broken
			var err error
			if result.Counterexample, err = replayRun(ctx, r.Subject, j, result.check, result.runs[result.Phases[0]]); err != nil {
				result.Verdict, result.Reason, r.Incomplete = model.Unknown, err.Error(), err
			}
		case found.Incomplete != nil:
			result.Verdict, result.Reason = model.Unknown, found.Incomplete.Error()
		case unmarked:
			result.Reason = "no run writes " + model.MarkerName
		case found.Tested&result.check == 0:
			result.Reason = "no run reports success"
		default:
			result.Verdict = model.Holds
		}
		if result.Verdict != model.Broken {
			result.Phases = nil
		}
		r.Results = append(r.Results, result)
	}
	for i := range r.Results {
		if result := &r.Results[i]; r.Incomplete != nil && result.Verdict == model.Holds {
			result.Verdict, result.Reason = model.Unknown, r.Incomplete.Error()
		}
	}
	for _, rule := range model.Rules() {
		if r.Rule == "" && r.Incomplete == nil && !unmarked && found.Phases(index(job.RuleProperty(rule))) == nil {
			r.Rule = rule
		}
	}
	return r
}

// NeverApplies says why the job's setup cannot put the check to the test, if it cannot.
func NeverApplies(j *job.Job, check sim.PropertySet) string {
	switch {
	case check == job.Property(model.KeepsOld) && j.Setup.Dest != "overwrite":
		return "needs --dest overwrite"
	case check == job.Property(model.Durable) && (j.Setup.Store != "local" || !j.Faults.Has(sim.Power) || j.Budget == 0):
		return "needs --store local and the fault power"
	}
	return ""
}

// In returns a counterexample that ends in the given one of the result's phases.
func (r *Result) In(ctx context.Context, subject Subject, phase model.Phase) (Counterexample, error) {
	if phase == r.Phases[0] {
		return r.Counterexample, nil
	}
	return Explain(ctx, subject, r.job, explore.Goal{Property: r.check, Phase: int(phase)}, r.runs[phase])
}

// Explain shrinks a run that meets the goal, and makes it a Counterexample.
func Explain(ctx context.Context, subject Subject, j *job.Job, goal explore.Goal, run []sim.Transition) (Counterexample, error) {
	run, err := explore.Shrink(ctx, &j.System, goal, run)
	if err != nil {
		return Counterexample{}, err
	}
	return replayRun(ctx, subject, j, goal.Property, run)
}

func replayRun(ctx context.Context, subject Subject, j *job.Job, check sim.PropertySet, run []sim.Transition) (Counterexample, error) {
	var last job.Summary
	replayer := trace.Replayer{System: &j.System, Properties: check, Watch: func(s *sim.State, _ *trace.Step) { last = job.Summarize(s) }}
	played, err := replayer.Replay(ctx, trace.Transitions(run))
	if played.Last.Broken == 0 || len(played.Steps) != len(run) {
		if err == nil {
			err = explore.ErrUnconfirmed
		}
		return Counterexample{}, err
	}
	s := &scenarios.Scenario{
		Committer: subject.Name, Class: subject.Class, Conf: subject.Conf, Setup: scenarios.Setup(j.Setup), Steps: played.Lines(),
		Expect: scenarios.Expect{Phase: last.Phase.String(), View: last.Class},
	}
	if guarantees := model.Guarantees(); index(check) < len(guarantees) {
		g := guarantees[index(check)]
		s.Name, s.Expect.Broken = subject.Name+"-"+string(g), []model.Guarantee{g}
		s.About = fmt.Sprintf("%s breaks %s in phase %s.", subject.Name, g, last.Phase)
	} else {
		rule := model.Rules()[index(check)-len(guarantees)]
		s.Name, s.Expect.Misfits = subject.Name+"-"+strings.ReplaceAll(string(rule), " ", "-"), []model.Rule{rule}
		s.About = fmt.Sprintf("%s does not fit the rule %q in phase %s.", subject.Name, rule, last.Phase)
	}
	return Counterexample{s, played.Text(check)}, nil
}

func join(words []string) string {
	if len(words) == 0 {
		return "nothing"
	}
	return strings.Join(words, ", ")
}

// PhaseNames returns the names of the result's phases.
func (r *Result) PhaseNames() []string {
	names := make([]string, len(r.Phases))
	for i, phase := range r.Phases {
		names[i] = phase.String()
	}
	return names
}
