package job

import (
	"slices"

	"github.com/commitcheck/commitcheck/model"
)

// view is the files that a reader gets at one instant. It keeps counts, so that
// a step of a large job costs the same as a step of a small one.
type view struct {
	shape *shape
	// counts holds the copies of each old file, then a block per attempt: its
	// visible files, and the copies of each that are in place.
	counts      []int32
	jobs        [maxJobs]jobCounts
	torn, stray int
}

// jobCounts sums up what a view has of one job's output.
type jobCounts struct {
	files      int // that are visible, anywhere
	missing    int // files of tasks that no attempt has in place
	wholeTasks int
}

// newView returns a view of no files.
func newView(s *shape) *view {
	v := &view{shape: s, counts: make([]int32, len(s.replaced)+s.slots()*(1+s.files))}
	for job := range s.jobs {
		v.jobs[job] = jobCounts{missing: (s.tasks - s.emptyTasks) * s.files, wholeTasks: s.emptyTasks}
	}
	return v
}

func (v *view) clone() *view {
	c := *v
	c.counts = slices.Clone(v.counts)
	return &c
}

// add shows n more copies of f; a negative n takes them away.
func (v *view) add(f fileID, n int) {
	switch {
	case f.kind == tornFile:
		v.torn += n
	case f.kind == strayFile, f.kind == oldFile && f.misplaced:
		v.stray += n
	case f.kind == oldFile:
		v.counts[f.index] += int32(n)
	default:
		v.countTask(f, -1)
		v.jobs[f.attempt.job].files += n
		block := v.block(f.attempt)
		block[0] += int32(n)
		if !f.misplaced {
			block[1+f.index] += int32(n)
		}
		v.countTask(f, 1)
	}
}

// countTask adds to the job's counts, or takes from them, whether f's task is
// whole and whether it lacks f. A task is whole if the view has one attempt's
// files, all and only.
func (v *view) countTask(f fileID, sign int) {
	var visible, copies int
	var someAttemptWhole bool
	for n := range v.shape.attempts {
		a := attemptID{f.attempt.job, f.attempt.task, n}
		visible += v.shows(a)
		copies += int(v.block(a)[1+f.index])
		someAttemptWhole = someAttemptWhole || v.showsAll(a)
	}
	job := &v.jobs[f.attempt.job]
	if someAttemptWhole && visible == v.shape.filesOf(f.attempt.task) {
		job.wholeTasks += sign
	}
	if copies == 0 {
		job.missing += sign
	}
}

func (v *view) block(a attemptID) []int32 {
	size := 1 + v.shape.files
	return v.counts[len(v.shape.replaced)+v.shape.slot(a)*size:][:size]
}

// shows returns how many of the attempt's files are visible, anywhere.
func (v *view) shows(a attemptID) int { return int(v.block(a)[0]) }

// showsAll reports whether each of the attempt's files is in its place.
func (v *view) showsAll(a attemptID) bool {
	n := v.shape.filesOf(a.task)
	return v.shows(a) >= n && !slices.Contains(v.block(a)[1:1+n], 0)
}

// jobWhole reports whether every task of the job is whole.
func (v *view) jobWhole(job int) bool { return v.jobs[job].wholeTasks == v.shape.tasks }

// newFiles returns how many visible files are the jobs' own, whole or not.
func (v *view) newFiles() int { return v.jobs[0].files + v.jobs[1].files + v.torn }

// oldData reports whether an old file that is to be kept is not visible exactly
// once, and whether one that is to be replaced is still visible.
func (v *view) oldData() (missing, stale bool) {
	for i, replaced := range v.shape.replaced {
		missing = missing || !replaced && v.counts[i] != 1
		stale = stale || replaced && v.counts[i] != 0
	}
	return missing, stale
}

func (v *view) class() model.Class {
	switch {
	case v.isOld():
		return model.Old
	case v.isNew():
		return model.New
	}
	return model.Partial
}

func (v *view) isOld() bool {
	old := v.counts[:len(v.shape.replaced)]
	return v.stray+v.newFiles() == 0 && !slices.ContainsFunc(old, func(copies int32) bool { return copies != 1 })
}

// isNew holds of the old view too, if a whole job adds nothing to it.
func (v *view) isNew() bool {
	whole := 0
	for job := range v.shape.jobs {
		if v.jobWhole(job) {
			whole++
		} else if v.jobs[job].files > 0 {
			return false
		}
	}
	if whole == 0 || v.torn+v.stray > 0 {
		return false
	}
	if v.shape.overwrite && v.jobs[0].files > 0 && v.jobs[1].files > 0 {
		return false
	}
	missing, stale := v.oldData()
	return !missing && !stale
}

// describe returns what the view shows of the model's facts. It appends the jobs
// to buffer, which spares the search an allocation in each state.
func (v *view) describe(jobs []model.Job, buffer []model.JobView) model.Observation {
	for i, job := range jobs {
		counts := &v.jobs[i]
		buffer = append(buffer, model.JobView{Job: job, Visible: counts.files > 0, Complete: counts.missing == 0, Once: v.jobWhole(i)})
	}
	missing, stale := v.oldData()
	return model.Observation{
		View: v.class(), Jobs: buffer, Overwrite: v.shape.overwrite,
		Torn: v.torn > 0, Stray: v.stray > 0, OldMissing: missing, Stale: stale,
	}
}
