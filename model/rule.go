package model

// Rule says when a committer makes output visible.
type Rule string

// The visibility rules.
const (
	AtOneInstant    Rule = "at one instant"
	DuringJobCommit Rule = "during job commit"
	AtTaskCommit    Rule = "at task commit"
	AtWrite         Rule = "at write"
)

// Rules lists the rules, strictest first.
func Rules() []Rule { return []Rule{AtOneInstant, DuringJobCommit, AtTaskCommit, AtWrite} }

// Mark is what a rule demands of a file.
type Mark string

// The marks.
const (
	MustNot Mark = "must not be visible"
	May     Mark = "may be visible"
	Must    Mark = "must be visible"
)

// Mark returns what the rule demands of the files of one of the task's attempts.
func (r Rule) Mark(job Job, task Task, attempt int) Mark {
	var allowed, due bool
	switch r {
	case AtWrite:
		allowed = job.Saw(TasksLaunched)
		due = !job.Saw(AbortBegun)
	case AtTaskCommit:
		allowed = task[attempt] != Writing
		due = !job.Saw(AbortBegun)
	case DuringJobCommit, AtOneInstant:
		allowed = task[attempt] != Writing && job.Saw(CommitBegun)
		due = job.Saw(Succeeded)
	}
	if !allowed {
		return MustNot
	}
	// Of several committed attempts, the committer may publish any. A driver that
	// follows one in doubt may find that one's output there already.
	if due && task[attempt] == Committed && task.committed() == 1 && !job.Saw(Contested|LeftInDoubt) {
		return Must
	}
	return May
}

// Allows reports whether the rule allows the view, apart from what [Rule.Mark]
// demands of each attempt's files.
func (r Rule) Allows(o *Observation) bool {
	if o.Stray || o.OldMissing || o.Stale && o.saw(Succeeded) {
		return false
	}
	switch r {
	case AtOneInstant:
		return o.View != Partial
	case DuringJobCommit:
		return !o.Torn || o.saw(CommitBegun)
	}
	return true
}
