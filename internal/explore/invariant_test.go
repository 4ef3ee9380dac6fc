package explore_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"
	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

// probe is one thing that a generated invariant looks at.
type probe struct {
	Verb, Path string
	// From is the first phase in which it looks.
	From model.Phase
	// IfFound makes it look only if the probe before found something.
	IfFound bool
}

const firstWorkDir = "/out/_temporary/0/_temporary/attempt_1_0001_m_000000_0"

var probedPaths = []string{
	"/out", "/out/_temporary", "/out/_temporary/0", "/out/_temporary/0/_temporary", "/out/_temporary/0/task_1_0001_m_000000",
	firstWorkDir, firstWorkDir + "/part-00000-J1-f0-a0", "/out/part-00000-J1-f0-a0", "/out/_SUCCESS", "/out/old-0",
	"/out/_temporary/s", "/out/_temporary/s/t0a0/data", "/side", "/",
}

func drawProbes(t *rapid.T, paths []string) []probe {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) probe {
		return probe{
			Verb:    rapid.SampledFrom([]string{"list", "read", "walk", "stat", "move"}).Draw(t, "verb"),
			Path:    rapid.Permutation(paths).Draw(t, "path")[0],
			From:    rapid.SampledFrom([]model.Phase{model.Setup, model.Setup, model.CommitJob, model.Done}).Draw(t, "from"),
			IfFound: rapid.Bool().Draw(t, "if found"),
		}
	}), 1, 3).Draw(t, "probes")
}

// look returns what the probe finds, or "".
func (p probe) look(fsys afero.Fs) (found string) {
	switch p.Verb {
	case "stat":
		if info, err := fsys.Stat(p.Path); err == nil {
			return fmt.Sprint(info.IsDir(), info.Size())
		}
	case "read":
		if data, err := afero.ReadFile(fsys, p.Path); err == nil {
			return "=" + string(data)
		}
	case "list":
		entries, _ := afero.ReadDir(fsys, p.Path)
		for _, e := range entries {
			found += fmt.Sprint(e.Name(), e.Size(), ",")
		}
	case "walk":
		_ = afero.Walk(fsys, p.Path, func(name string, _ fs.FileInfo, err error) error {
			if err == nil {
				found += path.Base(name) + probe{Verb: "read", Path: name}.look(fsys) + ","
			}
			return nil
		})
	case "move":
		if fsys.Rename(p.Path, "/moved") == nil {
			return probe{Verb: "walk", Path: "/moved"}.look(fsys)
		}
	}
	return found
}

// reportAll returns an invariant that always fails, and says all that it saw.
func reportAll(probes []probe) job.Invariant {
	return func(fsys afero.Fs, jobs []model.Job) error {
		saw := fmt.Sprint(jobs)
		found := "the start"
		for _, p := range probes {
			if jobs[0].Phase < p.From || p.IfFound && found == "" {
				continue
			}
			found = p.look(fsys)
			saw += "|" + found
		}
		return errors.New(saw)
	}
}

// viewOfInvariant makes a search count as views the things that the invariant saw.
// It is no Abstractor, so every power loss is tried, and it calls every step visible.
type viewOfInvariant struct {
	sim.World
	sim.Protocol
	saw map[string]bool
}

func (w *viewOfInvariant) wrap(inner sim.World) *viewOfInvariant {
	return &viewOfInvariant{inner, inner.(sim.Protocol), w.saw}
}

func (w *viewOfInvariant) CopyTo(sim.World) sim.World { return w.wrap(w.World.CopyTo(nil)) }

func (w *viewOfInvariant) Apply(s *sim.State, p, owner int, op *store.Op) store.Result {
	s.Effect.Visible = true
	return w.World.Apply(s, p, owner, op)
}

func (w *viewOfInvariant) Evaluate(s *sim.State, wanted sim.PropertySet) sim.Evaluation {
	_, saw, _ := strings.Cut(w.Explain(s, job.Property(model.Invariant)), "The invariant ")
	w.saw[saw] = true
	e := w.World.Evaluate(s, wanted)
	e.View = [2]uint64{1, xxh3.HashString(saw)}
	return e
}

// reducibleViewOfInvariant adds all that the job offers to make a search smaller.
type reducibleViewOfInvariant struct {
	*viewOfInvariant
	sim.Reducible
	sim.Abstractor
}

func reducible(w *viewOfInvariant) sim.World {
	return reducibleViewOfInvariant{w, w.World.(sim.Reducible), w.World.(sim.Abstractor)}
}

func (w reducibleViewOfInvariant) CopyTo(sim.World) sim.World {
	return reducible(w.wrap(w.World.CopyTo(nil)))
}

func (w reducibleViewOfInvariant) Apply(s *sim.State, p, owner int, op *store.Op) store.Result {
	return w.World.Apply(s, p, owner, op)
}

// searchWithInvariant also returns what the invariant saw in any pass. The outcome
// counts what it saw in the last.
func searchWithInvariant(j job.Job, o explore.Options, maxStates int) (*explore.Result, outcome, map[string]bool) {
	views := &viewOfInvariant{saw: map[string]bool{}}
	start := j.Start
	j.Start = func(s *sim.State) sim.World {
		if o.NoReduction {
			return views.wrap(start(s))
		}
		return reducible(views.wrap(start(s)))
	}
	r, out := search(&j, o, maxStates)
	return r, out, views.saw
}

// compareWhatInvariantSees searches with and without reduction. It returns how many
// things the invariant saw and how many states were left out, or errTooLarge.
func compareWhatInvariantSees(t testenv.Fataler, j *job.Job) (seen, saved int, err error) {
	t.Helper()
	o := explore.Options{Properties: observesLittle, Threads: 1}
	plain := o
	plain.NoReduction = true
	full, want, wantSaw := searchWithInvariant(*j, plain, 1_500)
	if errors.Is(full.Incomplete, errTooLarge) || full.SampledPower {
		return 0, 0, errTooLarge
	}
	reduced, got, gotSaw := searchWithInvariant(*j, o, 1_000_000)
	described := settings.Committer.Describe(j.Setup)
	if err := errors.Join(full.Incomplete, reduced.Incomplete); err != nil {
		t.Fatal(described, err)
	}
	if diff := cmp.Diff(wantSaw, gotSaw) + cmp.Diff(want, got); diff != "" {
		t.Fatal(described, ": reduction changes what the invariant sees (-without +with):\n", diff)
	}
	return len(wantSaw), full.States - reduced.States, nil
}

// observesLittle lets a search leave out as much as the invariant allows.
var observesLittle = job.Property(model.Complete)

func reductionHidesNothingFromInvariants(t *testing.T, paths []string, draw func(*rapid.T) (func() committer.Committer, settings.Setup)) {
	var compared, allSeen, allSaved int
	rapid.Check(t, func(t *rapid.T) {
		newCommitter, setup := draw(t)
		j, err := job.New(newCommitter, setup, observesLittle, reportAll(drawProbes(t, paths)))
		if err != nil {
			t.Skip(err)
		}
		seen, saved, err := compareWhatInvariantSees(t, j)
		if err != nil {
			t.Skip(err)
		}
		compared++
		allSeen += seen
		allSaved += saved
	})
	t.Logf("compared %d searches, in which the invariants saw %d things, and left out %d states", compared, allSeen, allSaved)
	if compared < 5 || allSaved <= 0 {
		t.Error("too little was compared")
	}
}

// Each case goes wrong without one of the things that a job tells the search.
func TestReductionHidesNothingFromDirectedInvariants(t *testing.T) {
	const scratch = "/out/_temporary"
	mkdirs := action{Verb: "mkdirs", Path: scratch}
	for name, c := range map[string]struct {
		before actions
		setup  settings.Setup
		probes []probe
	}{
		"each change to scratch": {
			actions{setupJob: {mkdirs}, setupTask: {{Verb: "touch", Path: scratch + "/{attempt}"}}},
			settings.Setup{},
			[]probe{{Verb: "list", Path: scratch}},
		},
		"a killed attempt's file, read only later": {
			actions{setupJob: {mkdirs}, setupTask: {{Verb: "append", Path: scratch + "/{attempt}"}}},
			settings.Setup{},
			[]probe{{Verb: "read", Path: scratch + "/t0a0", From: model.Done}},
		},
		"scratch that is read only once a power loss has brought a file back": {
			actions{
				setupJob:  {mkdirs, {Verb: "touch", Path: "/out/f"}, {Verb: "touch", Path: scratch + "/f"}},
				commitJob: {{Verb: "remove", Path: "/out/f"}},
			},
			settings.Setup{Store: "local", Faults: "power"},
			[]probe{{Verb: "stat", Path: "/out/f", From: model.Done}, {Verb: "stat", Path: scratch + "/f", From: model.Done, IfFound: true}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.setup.Tasks = 1
			c.setup.Files = -1
			newCommitter := func() committer.Committer {
				return &generatedCommitter{Committer: committer.Null{}, plan: &plan{Before: c.before}}
			}
			j, err := job.New(newCommitter, c.setup, observesLittle, reportAll(c.probes))
			testenv.Must(t, err)
			_, _, err = compareWhatInvariantSees(t, j)
			testenv.Must(t, err)
		})
	}
}

func TestReductionHidesNothingFromGeneratedInvariants(t *testing.T) {
	t.Parallel()
	reductionHidesNothingFromInvariants(t, probedPaths, func(t *rapid.T) (func() committer.Committer, settings.Setup) {
		base := rapid.SampledFrom(append([]committer.Builtin{{Name: "v1", New: committer.V1}}, committer.Builtins()...)).Draw(t, "committer")
		plan := &plan{}
		if rapid.Bool().Draw(t, "generated") {
			plan = drawPlan(t)
		}
		t.Logf("%s with %+v", base.Name, *plan)
		return func() committer.Committer { return &generatedCommitter{Committer: base.New(), plan: plan} }, drawSetup(t)
	})
}

// Attempts race for a few paths in scratch, which only the invariant observes, with
// open files, late steps and power losses.
func TestReductionHidesNothingInCrowdedScratchFromInvariants(t *testing.T) {
	t.Parallel()
	verbs := []string{"append", "rename", "discard", "truncate", "touch", "remove", "sync"}
	paths := []string{"/out/_temporary/a/f", "/out/_temporary/a", "/out/_temporary/b/f", "/out/_temporary/b", "/out/f", "/out/_temporary"}
	reductionHidesNothingFromInvariants(t, paths, func(t *rapid.T) (func() committer.Committer, settings.Setup) {
		p := &plan{Before: actions{setupJob: {{Verb: "mkdirs", Path: paths[1]}}}}
		for _, method := range []int{setupTask, commitJob} {
			for range rapid.IntRange(1, 3).Draw(t, "actions") {
				p.Before[method] = append(p.Before[method], drawAction(t, verbs, paths))
			}
		}
		t.Logf("%+v", *p)
		faults := rapid.Permutation([]string{"power", "late", "kill", "zombie", "lost-ack", "restart"}).Draw(t, "faults")
		return func() committer.Committer { return &generatedCommitter{Committer: committer.Null{}, plan: p} }, settings.Setup{
			Tasks: 1, Files: -1, Attempts: rapid.IntRange(1, 2).Draw(t, "attempts"),
			Store:  rapid.SampledFrom([]string{"local", "local", "hdfs", "s3"}).Draw(t, "store"),
			Faults: strings.Join(faults[:rapid.IntRange(1, 3).Draw(t, "kinds")], ","),
		}
	})
}
