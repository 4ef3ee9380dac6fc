package model_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// output is task's only file, from attempt number of the job.
func output(job, task, number int) model.File {
	return model.File{Kind: model.Output, Attempt: model.Attempt{Job: job, Task: task, Number: number}}
}

var (
	old, torn = model.File{Kind: model.OldData}, model.File{Kind: model.Torn}
	a, b, b2  = output(0, 0, 0), output(0, 1, 0), output(0, 1, 1)
	x, y      = output(1, 0, 0), output(1, 1, 0)
)

func shape(overwrite bool) *model.Shape {
	return &model.Shape{Jobs: 2, Tasks: 2, Files: 1, Attempts: 2, Overwrite: overwrite, Replaced: []bool{overwrite}}
}

func view(s *model.Shape, files ...model.File) *model.View {
	v := model.NewView(s)
	v.Add(b2, 1) // what has come and gone must leave no trace
	for _, f := range files {
		v.Add(f, 1)
	}
	v.Add(b2, -1)
	return v
}

func TestClass(t *testing.T) {
	misplaced := b
	misplaced.Misplaced = true
	for _, c := range []struct {
		files             []model.File
		append, overwrite model.Class
	}{
		{[]model.File{old}, model.Old, model.Old},
		{nil, model.Partial, model.Partial},
		{[]model.File{old, a}, model.Partial, model.Partial},
		{[]model.File{old, a, b}, model.New, model.Partial},
		{[]model.File{a, b2}, model.Partial, model.New},
		{[]model.File{old, a, b, b2}, model.Partial, model.Partial},
		{[]model.File{old, a, b, b}, model.Partial, model.Partial},
		{[]model.File{old, a, misplaced}, model.Partial, model.Partial},
		{[]model.File{old, a, b, torn}, model.Partial, model.Partial},
		{[]model.File{old, {Kind: model.Stray}}, model.Partial, model.Partial},
		{[]model.File{old, a, b, x, y}, model.New, model.Partial},
		{[]model.File{old, a, b, x}, model.Partial, model.Partial},
		{[]model.File{a, b, x, y}, model.Partial, model.Partial},
		{[]model.File{x, y}, model.Partial, model.New},
	} {
		if onAppend, onOverwrite := view(shape(false), c.files...).Class(), view(shape(true), c.files...).Class(); onAppend != c.append || onOverwrite != c.overwrite {
			t.Errorf("%v is %s on append and %s on overwrite, want %s and %s", c.files, onAppend, onOverwrite, c.append, c.overwrite)
		}
	}
}

func TestEachGuaranteeBreaksWhenItShould(t *testing.T) {
	running, committing := []model.Event{model.TasksLaunched}, []model.Event{model.CommitBegun}
	succeeded := []model.Event{model.CommitBegun, model.Succeeded}
	for _, c := range []struct {
		events []model.Event
		files  []model.File
		scene  model.Observation
		broken []model.Guarantee
	}{
		{running, []model.File{old}, model.Observation{Restores: true}, nil},
		{running, []model.File{old}, model.Observation{}, []model.Guarantee{model.Cleanable}},
		{running, []model.File{a, b}, model.Observation{Restores: true, OldLost: true}, []model.Guarantee{model.Hidden}},
		{committing, []model.File{a}, model.Observation{Restores: true, OldLost: true}, []model.Guarantee{model.AllOrNothing, model.KeepsOld}},
		{committing, []model.File{a, b}, model.Observation{Restores: true, OldLost: true, SparedLost: true}, []model.Guarantee{model.KeepsOld}},
		{committing, []model.File{old, torn}, model.Observation{Restores: true}, []model.Guarantee{model.AllOrNothing, model.WholeFiles}},
		{succeeded, []model.File{a, b}, model.Observation{Restores: true, Ended: true, PowerLost: true}, nil},
		{succeeded, []model.File{a, b}, model.Observation{Restores: true, Ended: true, Orphans: true, Changed: [2]bool{true}}, []model.Guarantee{model.Tidy, model.Final}},
		{succeeded, []model.File{a, b, b2}, model.Observation{Restores: true}, []model.Guarantee{model.AllOrNothing, model.ExactlyOnce}},
		{succeeded, []model.File{old}, model.Observation{Restores: true, PowerLost: true}, []model.Guarantee{model.Complete, model.ExactlyOnce, model.Durable}},
		{[]model.Event{model.Failed}, []model.File{old}, model.Observation{Restores: true, Ended: true}, []model.Guarantee{model.Finishes}},
		{[]model.Event{model.Excused, model.Failed}, []model.File{old}, model.Observation{Restores: true, Ended: true}, nil},
	} {
		s := shape(true)
		s.Jobs = 1
		m := model.NewMachine(s)
		for _, e := range c.events {
			m.Record(0, e)
		}
		c.scene.View = view(s, c.files...)
		broken := slices.DeleteFunc(model.Guarantees(), func(g model.Guarantee) bool {
			applies, holds := m.Evaluate(g, &c.scene)
			return !applies || holds
		})
		if !slices.Equal(broken, c.broken) {
			t.Errorf("after %v with %v: %v are broken, want %v", c.events, c.files, broken, c.broken)
		}
	}
}

func TestHides(t *testing.T) {
	for path, want := range map[string]bool{"part-0": false, "p=_a/b.c": false, "_SUCCESS": true, "p=1/.crc": true, "_temporary/0/part-0": true} {
		if model.Hides(path) != want {
			t.Errorf("Hides(%q) is %v", path, !want)
		}
	}
}

// The same events allow different views under v2's rule and v1's.
func ExampleMachine_Mark() {
	m := model.NewMachine(&model.Shape{Jobs: 1, Tasks: 1, Files: 1, Attempts: 1})
	var attempt model.Attempt
	show := func(when string) {
		fmt.Printf("%-16s v2: %-20s v1: %s\n", when, m.Mark(model.AtTaskCommit, attempt), m.Mark(model.DuringJobCommit, attempt))
	}
	m.Record(0, model.TasksLaunched)
	show("writing")
	m.Advance(attempt, model.Committing)
	show("in task commit")
	m.Advance(attempt, model.Committed)
	show("task committed")
	m.Record(0, model.CommitBegun)
	show("in job commit")
	m.Record(0, model.Succeeded)
	show("job succeeded")
	// Output:
	// writing          v2: must not be visible  v1: must not be visible
	// in task commit   v2: may be visible       v1: must not be visible
	// task committed   v2: must be visible      v1: must not be visible
	// in job commit    v2: must be visible      v1: may be visible
	// job succeeded    v2: must be visible      v1: must be visible
}
