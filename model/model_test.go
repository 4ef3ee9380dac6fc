package model_test

import (
	"slices"
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func after(events ...model.Event) (job model.Job) {
	for _, e := range events {
		job.Record(e)
	}
	return job
}

func TestEachGuaranteeBreaksWhenItShould(t *testing.T) {
	type (
		facts  = model.Observation
		jobs   = []model.JobView
		broken = []model.Guarantee
	)
	whole := func(job model.Job) model.JobView { return model.Observe(job, model.New).Jobs[0] }
	var (
		running    = after(model.TasksLaunched)
		committing = after(model.CommitBegun)
		succeeded  = after(model.CommitBegun, model.Succeeded)
		contested  = after(model.Contested, model.CommitBegun, model.Succeeded)
	)
	for name, c := range map[string]struct {
		facts  facts
		broken broken
	}{
		"nothing yet":               {*model.Observe(running, model.Old), nil},
		"all before job commit":     {*model.Observe(running, model.New), broken{model.Hidden}},
		"a part in job commit":      {*model.Observe(committing, model.Partial), broken{model.AllOrNothing}},
		"nothing after success":     {*model.Observe(succeeded, model.Old), broken{model.Complete, model.ExactlyOnce}},
		"torn before job commit":    {facts{Jobs: jobs{{Job: running}}, Torn: true}, broken{model.Hidden, model.WholeFiles}},
		"torn after success":        {facts{Jobs: jobs{whole(succeeded)}, Torn: true}, broken{model.WholeFiles, model.ExactlyOnce}},
		"torn while another runs":   {facts{Jobs: jobs{whole(succeeded), {Job: committing}}, Torn: true}, broken{model.WholeFiles}},
		"cleanup restores":          {facts{Cleaned: model.Old}, nil},
		"cleanup leaves a part":     {facts{Cleaned: model.Partial}, broken{model.Cleanable}},
		"old data goes too soon":    {facts{Jobs: jobs{{Job: committing}}, Overwrite: true, ReplacedLost: true}, broken{model.KeepsOld}},
		"old data goes in time":     {facts{Jobs: jobs{whole(committing)}, Overwrite: true, ReplacedLost: true}, nil},
		"another partition goes":    {facts{Jobs: jobs{whole(committing)}, Overwrite: true, KeptLost: true}, broken{model.KeepsOld}},
		"orphans at the end":        {facts{Jobs: jobs{whole(succeeded)}, Ended: true, Orphans: true}, broken{model.Tidy}},
		"a change after success":    {facts{Jobs: jobs{{Job: succeeded, Complete: true, Once: true, Changed: true}}}, broken{model.Final}},
		"two attempts of a task":    {facts{Jobs: jobs{{Job: succeeded, Visible: true, Complete: true}}}, broken{model.ExactlyOnce}},
		"output survives":           {facts{Jobs: jobs{whole(succeeded)}, PowerLost: true}, nil},
		"output is lost":            {facts{Jobs: jobs{{Job: succeeded}}, PowerLost: true}, broken{model.Complete, model.ExactlyOnce, model.Durable}},
		"replaced data comes back":  {facts{Jobs: jobs{whole(succeeded)}, PowerLost: true, Stale: true}, broken{model.Durable}},
		"kept data is lost":         {facts{Jobs: jobs{whole(succeeded)}, PowerLost: true, OldMissing: true}, broken{model.Durable}},
		"failure without a reason":  {facts{Jobs: jobs{{Job: after(model.Failed)}}, Ended: true}, broken{model.Finishes}},
		"failure with a reason":     {facts{Jobs: jobs{{Job: after(model.Excused, model.Failed)}}, Ended: true}, nil},
		"failure after a restart":   {facts{Jobs: jobs{{Job: after(model.Excused, model.Restarted, model.Failed)}}, Ended: true}, broken{model.Finishes}},
		"replaced by a rival":       {facts{Jobs: jobs{{Job: contested}, whole(committing)}}, nil},
		"replaced by a predecessor": {facts{Jobs: jobs{{Job: succeeded}, whole(contested)}}, broken{model.Complete, model.ExactlyOnce}},
		"a failed job shows":        {facts{Jobs: jobs{whole(succeeded), whole(after(model.CommitBegun, model.Failed))}}, broken{model.ExactlyOnce}},
		"a job in doubt shows":      {facts{Jobs: jobs{whole(succeeded), whole(after(model.CommitBegun, model.Restarted, model.Failed))}}, nil},
	} {
		got := slices.DeleteFunc(model.Guarantees(), func(g model.Guarantee) bool {
			applies, holds := g.Evaluate(&c.facts)
			return !applies || holds
		})
		if !slices.Equal(got, c.broken) {
			t.Errorf("%s: %v are broken, want %v", name, got, c.broken)
		}
	}
}

func TestFilesAreDueOnlyIfNothingElseMayTakeTheirPlace(t *testing.T) {
	one := model.Task{model.Committed, model.Committing}
	for name, c := range map[string]struct {
		job  model.Job
		task model.Task
		want model.Mark
	}{
		"one committed attempt":  {after(model.TasksLaunched), one, model.Must},
		"two committed attempts": {after(model.TasksLaunched), model.Task{model.Committed, model.Committed}, model.May},
		"a rival overwrites":     {after(model.TasksLaunched, model.Contested), one, model.May},
		"the job aborts":         {after(model.TasksLaunched, model.AbortBegun), one, model.May},
		"the job is in doubt":    {after(model.TasksLaunched, model.CommitBegun, model.Restarted), one, model.May},
	} {
		if got := model.AtTaskCommit.Mark(c.job, c.task, 0); got != c.want {
			t.Errorf("%s: the files %s, want %s", name, got, c.want)
		}
	}
}

func TestWhichRulesAllowAView(t *testing.T) {
	succeeded := []model.JobView{{Job: after(model.CommitBegun, model.Succeeded)}}
	for name, c := range map[string]struct {
		facts model.Observation
		rules int // how many, from the most lenient
	}{
		"the old view":                {model.Observation{View: model.Old, Stale: true}, 4},
		"a partial view":              {model.Observation{View: model.Partial}, 3},
		"torn before job commit":      {model.Observation{View: model.Partial, Torn: true}, 2},
		"a stray file":                {model.Observation{Stray: true}, 0},
		"old data is missing":         {model.Observation{OldMissing: true}, 0},
		"replaced data after success": {model.Observation{Jobs: succeeded, Stale: true}, 0},
	} {
		got := slices.DeleteFunc(model.Rules(), func(r model.Rule) bool { return !r.Allows(&c.facts) })
		if want := model.Rules()[4-c.rules:]; !slices.Equal(got, want) {
			t.Errorf("%s: allowed by %v, want %v", name, got, want)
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
