package page

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestAddKeepsOnlyTheDifference(t *testing.T) {
	var run Run
	run.Add(Step{}, map[string]File{"kept": {}, "gone": {}, "seen": {}})
	run.Add(Step{Number: 1}, nil)
	run.Add(Step{Number: 2}, map[string]File{"kept": {}, "seen": {Seen: 1}, "\xfe": {}, "\xff": {}})
	want := []Frame{
		{Step: Step{Number: 1}},
		{Step: Step{Number: 2}, Put: map[string]File{"seen": {Seen: 1}, `\xfe`: {}, `\xff`: {}}, Gone: []string{"gone"}, Changed: true},
	}
	if diff := cmp.Diff(want, run.Frames[1:]); diff != "" {
		t.Error(diff)
	}
}

func TestThinKeepsShortRunsEndsAndTurns(t *testing.T) {
	if slices.Contains(Thin(MaxSteps, func(int) bool { return false }), false) {
		t.Error("a short run lost a state")
	}
	const last, turn = 100_001, 7777
	keep := Thin(last, func(i int) bool { return i == turn })
	if !keep[0] || !keep[last] || !keep[turn-1] || !keep[turn] {
		t.Error("an end or a turn is lost")
	}
	if n := len(slices.DeleteFunc(keep, func(kept bool) bool { return !kept })); n < MaxSteps/2 || n > MaxSteps+4 {
		t.Errorf("%d states kept", n)
	}
}
