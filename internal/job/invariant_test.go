package job_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

// check searches a job for one guarantee. It explains the first violation, if there is one.
func check(t *testing.T, newCommitter func() committer.Committer, setup settings.Setup, g model.Guarantee, invariants ...job.Invariant) (r *explore.Result, explanation string) {
	t.Helper()
	property := job.Property(g)
	j, err := job.New(newCommitter, setup, property, invariants...)
	testenv.Must(t, err)
	r = explore.Search(context.Background(), &j.System, explore.Options{Properties: property})
	for i := range property.All {
		if name := j.Properties[i].Name; name != string(g) {
			t.Fatalf("the property of %s is named %q", g, name)
		}
		if phases := r.Phases(i); phases != nil {
			testenv.Must(t, explore.Play(context.Background(), &j.System, false, func(s *sim.State) {
				for _, transition := range r.Violations[i][phases[0]] {
					s.Apply(transition)
				}
				explanation = s.World.Explain(s, property)
			}))
		}
	}
	return r, explanation
}

func nothingBeforeJobCommit(fs afero.Fs, jobs []model.Job) error {
	found, err := afero.Glob(fs, "/out/part-*")
	if len(found) > 0 && !jobs[0].Saw(model.CommitBegun) {
		return errors.New("too early: " + found[0])
	}
	return err
}

func TestInvariants(t *testing.T) {
	holds := func(afero.Fs, []model.Job) error { return nil }
	deletesAll := func(fs afero.Fs, jobs []model.Job) error {
		jobs[0].Record(model.CommitBegun)
		return fs.RemoveAll("/out")
	}
	noSecondAttempt := func(fs afero.Fs, _ []model.Job) error {
		if found, _ := afero.Glob(fs, "/out/_temporary/0/_temporary/*_1/part-*"); len(found) > 0 {
			return errors.New("a speculative attempt\x1b")
		}
		return nil
	}
	panicsAtTheEnd := func(_ afero.Fs, jobs []model.Job) error {
		if jobs[0].Phase == model.Done {
			panic("the end")
		}
		return nil
	}
	for name, c := range map[string]struct {
		committer  func() committer.Committer
		invariants []job.Invariant
		says       []string
	}{
		"it holds":                 {committer.V1, []job.Invariant{nothingBeforeJobCommit}, nil},
		"an error":                 {committer.V2, []job.Invariant{holds, nothingBeforeJobCommit}, []string{"says: too early: /out/part-", "(file 0 of t"}},
		"each has a private copy":  {committer.V2, []job.Invariant{deletesAll, nothingBeforeJobCommit}, []string{"too early"}},
		"it reads scratch":         {committer.V1, []job.Invariant{noSecondAttempt}, []string{`a speculative attempt\x1b`, "/out/_temporary/0/_temporary/attempt"}},
		"a panic, with no reading": {committer.V1, []job.Invariant{panicsAtTheEnd}, []string{"panicked at invariant_test.go:", ": the end", "/out/_SUCCESS"}},
	} {
		r, explanation := check(t, c.committer, settings.Setup{Files: 1}, model.Invariant, c.invariants...)
		if r.Incomplete != nil || r.Tested&job.Property(model.Invariant) == 0 || (explanation == "") != (c.says == nil) {
			t.Errorf("%s: incomplete: %v, tested: %b, explanation: %q", name, r.Incomplete, r.Tested, explanation)
		}
		for _, want := range c.says {
			if !strings.Contains(explanation, want) {
				t.Errorf("%s: %q is not in:\n%s", name, want, explanation)
			}
		}
	}
}

func TestNoInvariantIsNotAPass(t *testing.T) {
	r, _ := check(t, committer.V1, settings.Setup{Tasks: 1}, model.Invariant)
	if (r.Tested|job.AllProperties)&job.Property(model.Invariant) != 0 {
		t.Error("the invariant counts as tested, or is among all properties")
	}
}

func TestAnInvariantThatHangsIsAHarnessError(t *testing.T) {
	defer func(usual time.Duration) { sim.StepTimeout = usual }(sim.StepTimeout)
	sim.StepTimeout = time.Second
	release := make(chan struct{})
	defer close(release)
	var hangs atomic.Int32
	r, explanation := check(t, committer.V1, settings.Setup{}, model.Invariant, func(_ afero.Fs, jobs []model.Job) error {
		if jobs[0].Saw(model.CommitBegun) {
			hangs.Add(1)
			<-release
		}
		return nil
	})
	var harnessErr sim.HarnessError
	if !errors.As(r.Incomplete, &harnessErr) || !strings.Contains(harnessErr.Error(), "the invariant hung") || explanation != "" || hangs.Load() != 1 {
		t.Errorf("after %d hangs: incomplete: %v, explanation: %q", hangs.Load(), r.Incomplete, explanation)
	}
}
