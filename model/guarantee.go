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

// Observation is all that can be observed at one instant.
type Observation struct {
	// View is what the reader gets.
	View *View
	// Restores says that deleting scratch would leave exactly the old tree.
	Restores bool
	// Cleaned is what deleting scratch would leave, or nil if that includes
	// files that are of no use to the reader.
	Cleaned *View
	// OldLost says that some old file is nowhere on the store; SparedLost, that
	// one is which no job replaces.
	OldLost, SparedLost bool
	// Changed says, per job, that one of its steps has just changed the view.
	Changed [MaxJobs]bool
	// Ended says that all processes have ended; Orphans, that they left something.
	Ended, Orphans bool
	// PowerLost says that this is what a power loss left.
	PowerLost bool
}

// Evaluate reports whether the guarantee speaks of this scene and, if so, whether
// it holds there.
func (m *Machine) Evaluate(g Guarantee, s *Observation) (applies, holds bool) {
	v, succeeded := s.View, m.anySaw(Succeeded)
	switch g {
	case Hidden:
		return true, (v.torn == 0 || m.anySaw(CommitBegun)) &&
			m.each(func(job int) bool { return v.files[job] == 0 || m.Saw(job, CommitBegun) })
	case AllOrNothing:
		return true, v.Class() != Partial
	case WholeFiles:
		return true, v.torn == 0
	case Complete:
		return succeeded, succeeded && m.published(v.covers)
	case ExactlyOnce:
		return succeeded, succeeded && m.published(v.jobWhole) && (v.torn == 0 || m.Phase() != Done) &&
			m.each(func(job int) bool { return v.files[job] == 0 || !m.failed(job) })
	case Cleanable:
		return true, s.Restores || s.Cleaned != nil && s.Cleaned.isNew()
	case Tidy:
		return s.Ended, !s.Orphans
	case KeepsOld:
		return m.shape.Overwrite, !s.SparedLost && (!s.OldLost || !m.each(func(job int) bool { return !v.covers(job) }))
	case Final:
		return succeeded, m.each(func(job int) bool { return !s.Changed[job] || !m.Saw(job, Succeeded) })
	case Finishes:
		return s.Ended, m.each(func(job int) bool { return m.Saw(job, Succeeded) || m.Saw(job, Excused) || m.Saw(job, Died) })
	case Durable:
		return succeeded && s.PowerLost, s.PowerLost && m.published(v.covers) && v.hasOld(true)
	}
	panic("model: unknown guarantee " + g)
}

func (m *Machine) each(holds func(job int) bool) bool {
	return holds(0) && (m.shape.Jobs == 1 || holds(1))
}

// published reports whether each job that succeeded is shown, or else the job
// that overwrote it is.
func (m *Machine) published(shown func(job int) bool) bool {
	return m.each(func(job int) bool {
		return !m.Saw(job, Succeeded) || shown(job) || m.contested(job) && shown(1-job)
	})
}

// failed reports whether the job is known not to have committed. One whose
// driver died in job commit is in doubt.
func (m *Machine) failed(job int) bool {
	return m.Saw(job, Failed) && !m.Saw(job, LeftInDoubt) || m.Saw(job, Died) && !m.Saw(job, CommitBegun)
}
