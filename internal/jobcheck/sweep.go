package jobcheck

import (
	"context"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// Sweep is what a crash would leave at each point of one run.
type Sweep struct {
	Committer Committer
	Setup     settings.Setup
	Scratch   []string
	// Name names a Point's process.
	Name func(p int) string
	// Points has one before each step that changes the store, and one at the end.
	Points []Point
	// Failure is why the job did not succeed, if it did not.
	Failure string
}

// Point is a crash point.
type Point struct {
	job.Summary
	// Process and Next are who moves next and how. At the end, Next is zero.
	Process int
	Next    store.Op
}

// SingleRun returns the setup of a run with one attempt per task and no faults.
func SingleRun(setup settings.Setup) settings.Setup {
	setup.Attempts = 1
	setup.Faults = "none"
	setup.Order = ""
	return setup
}

// RunSweep runs the job once, task after task. The error is as for job.New, or ctx's.
func RunSweep(ctx context.Context, c Committer, setup settings.Setup) (*Sweep, error) {
	j, err := job.New(c.New, SingleRun(setup), job.Property(model.Cleanable))
	if err != nil {
		return nil, err
	}
	sweep := &Sweep{Committer: c, Setup: j.Setup, Scratch: j.Scratch, Name: j.Name}
	sweep.Points = make([]Point, 0, 8+j.Setup.Tasks*(1+4*j.Setup.Files))
	err = explore.Play(ctx, &j.System, false, func(s *sim.State) {
		explore.Finish(s, func(m sim.Transition) bool {
			p := int(m.Process)
			before := Point{job.Summarize(s), p, s.Node(p).Op}
			s.Apply(m)
			if s.Result.Changed {
				sweep.Points = append(sweep.Points, before)
			}
			if sweep.Failure == "" && s.Aside != "" {
				sweep.Failure = j.Name(p) + ": " + s.Aside
			}
			return len(sweep.Points)%1024 != 0 || ctx.Err() == nil
		})
		sweep.Points = append(sweep.Points, Point{Summary: job.Summarize(s)})
	})
	if err == nil {
		err = context.Cause(ctx)
	}
	return sweep, err
}
