package gofunc

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

// spy is a world that logs what the oracles observe in each state that the search
// evaluates, and that can break one rule of the reduction.
type spy struct {
	*world
	observed   map[string]bool
	tested     *sim.PropertySet
	brokenRule string
}

func (y spy) CopyTo(sim.World) sim.World {
	y.world = y.world.CopyTo(nil).(*world)
	return y
}

func (y spy) Evaluate(s *sim.State, _ sim.PropertySet) sim.Evaluation {
	e := y.world.Evaluate(s, y.wanted())
	*y.tested |= e.Tested
	if y.answer != nil {
		y.observed[y.answer.violation] = true
	}
	if y.view != nil {
		y.observed[fmt.Sprint(y.outputFiles(s), y.succeeded, y.powerLost, y.stage == recovered && y.lagged == "")] = true
	}
	if e.Broken&recovers != 0 {
		y.observed["recovery fails: "+y.failure] = true
	}
	return sim.Evaluation{}
}

func (y spy) Apply(s *sim.State, p, owner int, op *store.Op) store.Result {
	defer y.dropReads(s)
	return y.world.Apply(s, p, owner, op)
}

func (y spy) Answer(s *sim.State, p int, c *sim.Call) store.Result {
	defer y.dropReads(s)
	return y.world.Answer(s, p, c)
}

func (y spy) dropReads(s *sim.State) {
	if y.brokenRule == "reads are reported" {
		s.Effect.Reads = nil
	}
}

func (y spy) Threatens(s *sim.State, p int) (threatened, doomed bool) {
	if y.brokenRule == "a panic is a crash" {
		return y.canCrash(s), true
	}
	return y.world.Threatens(s, p)
}

func (y spy) PowerLosses(s *sim.State) ([][]int, bool) {
	if y.brokenRule == "a loss can change the read set" && y.answer != nil && y.Recover == nil && y.output == nil {
		return s.Tree.PowerLossesAt(y.answer.reads.Contains)
	}
	return y.world.PowerLosses(s)
}

var errTooLarge = errors.New("too large to compare")

// observations returns what the last pass of a search observed. The random runs
// and abandoned passes before it would make up for what the reduction leaves out.
func observations(g *generated, reduced bool, brokenRule string) ([]string, error) {
	p, err := g.program()
	if err != nil {
		return nil, err
	}
	p.unreduced = !reduced
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	output, err := p.newOutput(ctx)
	if err != nil {
		return nil, err
	}
	y := spy{observed: map[string]bool{}, tested: new(sim.PropertySet), brokenRule: brokenRule}
	sys := p.systemWith(p.newInvariant(), output)
	start := sys.Start
	sys.Start = func(s *sim.State) sim.World {
		first := y
		first.world = start(s).(*world)
		return first
	}
	var initial map[string]bool
	_ = explore.Play(ctx, sys, false, func(s *sim.State) {
		s.World.Evaluate(s, 0)
		initial = maps.Clone(y.observed)
	})
	initiallyTested := *y.tested
	found := explore.Search(ctx, sys, explore.Options{Threads: 1, NoReduction: !reduced, Progress: func(states int) {
		if states == 1 { // a pass begins
			clear(y.observed)
			maps.Copy(y.observed, initial)
			*y.tested = initiallyTested
		}
		if states > 20_000 && !reduced {
			cancel(errTooLarge)
		}
	}})
	if found.SampledPower {
		return nil, errTooLarge
	}
	return append(slices.Sorted(maps.Keys(y.observed)), fmt.Sprintf("tested %b", *y.tested)), found.Incomplete
}

func reductionDiff(t testenv.Fataler, g *generated, brokenRule string) (diff string, compared bool) {
	want, err := observations(g, false, "")
	if errors.Is(err, errTooLarge) {
		return "", false
	}
	testenv.Must(t, err)
	got, err := observations(g, true, brokenRule)
	testenv.Must(t, err)
	return cmp.Diff(want, got), true
}

// After a change to the reduction, run this with -rapid.checks 3000 and a new -rapid.seed.
func TestReductionChangesNoObservation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawProgram(t)
		diff, compared := reductionDiff(t, g, "")
		if !compared {
			t.Skip(errTooLarge)
		}
		if diff != "" {
			t.Fatalf("%+v\nwithout (-) and with (+) reduction:\n%s", *g, diff)
		}
	})
}

func TestEachRuleOfTheReductionIsNeeded(t *testing.T) {
	for rule, g := range map[string]*generated{
		"reads are reported": {
			Faults: "kill", Writers: []script{{{Verb: "write", Path: "/w0/t"}}, {{Verb: "mkdir", Path: "/n"}}},
			Recovery: script{{Verb: "stat", Path: "/b"}}, Invariant: script{{Verb: "read", Path: "/w0/t"}},
		},
		"a panic is a crash": {
			Faults: "error", Budget: 1,
			Writers:  []script{{{Verb: "mkdir", Path: "/w0/t"}}, {{Verb: "mkdir", Path: "/n", OnFault: "panic"}}},
			Recovery: script{{Verb: "stat", Path: "/b"}}, Invariant: script{{Verb: "stat", Path: "/w0/t"}},
		},
		"a loss can change the read set": {
			Faults: "power", Budget: 1,
			Writers:   []script{{{Verb: "mkdir", Path: "/n"}, {Verb: "mkdir", Path: "/w0/t"}}},
			Invariant: script{{Verb: "list", Path: "/n"}, {Verb: "stat", Path: "/w0/t", If: "no"}},
		},
	} {
		if diff, compared := reductionDiff(t, g, ""); diff != "" || !compared {
			t.Errorf("with the rule %q:\n%s", rule, diff)
		}
		if diff, _ := reductionDiff(t, g, rule); diff == "" {
			t.Errorf("nothing is lost without the rule %q", rule)
		}
	}
}

// BenchmarkWriters searches writers that each replace a file of their own.
func BenchmarkWriters(b *testing.B) {
	for _, n := range []int{3, 4} {
		for _, layout := range []string{"/d/%d", "/d%d/f"} {
			for _, faults := range []string{"kill,error", "kill,error,power"} {
				for _, recovery := range []bool{false, true} {
					setup, writers := replacers(n, layout, recovery)
					setup.Faults = faults
					b.Run(fmt.Sprintf("writers=%d/shared=%t/faults=%s/recover=%t", n, layout == "/d/%d", faults, recovery), func(b *testing.B) {
						for b.Loop() {
							r := explored(b, setup, writers...)
							if r.Verdict() != model.Holds {
								b.Fatal(r.Text)
							}
							b.ReportMetric(float64(r.States), "states")
						}
					})
				}
			}
		}
	}
}

func replacers(n int, layout string, recovery bool) (setup Setup, writers []func(afero.Fs) error) {
	setup.Files = map[string]string{}
	setup.Budget = 1
	var names []string
	for i := range n {
		name := fmt.Sprintf(layout, i)
		names = append(names, name)
		setup.Files[name] = "old"
		writers = append(writers, func(disk afero.Fs) error {
			return inOrder(func() error { return create(disk, name+".tmp", "new", true) }, func() error { return disk.Rename(name+".tmp", name) })
		})
	}
	setup.Invariant = func(disk afero.Fs, _ []bool) (err error) {
		for _, name := range names {
			err = errors.Join(err, holdsOneOf(name, "old", "new")(disk, nil))
		}
		return err
	}
	if recovery {
		setup.Recover = func(disk afero.Fs) error {
			for _, name := range names {
				if err := disk.Remove(name + ".tmp"); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
			return nil
		}
	}
	return setup, writers
}
