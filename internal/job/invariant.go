package job

import (
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/readset"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// Invariant is a property of the user's own. It gets a private copy of the whole
// store, scratch included, and the state of each job, which shows model.Excused
// only once the job is done. An error or a panic is a violation.
//
// It must be deterministic: it is called again only when a job's state or
// something that it read has changed. No two calls overlap.
type Invariant func(fs afero.Fs, jobs []model.Job) error

// invariants calls the user's code for all threads of a search.
type invariants struct {
	list []Invariant

	mu sync.Mutex
	// harnessErr is kept, so that an invariant that hangs is waited for only once.
	harnessErr error
}

func newInvariants(list []Invariant) *invariants {
	if len(list) == 0 {
		return nil
	}
	return &invariants{list: list}
}

// invariantResult is what the invariants say of one state. It is never changed afterwards.
type invariantResult struct {
	reads readset.Set
	// violation is "" if they all hold.
	violation string
}

// check evaluates the invariants. It panics with a sim.HarnessError if one hangs.
func (in *invariants) check(tree *store.Tree, jobs []model.Job) *invariantResult {
	result := new(invariantResult)
	result.violation = in.run(&result.reads, tree, jobs)
	return result
}

// run calls the invariants up to the first that fails, and adds to reads what they read.
func (in *invariants) run(reads *readset.Set, tree *store.Tree, jobs []model.Job) (violation string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, invariant := range in.list {
		var found string
		if in.harnessErr == nil {
			shown := withoutEarlyExcuses(jobs)
			in.harnessErr = sim.Catch(func() {
				reads.Run(tree, readset.Options{Who: "the invariant"}, func(fs afero.Fs) { found = invariant.call(fs, shown) })
			})
		}
		if in.harnessErr != nil {
			panic(in.harnessErr)
		}
		if found != "" {
			return found
		}
	}
	return ""
}

func (invariant Invariant) call(fs afero.Fs, jobs []model.Job) (violation string) {
	defer func() {
		if r := recover(); r != nil {
			violation = "The invariant " + sim.DescribePanic(r)
		}
	}()
	if err := invariant(fs, jobs); err != nil {
		return fmt.Sprintf("The invariant says: %v", err)
	}
	return ""
}

// withoutEarlyExcuses copies the jobs for an invariant. A fault at any of a
// driver's steps excuses its job, so if that showed at once, none of those steps
// would be invisible to the reduction.
func withoutEarlyExcuses(jobs []model.Job) []model.Job {
	jobs = slices.Clone(jobs)
	for i := range jobs {
		if jobs[i].Phase != model.Done {
			jobs[i].Events &^= model.Excused
		}
	}
	return jobs
}

// invariantDependsOn reports whether a change at these paths could alter what the
// invariants say.
func (w *world) invariantDependsOn(tree *store.Tree, paths [2]string) bool {
	return w.invariants != nil && dependsOn(&w.invariant.reads, tree, paths)
}

// recheckInvariants follows a change to a job's state, or one that invariantDependsOn.
func (w *world) recheckInvariants(s *sim.State) {
	if w.invariants != nil {
		w.invariant = w.invariants.check(&s.Tree, w.machine.allJobs())
		s.Effect.Visible = true
		w.reportInvariantReads(s)
	}
}

// reportInvariantReads makes the transition depend on every step that could have
// changed the invariants' answer, had it come first.
func (w *world) reportInvariantReads(s *sim.State) {
	if w.invariants != nil {
		s.Effect.Reads = append(s.Effect.Reads, w.invariant.reads.Steps()...)
	}
}
