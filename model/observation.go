package model

import "slices"

// Class sums up a view: the files that a reader gets at one instant.
type Class string

// The classes of view.
const (
	Old     Class = "old"     // exactly what was there before
	New     Class = "new"     // what some serial order of whole jobs leaves
	Partial Class = "partial" // anything else
)

// Observation is the facts of one instant. Each flag reports a mishap or a
// special moment, so whoever cannot know one leaves it false.
type Observation struct {
	// View is the class of what the reader gets.
	View Class
	// Jobs are those that write to the destination.
	Jobs []JobView

	// Torn says that the reader gets a half-written file.
	Torn bool
	// Stray says that it gets a file that is neither output nor old data in its place.
	Stray bool
	// OldMissing says that it does not get exactly one copy of an old file that is to be kept.
	OldMissing bool
	// Stale says that it gets an old file that the jobs are to replace.
	Stale bool

	// Cleaned is what deleting scratch would leave: [Old] for exactly the old tree,
	// [New] for the whole new output and nothing useless, and otherwise [Partial].
	// It is empty if that is not known.
	Cleaned Class

	// Overwrite says that the jobs replace old data.
	Overwrite bool
	// KeptLost says that an old file that is to be kept is nowhere on the store.
	KeptLost bool
	// ReplacedLost says the same of one that is to be replaced.
	ReplacedLost bool

	// Ended says that all processes have ended.
	Ended bool
	// Orphans says that they left files or uploads that nobody uses.
	Orphans bool
	// PowerLost says that this is what a power loss left.
	PowerLost bool
}

// JobView is a job, and what the reader gets of its output.
type JobView struct {
	Job
	// Visible says that the reader gets at least one of its files.
	Visible bool
	// Complete says that each file of each task is in its place, from any attempt.
	Complete bool
	// Once says that of each task the reader gets one attempt's files, all and only.
	Once bool
	// Changed says that one of the job's steps has just changed the view.
	Changed bool
}

// Observe returns the Observation of a single job of which only the class of the
// view is known. [New] then means complete and exactly once.
func Observe(job Job, view Class) *Observation {
	return &Observation{
		View: view,
		Jobs: []JobView{{Job: job, Visible: view != Old, Complete: view == New, Once: view == New}},
	}
}

func (o *Observation) any(is func(JobView) bool) bool { return slices.ContainsFunc(o.Jobs, is) }

// saw reports whether the event has happened to any job.
func (o *Observation) saw(e Event) bool {
	return o.any(func(j JobView) bool { return j.Saw(e) })
}
