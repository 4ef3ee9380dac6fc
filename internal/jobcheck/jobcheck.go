// Package jobcheck puts a committer through simulated jobs: a search for its
// verdicts, or one run without faults for its crash points and its cost.
package jobcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// Committer is the committer under test.
type Committer struct {
	// Name, Why, Class and Conf are as in check.Subject.
	Name, Why, Class string
	Conf             map[string]string
	New              func() committer.Committer
	// Err, if set, reports a failure of whatever the committer runs on.
	Err func() error
}

// Subject returns the committer under a normal setup, as reports name it.
func (c Committer) Subject(setup settings.Setup) check.Subject {
	return check.Subject{Kind: settings.Committer, Name: c.Name, Why: c.Why, Class: c.Class, Conf: c.Conf, Setup: setup}
}

// harnessError returns the failure of what the committer runs on, if there is one.
func (c Committer) harnessError() error {
	if c.Err != nil && c.Err() != nil {
		return sim.HarnessError(c.Err().Error())
	}
	return nil
}

// Request says what to check, and how hard. With Random, 0 Runs is a few seconds' worth.
type Request struct {
	Setup      settings.Setup
	Guarantees []model.Guarantee
	// Rules get a result of their own. The others are only tried for Report.Rule.
	Rules []model.Rule
	// Invariants together decide model.Invariant, which must be among the Guarantees.
	Invariants []job.Invariant
	check.Options
}

// Simulate prepares a job in which the request's properties can be evaluated.
// The error is as for job.New.
func Simulate(c Committer, req Request) (*check.Simulation, *job.Job, error) {
	wanted := job.Property(req.Guarantees...) | job.RuleProperty(req.Rules...)
	j, err := job.New(c.New, req.Setup, wanted, req.Invariants...)
	if err != nil {
		return nil, nil, err
	}
	view := func(s *sim.State) model.Class { return job.Summarize(s).Class }
	return &check.Simulation{Subject: c.Subject(j.Setup), System: &j.System, Wanted: wanted, View: view}, j, nil
}

// Run checks the committer. The error is a *settings.Error; a refusal or a
// harness error is part of the report.
func Run(ctx context.Context, c Committer, req Request) (*check.Report, error) {
	started := time.Now()
	setup, err := settings.Committer.Normal(req.Setup)
	if err != nil {
		return nil, err
	}
	req.Setup = setup
	names := slices.Concat(settings.Names(req.Guarantees), settings.Names(req.Rules))
	var r *check.Report
	simulation, j, err := Simulate(c, req)
	if _, refused := errors.AsType[job.Refusal](err); refused {
		r = check.Refused(c.Subject(setup), names, err.Error())
	} else if err != nil {
		r = check.Failed(c.Subject(setup), names, err)
	} else {
		r = search(ctx, c, req, simulation, j)
	}
	r.Elapsed = time.Since(started)
	r.Operations = func(ctx context.Context) ([model.Done]int, error) { return countOperations(ctx, c, setup) }
	Illustrate(r, c, req)
	return r, nil
}

func search(ctx context.Context, c Committer, req Request, simulation *check.Simulation, j *job.Job) *check.Report {
	side := job.RuleProperty(model.Rules()...) &^ simulation.Wanted
	var shorter map[string]*check.Counterexample
	runs := 0
	if req.Random {
		shorter = fromSmallerJob(ctx, c, req)
		side = sim.PropertiesNamed(j.Properties, slices.Collect(maps.Keys(shorter))...)
		files := j.Setup.Jobs * j.Setup.Tasks * j.Setup.Attempts * j.Setup.Files
		runs = cmp.Or(req.Runs, min(max(40_000/files, 3), 1000))
	}
	req.Runs = runs
	found := simulation.Explore(ctx, req.Options, side)
	if err := c.harnessError(); err != nil && ctx.Err() == nil {
		found.Incomplete = err
	}
	r := check.NewReport(context.WithoutCancel(ctx), simulation.Subject, simulation.Findings(found, req.Runs))
	for i, result := range r.Results {
		if result.Verdict == model.Broken {
			r.Results[i].Counterexample = cmp.Or(shorter[result.Name], result.Counterexample)
		}
	}
	r.Assumptions = assumptions(j, found)
	r.Rule = strictestRule(r, j, found)
	return r
}

// fromSmallerJob returns the counterexamples that chance finds in a small job of
// the same kind. One from a large job must tell of every task, and is slow to shrink.
func fromSmallerJob(ctx context.Context, c Committer, req Request) map[string]*check.Counterexample {
	const tasks, files = 2, 2
	large := req.Setup
	if large.Tasks*large.Files <= 4*tasks*files {
		return nil
	}
	req.Runs = 0
	req.Progress = nil
	req.Setup.Tasks = min(large.Tasks, tasks)
	req.Setup.Files = min(large.Files, files)
	req.Setup.EmptyTasks = large.EmptyTasks * req.Setup.Tasks / large.Tasks
	r, _ := Run(ctx, c, req) // the setup is as valid as the larger one
	found := map[string]*check.Counterexample{}
	for _, result := range r.Results {
		if example := result.Counterexample; example != nil {
			example.About = strings.TrimSuffix(example.About, ".") + ", shown on a smaller job."
			found[result.Name] = example
		}
	}
	return found
}

// strictestRule returns the first rule that an exhaustive search found no view to break, or "".
func strictestRule(r *check.Report, j *job.Job, found *explore.Result) model.Rule {
	if r.Coverage != model.Exhaustive {
		return ""
	}
	for i, p := range j.Properties {
		if p.When == sim.Premise && found.Tested&(1<<i) == 0 {
			return ""
		}
	}
	for _, rule := range model.Rules() {
		if found.Phases(job.RuleProperty(rule).Index()) == nil {
			return rule
		}
	}
	return ""
}

func assumptions(j *job.Job, found *explore.Result) []string {
	s := j.Setup
	list := []string{"a total crash can come in any state; scratch is " + cmp.Or(strings.Join(j.Scratch, ", "), "nothing")}
	add := func(applies bool, text string) {
		if applies {
			list = append(list, text)
		}
	}
	restarts := slices.Contains(s.FaultNames(), "restart")
	add(j.Traits.Reader != nil && s.Reader == model.Listing, "output is read with the committer's own reader")
	add(j.Faults.Has(sim.Kill) && s.Attempts > 1, "at least one attempt per task survives kill")
	add(j.Faults.Has(sim.Kill) && s.Attempts == 1, "no attempt is killed, since each task has only one")
	add(j.Faults&^sim.Kill.Set() != 0 || s.Store == "s3-eventual", fmt.Sprintf("a run has at most %d of the faults other than kill", j.Budget))
	add(restarts && j.Recovers, "a restarted driver recovers the tasks that had reported")
	add(restarts && !j.Recovers, "a restarted driver runs the whole job again under the same write id")
	add(j.Faults.Has(sim.Power) && s.Store == "local", check.PowerAssumption(found.SampledPower))
	add(j.Faults.Has(sim.Power) && s.Store != "local", "power loss is only a total crash here, since this store loses nothing that it has acknowledged")
	add(j.Traits.Uncoordinated || s.NoCoordinator, "attempts commit without asking a coordinator")
	return list
}
