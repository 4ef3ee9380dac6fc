package scenarios_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

// follow is Replay for a test in which the steps must fit.
func follow(t *testing.T, s *scenarios.Scenario, newCommitter func() committer.Committer) error {
	bare := *s
	bare.Expect = scenarios.Expect{} // with nothing to search for, a stale step is an error
	if _, err := bare.Replay(t.Context(), newCommitter); err != nil {
		return err
	}
	_, err := s.Replay(t.Context(), newCommitter)
	return err
}

// Under v2 the attempt renames its file into /out; under v1 it never does.
const leak = `version: 1
committer: v2
setup: {tasks: 1, files: 1}
steps:
  - driver: run
  - t0.a0: run until rename
  - t0.a0: rename /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0 /out/part-00000-J1-f0-a0
expect: {broken: [hidden], phase: tasks, view: new}
`

func TestStaleStepsFallBackToTheSearch(t *testing.T) {
	testenv.Must(t, follow(t, parse(t, leak), nil))
	for name, c := range map[string]struct {
		committer func() committer.Committer
		expect    string
		unmet     string
		broken    bool
	}{
		"fixed, and expected to be":       {committer.V1, "holds", "", false},
		"fixed, but the bug expected":     {committer.V1, "broken", "hidden should break, and held", false},
		"moved, and the bug expected":     {func() committer.Committer { return committer.Null{} }, "broken", "", true},
		"moved, but expected to be fixed": {func() committer.Committer { return committer.Null{} }, "holds", "hidden should hold, and broke", true},
	} {
		t.Run(name, func(t *testing.T) {
			text := strings.NewReplacer("broken:", c.expect+":").Replace(leak)
			o, err := parse(t, text).Replay(t.Context(), c.committer)
			if o == nil || errors.Is(err, scenarios.ErrUnmet) != (c.unmet != "") || strings.Join(o.Unmet, ";") != c.unmet {
				t.Fatalf("got %+v, %v", o, err)
			}
			if !strings.Contains(o.Searched, "no longer fit") || slices.Contains(o.Broken, model.Hidden) != c.broken {
				t.Errorf("got %+v", o)
			}
		})
	}
}

func TestAMistakeInTheFileIsNotSearchedAround(t *testing.T) {
	for _, edit := range [][2]string{
		{"run until rename", "help"},
		{"run until rename", "zombie"}, // the fault is not on
		{"t0.a0: run", "t7.a0: run"},
		{"broken: [hidden], ", ""}, // nothing to search for
		{"tasks: 1", "tasks: 100"},
	} {
		o, err := parse(t, strings.Replace(leak, edit[0], edit[1], 1)).Replay(t.Context(), committer.V1)
		if o != nil || err == nil || !strings.Contains(err.Error(), "cho") {
			t.Errorf("with %q: %+v, %v", edit[1], o, err)
		}
	}
}

func TestEachKindOfSubjectHasItsOwnSetup(t *testing.T) {
	for text, want := range map[string]string{
		"function: f\nsetup: {store: s3, budget: 0}":   "properties.Crash.Replay",
		"setup: {faults: power}\nprogram: job.sh":      "record --replay",
		"committer: v1\nexpect: {broken: [invariant]}": "properties.Replay",
	} {
		s := parse(t, "version: 1\n"+text)
		if again := parse(t, s.String()); again.String() != s.String() || again.Function != s.Function || again.Program != s.Program {
			t.Errorf("%q is saved as %q", text, s)
		}
		if _, err := s.Replay(t.Context(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
	for text, want := range map[string]string{
		"function: f\nsetup: {tasks: 1}":    `unknown key "tasks"`,
		"program: p\nsetup: {faults: late}": `unknown value "late"`,
		"function: f\ncommitter: v1":        "only one of",
	} {
		if _, err := scenarios.Parse("f", []byte("version: 1\n"+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
