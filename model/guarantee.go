package model

// Guarantee is a promise that a committer may keep or break.
type Guarantee string

// The guarantees. Meaning says what each promises.
const (
	Hidden       Guarantee = "hidden"
	AllOrNothing Guarantee = "all-or-nothing"
	WholeFiles   Guarantee = "whole-files"
	Complete     Guarantee = "complete"
	ExactlyOnce  Guarantee = "exactly-once"
	Cleanable    Guarantee = "cleanable"
	Tidy         Guarantee = "tidy"
	KeepsOld     Guarantee = "keeps-old"
	Final        Guarantee = "final"
	Finishes     Guarantee = "finishes"
	Durable      Guarantee = "durable"
)

// The guarantees that a user's own code defines.
const (
	Invariant Guarantee = "invariant"
	Recovers  Guarantee = "recovers"
)

// Guarantees lists those that any committer can be held to.
func Guarantees() []Guarantee {
	return []Guarantee{Hidden, AllOrNothing, WholeFiles, Complete, ExactlyOnce, Cleanable, Tidy, KeepsOld, Final, Finishes, Durable}
}

// Meaning returns the promise in a sentence.
func (g Guarantee) Meaning() string {
	return map[Guarantee]string{
		Hidden:       "No new output is visible before job commit begins.",
		AllOrNothing: "A reader sees the old data or the whole new output, never a part.",
		WholeFiles:   "No half-written file is visible.",
		Complete:     "Once success is reported, every task's output is visible, in its place.",
		ExactlyOnce:  "After success, one attempt's output per task is visible, and none of a failed job.",
		Cleanable:    "Deleting scratch leaves the old tree or the whole new output.",
		Tidy:         "When all processes have ended, nothing is left but data and the marker.",
		KeepsOld:     "On overwrite, old data is on the store until all that replaces it is visible.",
		Final:        "After success is reported, the job changes the view no more.",
		Finishes:     "The job succeeds, unless faults hit the driver or every attempt of a task.",
		Durable:      "Reported success survives power loss.",
		Invariant:    "The test's own invariant returns no error.",
		Recovers:     "Recovery succeeds, unless a fault hits it.",
	}[g]
}

// Evaluate reports whether the guarantee applies to the observation and, if it
// does, whether it holds there. [Invariant] and [Recovers] apply to none, since
// the user's code decides them.
func (g Guarantee) Evaluate(o *Observation) (applies, holds bool) {
	switch g {
	case Hidden:
		return true, !o.any(shownEarly) && (!o.Torn || o.saw(CommitBegun))
	case AllOrNothing:
		return true, o.View != Partial
	case WholeFiles:
		return true, !o.Torn
	case Complete:
		return o.saw(Succeeded), o.published(complete)
	case ExactlyOnce:
		return o.saw(Succeeded), o.published(once) && !o.any(shownThoughFailed) && (!o.Torn || o.any(running))
	case Cleanable:
		return o.Cleaned != "", o.Cleaned != Partial
	case Tidy:
		return o.Ended, !o.Orphans
	case KeepsOld:
		return o.Overwrite, !o.KeptLost && (!o.ReplacedLost || o.any(complete))
	case Final:
		return o.saw(Succeeded), !o.any(changedAfterSuccess)
	case Finishes:
		return o.Ended, !o.any(unfinished)
	case Durable:
		return o.saw(Succeeded) && o.PowerLost, o.published(complete) && !o.OldMissing && !o.Stale
	case Invariant, Recovers:
		return false, false
	}
	panic("model: unknown guarantee " + g)
}

func complete(j JobView) bool            { return j.Complete }
func once(j JobView) bool                { return j.Once }
func running(j JobView) bool             { return j.Phase != Done }
func shownEarly(j JobView) bool          { return j.Visible && !j.Saw(CommitBegun) }
func shownThoughFailed(j JobView) bool   { return j.Visible && j.failed() }
func changedAfterSuccess(j JobView) bool { return j.Changed && j.Saw(Succeeded) }
func unfinished(j JobView) bool          { return !j.Saw(Succeeded | Excused | Died) }

// published reports whether each job that succeeded is shown, or else a job that
// may have replaced it is.
func (o *Observation) published(shown func(JobView) bool) bool {
	for _, j := range o.Jobs {
		replaced := j.Saw(Contested) && o.any(shown)
		if j.Saw(Succeeded) && !shown(j) && !replaced {
			return false
		}
	}
	return true
}
