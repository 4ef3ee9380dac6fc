package properties_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/model"
)

// A reference state machine of output visibility is checked with rapid against
// the real committer, running on a faultfs that crashes mid-rename and mid-merge.
func TestStateMachine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkAgainstModel(t, committer.V1(), model.DuringJobCommit) })
	rapid.Check(t, func(t *rapid.T) { checkAgainstModel(t, committer.V2(), model.AtTaskCommit) })
}

func checkAgainstModel(t *rapid.T, c committer.Committer, rule model.Rule) {
	fs := faultfs.New(rapid.SampledFrom([]faultfs.Store{faultfs.HDFS, faultfs.S3}).Draw(t, "store"))
	survived(t, errors.Join(fs.MkdirAll("/out", 0o755), afero.WriteFile(fs, "/out/old", nil, 0o644)))
	oldTree := fs.Files()
	survived(t, c.SetupJob(committer.Job{FS: fs, Dest: "/out"}))
	process := func(t *rapid.T) committer.Job { // a new one, which may crash between two steps or inside a rename
		fs = fs.Snapshot()
		kind := rapid.SampledFrom([]faultfs.Kind{faultfs.Crash, faultfs.CrashMidway}).Draw(t, "fault")
		survived(t, fs.Inject(faultfs.Fault{Kind: kind, Nth: rapid.IntRange(1, 30).Draw(t, "at step")}))
		return committer.Job{FS: fs, Dest: "/out"}
	}
	job := model.Job{Phase: model.Tasks, Events: model.TasksLaunched} // with tasks, the reference state
	tasks := make([]model.Task, 2)
	authors := map[string]committer.AttemptID{} // of each output file
	unfinished := func(task model.Task) bool { return !slices.Contains(task, model.Committed) }
	t.Repeat(map[string]func(*rapid.T){
		"run an attempt": func(t *rapid.T) {
			i := slices.IndexFunc(tasks, unfinished)
			if i < 0 {
				t.Skip()
			}
			id := committer.AttemptID{Task: committer.TaskID{Number: i}, Number: len(tasks[i])}
			attempt := committer.Task{Job: process(t), Attempt: id}
			tasks[i] = append(tasks[i], model.Writing)
			for _, name := range []string{"a-" + id.String(), "b-" + id.String()} {
				authors["/out/"+name] = id
				if w, err := c.CreateFile(attempt, committer.File{Name: name}); !survived(t, err) || !survived(t, w.Close()) {
					return
				}
			}
			tasks[i][id.Number] = model.Committing
			if _, err := c.CommitTask(attempt); survived(t, err) {
				tasks[i][id.Number] = model.Committed
			}
		},
		"commit the job": func(t *rapid.T) {
			if job.Phase != model.Tasks || slices.ContainsFunc(tasks, unfinished) {
				t.Skip()
			}
			job.Record(model.CommitBegun)
			if err := c.CommitJob(process(t), nil); survived(t, err) {
				job.Record(model.Succeeded)
			}
		},
		"delete _temporary from a copy": func(t *rapid.T) {
			cleaned := fs.Snapshot()
			survived(t, cleaned.RemoveAll("/out/_temporary"))
			if diff := cmp.Diff(oldTree, cleaned.Files()); rule == model.DuringJobCommit && job.Phase == model.Tasks && diff != "" {
				t.Fatalf("before v1's job commit, that must restore the old tree (-old +now):\n%s", diff)
			} else if rule == model.AtTaskCommit && !unfinished(tasks[0]) && diff == "" {
				t.Fatal("after v2's first task commit, that cannot restore the old tree")
			}
		},
		"": func(t *rapid.T) { // the invariant: a reader sees what the model allows
			want, got := maps.Clone(oldTree), fs.Files()
			maps.DeleteFunc(got, func(path, _ string) bool { return model.Hides(path) })
			for path, id := range authors {
				_, visible := got[path]
				if mark := rule.Mark(job, tasks[id.Task.Number], id.Number); mark == model.Must || mark == model.May && visible {
					want[path] = ""
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("what a reader sees (-model +real):\n%s", diff)
			}
		},
	})
}

func survived(t *rapid.T, err error) bool {
	if err != nil && !errors.Is(err, faultfs.ErrCrashed) {
		t.Fatal(err)
	}
	return err == nil
}
