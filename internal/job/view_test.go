package job

import (
	"testing"

	"github.com/commitcheck/commitcheck/model"
)

// output is the task's only file, from one attempt.
func output(job, task, number int) fileID {
	return fileID{kind: outputFile, attempt: attemptID{job, task, number}}
}

func viewOf(overwrite bool, files []fileID) *view {
	v := newView(&shape{jobs: 2, tasks: 2, files: 1, attempts: 2, overwrite: overwrite, replaced: []bool{overwrite}})
	v.add(output(0, 1, 1), 1) // what has come and gone must leave no trace
	for _, f := range files {
		v.add(f, 1)
	}
	v.add(output(0, 1, 1), -1)
	return v
}

func TestViewClassAndCompleteness(t *testing.T) {
	old, torn := fileID{kind: oldFile}, fileID{kind: tornFile}
	a, b, b2 := output(0, 0, 0), output(0, 1, 0), output(0, 1, 1)
	x, y := output(1, 0, 0), output(1, 1, 0)
	misplaced := b
	misplaced.misplaced = true
	for _, c := range []struct {
		files             []fileID
		append, overwrite model.Class
		complete, once    bool // the first job
	}{
		{[]fileID{old}, model.Old, model.Old, false, false},
		{nil, model.Partial, model.Partial, false, false},
		{[]fileID{old, a}, model.Partial, model.Partial, false, false},
		{[]fileID{old, a, b}, model.New, model.Partial, true, true},
		{[]fileID{a, b2}, model.Partial, model.New, true, true},
		{[]fileID{old, b, b2}, model.Partial, model.Partial, false, false},
		{[]fileID{old, a, b, b2}, model.Partial, model.Partial, true, false},
		{[]fileID{old, a, b, b}, model.Partial, model.Partial, true, false},
		{[]fileID{old, a, misplaced}, model.Partial, model.Partial, false, false},
		{[]fileID{old, a, b, torn}, model.Partial, model.Partial, true, true},
		{[]fileID{old, {kind: strayFile}}, model.Partial, model.Partial, false, false},
		{[]fileID{old, a, b, x, y}, model.New, model.Partial, true, true},
		{[]fileID{old, a, b, x}, model.Partial, model.Partial, true, true},
		{[]fileID{a, b, x, y}, model.Partial, model.Partial, true, true},
		{[]fileID{x, y}, model.Partial, model.New, false, false},
	} {
		facts := viewOf(false, c.files).describe(make([]model.Job, 2), nil)
		onOverwrite := viewOf(true, c.files).class()
		if facts.View != c.append || onOverwrite != c.overwrite {
			t.Errorf("%v is %s on append and %s on overwrite, want %s and %s", c.files, facts.View, onOverwrite, c.append, c.overwrite)
		}
		if first := facts.Jobs[0]; first.Complete != c.complete || first.Once != c.once {
			t.Errorf("%v: complete is %v and once %v, want %v and %v", c.files, first.Complete, first.Once, c.complete, c.once)
		}
	}
}
