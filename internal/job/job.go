package job

import (
	"path"
	"slices"
	"strconv"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// Job is a committer and a setup, as a System to simulate.
type Job struct {
	sim.System
	Setup  settings.Setup
	Traits committer.Traits
	// Scratch is what to delete after a crash, for all jobs and runs.
	Scratch []string
	// Recovers says that a restart recovers, rather than reruns, the job.
	Recovers bool

	newCommitter func() committer.Committer
	shape        shape
	runs         int // of a job's driver: the first, and one for each restart
	roles        []role
	coordinated  bool // an attempt needs permission to commit

	reader model.Reader
	// ownReader is the committer's. It takes the place of a listing, and is nil if
	// there is none or the setup asks for another reader.
	ownReader   committer.Reader
	listingsLag bool
	invariants  *invariants // nil if there are none
	// Only cleanable needs the files outside scratch counted, and only keeps-old
	// needs old data followed wherever it goes. Each makes more steps visible.
	tracksCleanup, tracksOldData bool

	// The store before the job. All states share these, so they never change.
	initialTree      store.Tree
	initialTreeID    digest // of all its files, even those that a committer calls scratch
	initialTally     *tally
	initialInvariant *invariantResult
}

// Refusal is a committer's reason not to run a job.
type Refusal struct{ error }

// Unwrap returns the committer's own error.
func (r Refusal) Unwrap() error { return r.error }

// New prepares a job in which the wanted properties can be evaluated. Together the
// invariants are Property(model.Invariant). The error is a *settings.Error, a
// Refusal or a sim.HarnessError.
func New(newCommitter func() committer.Committer, setup settings.Setup, wanted sim.PropertySet, invariants ...Invariant) (*Job, error) {
	setup, err := settings.Committer.Normal(setup)
	if err != nil {
		return nil, err
	}
	j := &Job{
		Setup:         setup,
		newCommitter:  newCommitter,
		runs:          setup.Runs(),
		reader:        model.Reader(setup.Reader),
		listingsLag:   !setup.Profile().Supports("consistent-listing"),
		invariants:    newInvariants(invariants),
		tracksCleanup: wanted&Property(model.Cleanable) != 0,
		tracksOldData: wanted&Property(model.KeepsOld) != 0 && setup.Dest == "overwrite",
	}
	j.System = sim.System{
		Store:        setup.Profile(),
		CustomFaults: customFaults,
		Budget:       setup.FaultBudget(),
		Phases:       Phases(),
		Processes:    setup.Jobs * j.runs * j.perRun(),
		MaxSteps:     1000 + 50*setup.Jobs*j.runs*setup.Tasks*setup.Attempts*setup.Files,
		MindsOrphans: tidyProperty, IgnoresWatched: ^ruleProperties,
		Name:         j.name,
		ObserverName: "reader",
		Run:          j.run,
		Start:        j.start,
	}
	j.Faults = j.FaultsNamed(setup.FaultNames())
	j.Properties = j.properties()
	j.assignRoles()

	var refusal error
	harnessErr := sim.Catch(func() {
		sim.Protect("Traits", func() { refusal = j.askTraits() })
		if refusal == nil {
			j.shape = j.newShape()
			j.prepareStore()
		}
	})
	if harnessErr != nil {
		return nil, harnessErr
	}
	if refusal != nil {
		return nil, Refusal{refusal}
	}
	return j, nil
}

// askTraits asks the committer about each run of each job, since scratch can
// depend on their ids.
func (j *Job) askTraits() error {
	empty := store.New(j.Store)
	for job := range j.Setup.Jobs {
		for run := range j.runs {
			c := j.newCommitter()
			traits, err := c.Traits(j.context(role{job: job, run: run}, sim.Files(&empty)))
			release(c)
			if err != nil {
				return err
			}
			j.Traits = traits
			j.Recovers = traits.Recovers && j.Setup.Restart == "auto"
			if traits.Scratch == nil {
				j.Scratch = append(j.Scratch, Dest+"/_temporary")
			}
			for _, p := range traits.Scratch {
				j.Scratch = append(j.Scratch, path.Join("/", p))
			}
		}
	}
	slices.Sort(j.Scratch)
	j.Scratch = slices.Compact(j.Scratch)
	j.coordinated = !j.Setup.NoCoordinator && !j.Traits.Uncoordinated
	if j.reader == model.Listing {
		j.ownReader = j.Traits.Reader
	}
	return nil
}

// newShape works out what the jobs are to write, and what they are to replace.
func (j *Job) newShape() shape {
	s := j.Setup
	shape := shape{
		jobs: s.Jobs, tasks: s.Tasks, files: s.Files, emptyTasks: s.EmptyTasks, attempts: s.Attempts * j.runs,
		partitions: s.Partitions, sameBytes: s.Bytes == "same", overwrite: s.Dest == "overwrite",
	}
	if s.Dest == "new" {
		return shape
	}
	for i := range oldFiles {
		// Only the first old file lies in a partition that the job writes.
		kept := j.Traits.Replaces == committer.ReplacesPartitions && (i > 0 || s.EmptyTasks == s.Tasks)
		shape.replaced = append(shape.replaced, shape.overwrite && !kept)
	}
	return shape
}

// prepareStore writes the old data, and observes the store as the jobs find it.
func (j *Job) prepareStore() {
	j.initialTree = store.New(j.Store)
	put := func(path, data string) {
		j.initialTree.Apply(-1, &store.Op{Verb: store.Put, Flags: store.Parents, Path: path, Data: data})
		j.initialTreeID.add(digestOf(path, data), 1)
	}
	for i := range j.shape.replaced {
		put(path.Join(Dest, j.shape.oldPartition(i), "old-"+strconv.Itoa(i)), oldContent(i))
	}
	if j.Setup.Dest != "new" {
		put(markerPath, "")
	}
	j.initialTree.Settle()
	j.initialTree.Snapshot() // from here on, taking a snapshot writes nothing
	j.initialTally = j.newTally(&j.initialTree, "")
	if j.invariants != nil {
		j.initialInvariant = j.invariants.check(&j.initialTree, make([]model.Job, j.Setup.Jobs))
	}
}
