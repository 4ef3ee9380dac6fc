package jobcheck

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// Work is an amount of work on the store.
type Work struct {
	// Operations are calls as Hadoop's FileSystem counts them: a rename is one,
	// and so is writing a file.
	Operations int
	// Requests are the steps that the store needs for them.
	Requests int
	// Copies are the requests that copy a data file.
	Copies int
}

func (w *Work) add(o Work) {
	w.Operations += o.Operations
	w.Requests += o.Requests
	w.Copies += o.Copies
}

// Cost is the work of one run without faults.
type Cost struct {
	Committer Committer
	Setup     settings.Setup
	// Refusal is why the committer does not run this job, and Failure why the
	// job did not succeed.
	Refusal, Failure string
	Phases           [model.Done]Work
	// Driver is the part that the driver does, and Partial the part that is done
	// while the reader's view is partial.
	Driver, Partial Work
	// Opens is the phase in which the view is first partial, if Partial has any requests.
	Opens model.Phase
}

// RunCost runs the job once, task after task. The error is a *settings.Error,
// sim.HarnessError or ctx's.
func RunCost(ctx context.Context, c Committer, setup settings.Setup) (*Cost, error) {
	setup, err := settings.Committer.Normal(SingleRun(setup))
	if err != nil {
		return nil, err
	}
	cost := &Cost{Committer: c, Setup: setup}
	j, err := job.New(c.New, setup, 0)
	if _, refused := errors.AsType[job.Refusal](err); refused {
		cost.Refusal = err.Error()
		return cost, nil
	} else if err != nil {
		return nil, err
	}
	err = explore.Play(ctx, &j.System, false, func(s *sim.State) {
		// The manifest committer calls msync: a request that changes nothing, and so is no step.
		j.OnMsync = func() {
			if phase := job.Summarize(s).Phase; phase == model.CommitJob {
				cost.count(Work{Operations: 1, Requests: 1}, job.Summary{Phase: phase}, true)
			}
		}
		s.Tree.UseCursor(new(store.Cursor))
		steps := 0
		explore.Finish(s, func(m sim.Transition) bool {
			p := int(m.Process)
			if next := s.Node(p); next.Signal == "" {
				cost.count(workOf(&s.Tree, &next.Op), job.Summarize(s), j.IsDriver(p))
			}
			s.Apply(m)
			if cost.Failure == "" && s.Aside != "" {
				cost.Failure = j.Name(p) + ": " + s.Aside
			}
			steps++
			return steps%64 != 0 || ctx.Err() == nil
		})
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return cost, cmp.Or(c.harnessError(), err)
}

func countOperations(ctx context.Context, c Committer, setup settings.Setup) (operations [model.Done]int, err error) {
	cost, err := RunCost(ctx, c, setup)
	if err != nil {
		return operations, err
	}
	for phase, work := range cost.Phases {
		operations[phase] = work.Operations
	}
	return operations, nil
}

func workOf(tree *store.Tree, op *store.Op) (w Work) {
	if op.Flags&store.Part == 0 {
		w.Operations = 1
	}
	// A write is in two halves only so that a crash can tear it.
	if op.Verb != store.Write || op.Flags&store.Midway == 0 {
		w.Requests = 1
	}
	// A committer's own files, such as manifests, are too small to count.
	if op.Verb == store.Copy && job.IsData(tree.Apply(-1, &store.Op{Verb: store.Read, Path: op.Path}).Data) {
		w.Copies = 1
	}
	return w
}

func (c *Cost) count(w Work, before job.Summary, driver bool) {
	c.Phases[min(before.Phase, model.Done-1)].add(w)
	if driver {
		c.Driver.add(w)
	}
	if before.Class == model.Partial {
		if c.Partial.Requests == 0 {
			c.Opens = before.Phase
		}
		c.Partial.add(w)
	}
}

// Costs is RunCost for each committer, several at once.
func Costs(ctx context.Context, committers []Committer, setup settings.Setup) ([]*Cost, error) {
	costs := make([]*Cost, len(committers))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range committers {
		group.Go(func() (err error) {
			costs[i], err = RunCost(ctx, c, setup)
			return err
		})
	}
	return costs, group.Wait()
}

// CostsBySize returns, smallest job first, the costs that are known and those
// of the same job at each power of ten of tasks below it, or up to 1,000.
func CostsBySize(ctx context.Context, known []*Cost) ([][]*Cost, error) {
	bySize := [][]*Cost{known}
	setup := known[0].Setup
	var committers []Committer
	for _, c := range known {
		committers = append(committers, c.Committer)
	}
	for tasks := 1; tasks <= max(setup.Tasks, min(1000, 100_000/setup.Files)); tasks *= 10 {
		if tasks == setup.Tasks {
			continue
		}
		sized := setup
		sized.Tasks = tasks
		sized.EmptyTasks = setup.EmptyTasks * tasks / setup.Tasks
		costs, err := Costs(ctx, committers, sized)
		if err != nil {
			return nil, err
		}
		bySize = append(bySize, costs)
	}
	slices.SortFunc(bySize, func(a, b []*Cost) int { return a[0].Setup.Tasks - b[0].Setup.Tasks })
	return bySize, nil
}

// Rates turn work into time.
type Rates struct {
	// Latency is that of one request.
	Latency time.Duration
	// FileSize is that of a data file, in bytes. CopyRate is in bytes a second.
	FileSize, CopyRate uint64
}

// Seconds estimates how long the work takes on one thread.
func (r Rates) Seconds(w Work) float64 {
	return float64(w.Requests)*r.Latency.Seconds() + float64(w.Copies)*float64(r.FileSize)/float64(r.CopyRate)
}
