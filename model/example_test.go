package model_test

import (
	"fmt"

	"github.com/commitcheck/commitcheck/model"
)

// The same events allow different views under v2's rule and v1's.
func Example() {
	var job model.Job
	task := model.Task{model.Writing}
	show := func(when string) {
		fmt.Printf("%-16s v2: %-20s v1: %s\n", when, model.AtTaskCommit.Mark(job, task, 0), model.DuringJobCommit.Mark(job, task, 0))
	}
	job.Record(model.TasksLaunched)
	show("writing")
	task[0] = model.Committing
	show("in task commit")
	task[0] = model.Committed
	show("task committed")
	job.Record(model.CommitBegun)
	show("in job commit")
	job.Record(model.Succeeded)
	show("job succeeded")
	// Output:
	// writing          v2: must not be visible  v1: must not be visible
	// in task commit   v2: may be visible       v1: must not be visible
	// task committed   v2: must be visible      v1: must not be visible
	// in job commit    v2: must be visible      v1: may be visible
	// job succeeded    v2: must be visible      v1: must be visible
}

// The driver has crashed in job commit, and a reader gets half of the output.
func ExampleGuarantee_Evaluate() {
	var job model.Job
	job.Record(model.CommitBegun)
	observation := model.Observe(job, model.Partial)
	for _, g := range []model.Guarantee{model.Hidden, model.AllOrNothing, model.Complete} {
		switch applies, holds := g.Evaluate(observation); {
		case !applies:
			fmt.Println(g, "does not apply")
		case holds:
			fmt.Println(g, "holds")
		default:
			fmt.Println(g, "is broken")
		}
	}
	// Output:
	// hidden holds
	// all-or-nothing is broken
	// complete does not apply
}
