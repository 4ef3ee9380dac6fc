package model

import "slices"

// MaxJobs is how many jobs can share a destination.
const MaxJobs = 2

// Shape is what the jobs are meant to write. All jobs have the same shape.
type Shape struct {
	Jobs  int
	Tasks int
	// Files is the number of files per attempt; the last EmptyTasks tasks have none.
	Files, EmptyTasks int
	// Attempts is the most attempts that a task can have, restarts included.
	Attempts int
	// SameBytes says that a task's attempts cannot be told apart. Their files
	// all count as attempt 0's.
	SameBytes bool
	// Overwrite says that a job replaces the output of those before it.
	Overwrite bool
	// Replaced has an entry for each old file: whether a job replaces it.
	Replaced []bool
}

// FilesOf returns how many files each attempt of the task writes.
func (s *Shape) FilesOf(task int) int {
	if task >= s.Tasks-s.EmptyTasks {
		return 0
	}
	return s.Files
}

func (s *Shape) slot(a Attempt) int { return (a.Job*s.Tasks+a.Task)*s.Attempts + a.Number }

// Attempt is one try at one task of one job, each counted from 0.
type Attempt struct{ Job, Task, Number int }

// Kind is what a file's content shows it to be.
type Kind uint8

// The kinds of file.
const (
	Stray   Kind = iota // nothing that a job was meant to write
	Torn                // half-written
	OldData             // there before the job
	Output              // a whole file of some attempt
)

// File is a file as recognised by its content, since committers rename files.
type File struct {
	Kind Kind
	// Attempt wrote it, if it is Output.
	Attempt Attempt
	// Index numbers it among the attempt's files, or among the old ones.
	Index int
	// Misplaced says that it lies in the wrong directory.
	Misplaced bool
}

// View is the files that a reader gets at one instant. It keeps counts, so
// that following a large job costs the same per step as following a small one.
type View struct {
	shape *Shape
	// counts holds the copies of each old file, then a block per attempt: its
	// visible files, and the copies of each that are in place.
	counts       []int32
	files, whole [MaxJobs]int // per job: visible files, tasks that are whole
	torn, stray  int
}

// NewView returns a view of no files.
func NewView(s *Shape) *View {
	v := &View{shape: s, counts: make([]int32, len(s.Replaced)+s.Jobs*s.Tasks*s.Attempts*(1+s.Files))}
	for job := range s.Jobs {
		v.whole[job] = s.EmptyTasks
	}
	return v
}

// Clone returns an independent copy.
func (v *View) Clone() *View {
	c := *v
	c.counts = slices.Clone(v.counts)
	return &c
}

// Add shows n more copies of f; a negative n takes them away.
func (v *View) Add(f File, n int) {
	switch {
	case f.Kind == Torn:
		v.torn += n
	case f.Kind == Stray, f.Kind == OldData && f.Misplaced:
		v.stray += n
	case f.Kind == OldData:
		v.counts[f.Index] += int32(n)
	default:
		job := f.Attempt.Job
		if v.taskWhole(job, f.Attempt.Task) {
			v.whole[job]--
		}
		v.files[job] += n
		block := v.block(f.Attempt)
		block[0] += int32(n)
		if !f.Misplaced {
			block[1+f.Index] += int32(n)
		}
		if v.taskWhole(job, f.Attempt.Task) {
			v.whole[job]++
		}
	}
}

func (v *View) block(a Attempt) []int32 {
	size := 1 + v.shape.Files
	return v.counts[len(v.shape.Replaced)+v.shape.slot(a)*size:][:size]
}

// Shows returns how many of the attempt's files are visible, anywhere.
func (v *View) Shows(a Attempt) int { return int(v.block(a)[0]) }

// showsAll reports whether each of the attempt's files is in its place.
func (v *View) showsAll(a Attempt) bool {
	n := v.shape.FilesOf(a.Task)
	return v.Shows(a) >= n && !slices.Contains(v.block(a)[1:1+n], 0)
}

// taskWhole reports whether the view has one attempt's files, all and only.
func (v *View) taskWhole(job, task int) bool {
	total, whole := 0, false
	for n := range v.shape.Attempts {
		a := Attempt{job, task, n}
		total += v.Shows(a)
		whole = whole || v.showsAll(a)
	}
	return whole && total == v.shape.FilesOf(task)
}

// jobWhole reports whether every task of the job is whole.
func (v *View) jobWhole(job int) bool { return v.whole[job] == v.shape.Tasks }

// covers reports whether each file of each task is in place, from any attempt.
func (v *View) covers(job int) bool {
	if v.jobWhole(job) {
		return true
	}
	for task := range v.shape.Tasks {
		for file := range v.shape.FilesOf(task) {
			copies := int32(0)
			for n := range v.shape.Attempts {
				copies += v.block(Attempt{job, task, n})[1+file]
			}
			if copies == 0 {
				return false
			}
		}
	}
	return true
}

// NewFiles returns how many visible files are the jobs' own, whole or not.
func (v *View) NewFiles() int { return v.files[0] + v.files[1] + v.torn }

// hasOld reports whether the old files are visible once each, less those that
// a job replaces if one has.
func (v *View) hasOld(replaced bool) bool {
	for i, goes := range v.shape.Replaced {
		want := int32(1)
		if replaced && goes {
			want = 0
		}
		if v.counts[i] != want {
			return false
		}
	}
	return true
}

// Class says whether the view is old, new or partial.
func (v *View) Class() Class {
	switch {
	case v.stray+v.NewFiles() == 0 && v.hasOld(false):
		return Old
	case v.isNew():
		return New
	}
	return Partial
}

// isNew holds of the old view too, if a whole job adds nothing to it.
func (v *View) isNew() bool {
	whole := 0
	for job := range v.shape.Jobs {
		if v.jobWhole(job) {
			whole++
		} else if v.files[job] > 0 {
			return false
		}
	}
	bothShow := v.files[0] > 0 && v.files[1] > 0
	return v.torn+v.stray == 0 && whole > 0 && v.hasOld(true) && (!v.shape.Overwrite || !bothShow)
}
