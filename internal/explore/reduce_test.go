package explore_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// drawSetup draws a job small enough to search without reduction.
func drawSetup(t *rapid.T) settings.Setup {
	shape := rapid.SampledFrom([][4]int{{1, 2, 1, 1}, {2, 1, 1, 1}, {1, 1, 1, 2}, {1, 2, 2, 1}, {2, 1, 2, 1}, {1, 1, 2, 1}, {2, 2, 1, 1}}).Draw(t, "shape")
	s := settings.Setup{Tasks: shape[0], Attempts: shape[1], Files: shape[2], Jobs: shape[3]}
	rarely := func(setting string) string {
		choices := settings.Choices(setting)
		return choices[max(rapid.IntRange(-3, len(choices)-1).Draw(t, setting), 0)]
	}
	s.Names = rarely("names")
	s.Bytes = rarely("bytes")
	s.IDs = rarely("ids")
	s.Reader = rarely("reader")
	s.Restart = rarely("restart")
	s.Order = rarely("order")
	s.Store = rapid.SampledFrom(settings.Choices("store")).Draw(t, "store")
	s.Dest = rapid.SampledFrom(settings.Choices("dest")).Draw(t, "dest")
	s.Partitions = rapid.IntRange(0, 1).Draw(t, "partitions")
	s.NoCoordinator = rapid.IntRange(0, 3).Draw(t, "uncoordinated") == 3
	faults := rapid.Permutation(settings.Committer.Faults("")).Draw(t, "faults")[:rapid.IntRange(1, 3).Draw(t, "kinds")]
	s.Faults = strings.Join(faults, ",")
	s.Budget = 1 + rapid.IntRange(0, 4).Draw(t, "budget")/4
	return s
}

// outcome is all that reduction must leave as it is.
type outcome struct {
	Phases map[string][]int
	Views  int
	Tested sim.PropertySet
	// LocalStates, per process, shows a lost interleaving that no property notices.
	LocalStates []int
}

var errTooLarge = errors.New("too large for a test")

func search(j *job.Job, o explore.Options, maxStates int) (*explore.Result, outcome) {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	o.Progress = func(states int) {
		if states > maxStates {
			cancel(errTooLarge)
		}
	}
	localStates := make([]int, j.Processes)
	r := explore.Search(ctx, &j.System, explore.CountLocalStates(explore.LastPassAlone(o), localStates))
	out := outcome{Phases: map[string][]int{}, Views: r.Views, Tested: r.Tested, LocalStates: localStates}
	for i, name := range append(settings.Names(model.Guarantees()), settings.Names(model.Rules())...) {
		out.Phases[name] = r.Phases(i)
		if i >= len(model.Guarantees()) && out.Phases[name] != nil {
			out.Phases[name] = []int{} // of a rule, only whether it fits is reported
		}
	}
	return r, out
}

func reductionChangesNothing(t *testing.T, draw func(*rapid.T) func() committer.Committer, drawSetup func(*rapid.T) settings.Setup) {
	var compared, saved int
	rapid.Check(t, func(t *rapid.T) {
		newCommitter := draw(t)
		setup := drawSetup(t)
		// Fewer properties observe less, and so let the search leave out more.
		o := explore.Options{Properties: job.Property(model.Guarantees()...), Side: job.RuleProperty(model.Rules()...), Threads: 1}
		if rapid.Bool().Draw(t, "fewer properties") {
			o.Side = 0
			o.Properties = sim.PropertySet(rapid.Uint32().Draw(t, "properties"))&job.AllProperties | job.Property(model.Complete)
		}
		j, err := job.New(newCommitter, setup, o.Properties)
		if err != nil {
			t.Skip(err)
		}
		plain := o
		plain.NoReduction = true
		full, want := search(j, plain, 5_000)
		if errors.Is(full.Incomplete, errTooLarge) {
			t.Skip(errTooLarge)
		}
		reduced, got := search(j, o, 1_000_000)
		if full.Incomplete != nil || reduced.Incomplete != nil {
			t.Fatalf("%s: incomplete: %v; with reduction: %v", settings.Committer.Describe(j.Setup), full.Incomplete, reduced.Incomplete)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%s: reduction changes the outcome (-without +with):\n%s", settings.Committer.Describe(j.Setup), diff)
		}
		compared++
		saved += full.States - reduced.States
	})
	t.Logf("compared %d searches, and left out %d states", compared, saved)
	if compared < 5 || saved <= 0 {
		t.Error("too little was compared")
	}
}

func TestReductionChangesNothingForBuiltinCommitters(t *testing.T) {
	t.Parallel()
	reductionChangesNothing(t, func(t *rapid.T) func() committer.Committer {
		return rapid.Permutation(committer.Builtins()).Draw(t, "committer")[0].New
	}, drawSetup)
}

func TestReductionChangesNothingForGeneratedCommitters(t *testing.T) {
	t.Parallel()
	reductionChangesNothing(t, func(t *rapid.T) func() committer.Committer {
		base := rapid.Permutation(committer.Builtins()).Draw(t, "committer")[0]
		plan := drawPlan(t)
		t.Logf("%s with %+v", base.Name, *plan)
		return func() committer.Committer { return &generatedCommitter{Committer: base.New(), plan: plan} }
	}, drawSetup)
}

// Few paths and no base committer make races common, among them those of an open
// file with a rename, a late step or a power loss.
func TestReductionChangesNothingForCrowdedPaths(t *testing.T) {
	t.Parallel()
	verbs := []string{"append", "rename", "size", "discard", "truncate", "stat", "list", "touch", "remove", "sync", "read"}
	paths := []string{"/side/a/f", "/side/a", "/side/b/f", "/side/b", "/out/f", "/side"}
	reductionChangesNothing(t, func(t *rapid.T) func() committer.Committer {
		p := &plan{Before: actions{setupJob: {{Verb: "mkdirs", Path: "/side/a"}, {Verb: "mkdirs", Path: "/out"}}}}
		for _, method := range []int{setupTask, commitJob, rapid.SampledFrom([]int{abortTask, commitTask, commitJob}).Draw(t, "method")} {
			for range rapid.IntRange(1, 3).Draw(t, "actions") {
				p.Before[method] = append(p.Before[method], drawAction(t, verbs, paths))
			}
		}
		t.Logf("%+v", *p)
		return func() committer.Committer { return &generatedCommitter{Committer: committer.Null{}, plan: p} }
	}, func(t *rapid.T) settings.Setup {
		faults := rapid.Permutation([]string{"late", "zombie", "lost-ack", "error", "power", "kill"}).Draw(t, "faults")
		return settings.Setup{
			Tasks: 1, Files: -1, Attempts: rapid.IntRange(1, 2).Draw(t, "attempts"), Budget: rapid.IntRange(1, 2).Draw(t, "budget"),
			Store:  rapid.SampledFrom([]string{"local", "hdfs", "s3-eventual"}).Draw(t, "store"),
			Faults: strings.Join(faults[:rapid.IntRange(1, 3).Draw(t, "kinds")], ","),
		}
	})
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	for name, setup := range map[string]settings.Setup{"larger": {Tasks: 3}, "faults": {Files: 1, Faults: "kill,error,zombie"}} {
		j, err := job.New(committer.V2, setup, job.AllProperties)
		if err != nil {
			t.Fatal(err)
		}
		one, _ := search(j, explore.Options{Properties: job.AllProperties, Threads: 1}, 1_000_000)
		many, _ := search(j, explore.Options{Properties: job.AllProperties, Threads: 5}, 1_000_000)
		if diff := cmp.Diff(one, many, cmpopts.EquateErrors()); diff != "" || one.States < 2000 {
			t.Errorf("%s, %d states (-1 thread +5):\n%s", name, one.States, diff)
		}
	}
}
