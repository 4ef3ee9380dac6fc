package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"

	"github.com/spf13/afero"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

// reportsTree is an invariant that always fails, and says what is beneath root.
func reportsTree(root string) Invariant {
	return func(fsys afero.Fs, jobs []model.Job) error {
		saw := fmt.Sprint(jobs)
		_ = afero.Walk(fsys, root, func(name string, _ fs.FileInfo, _ error) error {
			data, err := afero.ReadFile(fsys, name)
			saw += fmt.Sprintf("\n%s %q %v", name, data, err)
			return nil
		})
		return errors.New(saw)
	}
}

// The oracle updates only what a transition touches. After each transition of a
// random walk, it must know what it would learn by starting afresh.
func TestIncrementalOracleAgreesWithAFreshOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		choose := func(setting string) string { return rapid.SampledFrom(settings.Choices(setting)).Draw(t, setting) }
		setup := settings.Setup{
			Jobs: rapid.IntRange(1, 2).Draw(t, "jobs"), Tasks: 1, Files: 1, Faults: "all", Budget: 2,
			Store: choose("store"), Dest: choose("dest"), Reader: choose("reader"),
		}
		builtin := rapid.Permutation(committer.Builtins()).Draw(t, "committer")[0]
		root := rapid.SampledFrom([]string{"/", "/out/_temporary/0", markerPath}).Draw(t, "root")
		j, err := New(builtin.New, setup, AllProperties, reportsTree(root))
		if err != nil {
			t.Skip(err)
		}
		choices := rapid.SliceOfN(rapid.Uint16(), 80, 80).Draw(t, "choices")
		var stale error
		testenv.Must(t, explore.Play(context.Background(), &j.System, false, func(s *sim.State) { stale = walkAndCompare(s, choices) }))
		testenv.Must(t, stale)
	})
}

func walkAndCompare(s *sim.State, choices []uint16) error {
	for i, choice := range choices {
		transitions := s.Transitions(nil)
		if choice%8 != 7 { // most transitions are faults, which would end a walk early
			transitions = slices.DeleteFunc(transitions, sim.Transition.IsFault)
		}
		if len(transitions) == 0 {
			continue
		}
		transition := transitions[(i+int(choice/8))%len(transitions)]
		who, what := s.Describe(transition)
		s.Apply(transition)
		w := s.World.(*world)
		if fresh := w.invariants.check(&s.Tree, w.machine.allJobs()); fresh.violation != w.invariant.violation {
			return fmt.Errorf("after %s %s:\n%s\nbut afresh:\n%s", who, what, w.invariant.violation, fresh.violation)
		}
		if fresh := w.newTally(&s.Tree, ""); !w.lagged && (fresh.sums != w.tally.sums || fresh.view.class() != w.tally.view.class()) {
			return fmt.Errorf("after %s %s the tally is %+v, but afresh %+v", who, what, w.tally.sums, fresh.sums)
		}
	}
	return nil
}
