// Package check puts a committer and a setup through a search or a single run,
// and turns what happens into verdicts and counterexamples.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// Subject is the committer under test.
type Subject struct {
	// Name is what reports call it; Why says how configuration chose it, if it did.
	Name, Why string
	// Class and Conf are what a scenario needs to build it again.
	Class string
	Conf  map[string]string
	New   func() committer.Committer
	// Err, if set, reports a failure of whatever the committer runs on.
	Err func() error
}

// Request says what to check, and how hard.
type Request struct {
	Setup      settings.Setup
	Guarantees []model.Guarantee
	// Rules get a result of their own. The others are only tried for Report.Rule.
	Rules []model.Rule
	// Random replaces the search with runs chosen by Seed. 0 Runs is a few seconds' worth.
	Random bool
	Runs   int
	Seed   uint64
	// Threads, MaxMemory and Progress are as in explore.Options.
	Threads   int
	MaxMemory int64
	Progress  func(states int)
}

// Checks returns those that get a result.
func (r Request) Checks() sim.PropertySet {
	return job.Property(r.Guarantees...) | job.RuleProperty(r.Rules...)
}

// Report is all that is known of one committer under one setup.
type Report struct {
	Subject Subject
	Setup   settings.Setup
	// Refusal is why the committer does not run under this setup, if it does not.
	Refusal string
	// Incomplete is why some states may have been missed; see explore.Result.
	Incomplete    error
	States, Views int
	Elapsed       time.Duration
	// Rule is the strictest that fits all views of a complete search, or "".
	Rule        model.Rule
	Assumptions []string
	Results     []Result
}

// Run checks the subject. The error is a *settings.Error; a refusal or
// trouble is part of the report.
func Run(ctx context.Context, subject Subject, req Request) (*Report, error) {
	started := time.Now()
	setup, err := settings.Committer.Normal(req.Setup)
	if err != nil {
		return nil, err
	}
	j, err := job.New(subject.New, setup, req.Checks())
	if err != nil {
		r := &Report{Subject: subject, Setup: setup}
		r.giveUp(req, err)
		return r, nil
	}
	o := explore.Options{
		Properties: req.Checks(), Side: job.RuleProperty(model.Rules()...) &^ req.Checks(),
		Threads: req.Threads, MaxMemory: req.MaxMemory, Progress: req.Progress,
	}
	var found *explore.Result
	var shorter map[sim.PropertySet]Counterexample
	if req.Random {
		shorter, o.Side = fromSmallerJob(ctx, subject, req, setup), 0
		for check := range shorter {
			o.Properties, o.Side = o.Properties&^check, o.Side|check
		}
		files := setup.Jobs * setup.Tasks * setup.Attempts * setup.Files
		found = explore.Sample(ctx, &j.System, o, req.Seed, cmp.Or(req.Runs, min(max(40_000/files, 3), 1000)))
	} else {
		found = explore.Search(ctx, &j.System, o)
	}
	if subject.Err != nil && subject.Err() != nil && ctx.Err() == nil {
		found.Incomplete = sim.HarnessError(subject.Err().Error())
	}
	r := conclude(context.WithoutCancel(ctx), subject, j, req, found)
	for i, result := range r.Results {
		if c, ok := shorter[result.check]; ok && result.Verdict == model.Broken {
			r.Results[i].Counterexample = c
		}
	}
	r.Elapsed = time.Since(started)
	return r, nil
}

// fromSmallerJob returns the counterexamples that chance finds in a small job of
// the same kind. One from a large job must tell of every task, and is slow to shrink.
func fromSmallerJob(ctx context.Context, subject Subject, req Request, setup settings.Setup) map[sim.PropertySet]Counterexample {
	const tasks, files = 2, 2
	if setup.Tasks*setup.Files <= 4*tasks*files {
		return nil
	}
	req.Setup, req.Runs, req.Progress = setup, 0, nil
	req.Setup.Tasks, req.Setup.Files = min(setup.Tasks, tasks), min(setup.Files, files)
	req.Setup.EmptyTasks = setup.EmptyTasks * req.Setup.Tasks / setup.Tasks
	r, _ := Run(ctx, subject, req) // the setup is as valid as the larger one
	found := map[sim.PropertySet]Counterexample{}
	for _, result := range r.Results {
		if result.Verdict == model.Broken {
			result.Scenario.About = strings.TrimSuffix(result.Scenario.About, ".") + ", shown on a smaller job."
			found[result.check] = result.Counterexample
		}
	}
	return found
}

// giveUp fills in the results of a job that never ran.
func (r *Report) giveUp(req Request, err error) {
	verdict := model.Unknown
	if _, refused := errors.AsType[job.Refusal](err); refused {
		r.Refusal, verdict = err.Error(), model.NotApplicable
	} else {
		r.Incomplete = err
	}
	for _, result := range blankResults(req) {
		result.Verdict, result.Reason = verdict, err.Error()
		r.Results = append(r.Results, result)
	}
}

// Random reports whether the only reason for unknown verdicts is that the runs
// were chosen by chance.
func (r *Report) Random() bool { return errors.Is(r.Incomplete, explore.ErrRandom) }

// Result returns that of the named guarantee or rule, or nil.
func (r *Report) Result(name string) *Result {
	for i := range r.Results {
		if r.Results[i].Name == name {
			return &r.Results[i]
		}
	}
	return nil
}

// Any reports whether some result has the verdict.
func (r *Report) Any(verdict model.Verdict) bool {
	for _, result := range r.Results {
		if result.Verdict == verdict {
			return true
		}
	}
	return false
}

func assumptions(j *job.Job, found *explore.Result) []string {
	s := j.Setup
	list := []string{fmt.Sprintf("a total crash can come in any state; scratch is %s", join(j.Scratch))}
	add := func(applies bool, text string) {
		if applies {
			list = append(list, text)
		}
	}
	add(j.Traits.Reader != nil && s.Reader == "listing", "output is read with the committer's own reader")
	add(j.Faults.Has(sim.Kill) && s.Attempts > 1, "kills can take all but one of a task's attempts")
	add(j.Faults.Has(sim.Kill) && s.Attempts == 1, "no attempt is killed, since each task has only one")
	add(j.Faults&^sim.Kill.Set() != 0 || s.Store == "s3-eventual", fmt.Sprintf("a run has at most %d of the faults other than kill", j.Budget))
	add(j.Faults.Has(job.FaultRestart) && j.Recovers, "a restarted driver recovers the tasks that had reported")
	add(j.Faults.Has(job.FaultRestart) && !j.Recovers, "a restarted driver runs the whole job again under the same write id")
	add(j.Faults.Has(sim.Power) && s.Store == "local" && !found.SampledPower, "power loss drops any subset of the unsynced changes")
	add(j.Faults.Has(sim.Power) && s.Store != "local", "power loss is only a total crash here, since this store loses nothing that it has acknowledged")
	add(found.SampledPower, "power loss drops any subset of a few unsynced changes; of many, any suffix and at most one earlier change")
	add(j.Traits.Uncoordinated || s.NoCoordinator, "attempts commit without asking a coordinator")
	return list
}
