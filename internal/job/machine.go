package job

import (
	"slices"

	"github.com/commitcheck/commitcheck/model"
)

// machine is the model's state for all jobs and tasks, laid out so that the search
// can copy and hash it cheaply.
type machine struct {
	shape    *shape
	jobs     [maxJobs]model.Job
	attempts []model.Progress // by slot
}

func newMachine(s *shape) machine {
	return machine{shape: s, attempts: make([]model.Progress, s.slots())}
}

// appendKey appends bytes that differ between any two states that a guarantee, or
// if rules is set a rule, can tell apart.
func (m *machine) appendKey(key []byte, rules bool) []byte {
	for _, j := range m.allJobs() {
		key = append(key, byte(j.Phase), byte(j.Events), byte(j.Events>>8))
	}
	if rules {
		for _, p := range m.attempts {
			key = append(key, byte(p))
		}
	}
	return key
}

func (m *machine) allJobs() []model.Job { return m.jobs[:m.shape.jobs] }

// start records the start of a driver. Of two jobs that overwrite, either may
// replace the other's output, unless it had succeeded before the other began.
func (m *machine) start(job int) {
	this := &m.jobs[job]
	other := &m.jobs[1-job]
	if m.shape.overwrite && !this.Saw(model.Started) && other.Saw(model.Started) {
		other.Record(model.Contested)
		if !other.Saw(model.Succeeded) {
			this.Record(model.Contested)
		}
	}
	this.Record(model.Started)
}

// advance records that the attempt has come at least as far as p.
func (m *machine) advance(a attemptID, p model.Progress) {
	slot := m.shape.slot(a)
	m.attempts[slot] = max(m.attempts[slot], p)
}

// disown records that the attempt has lost its driver. The next one may keep or
// discard what it wrote.
func (m *machine) disown(a attemptID) { m.attempts[m.shape.slot(a)] = model.Committing }

// phase returns the phase of the furthest job that is not yet done.
func (m *machine) phase() model.Phase {
	phase := model.Done
	for _, j := range m.allJobs() {
		if j.Phase != model.Done && (phase == model.Done || j.Phase > phase) {
			phase = j.Phase
		}
	}
	return phase
}

// mismatch is an attempt whose files are not as a rule demands.
type mismatch struct {
	attempt attemptID
	mark    model.Mark
}

// mismatches holds each attempt's files in the view against the rule's mark.
func (m *machine) mismatches(rule model.Rule, v *view) (found []mismatch) {
	for job, state := range m.allJobs() {
		for task := range m.shape.tasks {
			first := m.shape.slot(attemptID{job, task, 0})
			progress := model.Task(m.attempts[first : first+m.shape.attempts])
			for n := range progress {
				author := n
				if m.shape.sameBytes {
					if n > 0 {
						break
					}
					author = slices.Index(progress, slices.Max(progress)) // attempt 0 stands for them all
				}
				a := attemptID{job, task, n}
				mark := rule.Mark(state, progress, author)
				if mark == model.Must && !v.showsAll(a) || mark == model.MustNot && v.shows(a) > 0 {
					found = append(found, mismatch{a, mark})
				}
			}
		}
	}
	return found
}
