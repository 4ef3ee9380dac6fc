package properties_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/afero"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/model"
)

// forgetsFile is v1, but its job commit leaves out a file of the second task.
type forgetsFile struct{ committer.FileOutput }

func (c forgetsFile) CommitJob(j committer.Job, messages []committer.Message) error {
	for path := range j.FS.(*faultfs.FS).Files() {
		if strings.Contains(path, "_m_000001/b-") {
			if err := j.FS.Remove(path); err != nil {
				return err
			}
		}
	}
	return c.FileOutput.CommitJob(j, messages)
}

// leavesLock is v1, but keeps a hidden file outside _temporary.
type leavesLock struct{ committer.FileOutput }

func (c leavesLock) SetupJob(j committer.Job) error {
	return errors.Join(c.FileOutput.SetupJob(j), afero.WriteFile(j.FS, "/out/.lock", nil, 0o644))
}

// expectedFailure keeps what rapid reports, and lets the test go on.
type expectedFailure struct {
	*testing.T
	message string
}

func (e *expectedFailure) Errorf(format string, args ...any) {
	e.message += fmt.Sprintf(format, args...)
}

func TestStateMachineFindsBugs(t *testing.T) {
	for name, c := range map[string]struct {
		committer committer.Committer
		rule      model.Rule
		file      string
	}{
		"v2 under v1's rule": {committer.V2(), model.DuringJobCommit, "/out/a-attempt"},
		"v1 under v2's rule": {committer.V1(), model.AtTaskCommit, "/out/a-attempt"},
		"a forgotten file":   {forgetsFile{}, model.DuringJobCommit, "/out/b-attempt"},
		"a file left behind": {leavesLock{}, model.DuringJobCommit, "/out/.lock"},
	} {
		failure := &expectedFailure{T: t}
		rapid.Check(failure, func(t *rapid.T) { checkAgainstModel(t, c.committer, c.rule) })
		if !strings.Contains(failure.message, c.file) {
			t.Errorf("%s: want a difference at %s, got %q", name, c.file, failure.message)
		}
	}
}

// crashCounter counts how a committer's commits end.
type crashCounter struct {
	committer.Committer
	counts map[string]int
}

func (c crashCounter) CommitTask(t committer.Task) (committer.Message, error) {
	defer c.watch(t.Job, 2)()
	return c.Committer.CommitTask(t)
}

func (c crashCounter) CommitJob(j committer.Job, messages []committer.Message) error {
	defer c.watch(j, 4)()
	err := c.Committer.CommitJob(j, messages)
	if err == nil {
		c.counts["success"]++
	}
	return err
}

// watch traces one call, which merges that many files if it merges any.
func (c crashCounter) watch(j committer.Job, files int) (count func()) {
	fs := j.FS.(*faultfs.FS)
	fs.SetTrace(true)
	return func() {
		var previous faultfs.Step
		published := 0
		for _, step := range fs.Trace() {
			if step.Changed && step.To != "" && !model.Hides(step.To) {
				published++
			}
			if step.Fault != "" && 0 < published && published < files {
				c.counts["mid-merge"]++
			}
			if step.Fault != "" && previous.Op == "copy" {
				c.counts["mid-rename"]++
			}
			previous = step
		}
	}
}

func TestStateMachineCrashesMidRenameAndMidMerge(t *testing.T) {
	for rule, base := range map[model.Rule]committer.Committer{model.DuringJobCommit: committer.V1(), model.AtTaskCommit: committer.V2()} {
		c := crashCounter{base, map[string]int{}}
		rapid.Check(t, func(t *rapid.T) { checkAgainstModel(t, c, rule) })
		t.Log(rule, c.counts)
		for _, ending := range []string{"mid-rename", "mid-merge", "success"} {
			if c.counts[ending] == 0 {
				t.Errorf("%s: no run has a %s", rule, ending)
			}
		}
	}
}
