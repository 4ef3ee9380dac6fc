package scenarios_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

const frozen = "testdata/version-1.yaml"

func frozenText(t testing.TB) string {
	data, err := os.ReadFile(frozen)
	testenv.Must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// differ compares what two scenarios mean.
func differ(want, got *scenarios.Scenario) string {
	return cmp.Diff(want, got, cmpopts.IgnoreUnexported(scenarios.Scenario{}), cmpopts.IgnoreFields(scenarios.Scenario{}, "Name"), cmpopts.EquateEmpty(),
		cmp.Transformer("normal", func(s scenarios.Setup) settings.Setup {
			normal, _ := settings.Committer.Normal(settings.Setup(s))
			return normal
		}))
}

func TestVersion1IsFrozen(t *testing.T) {
	s, err := scenarios.Load(frozen)
	testenv.Must(t, err)
	if diff := differ(&scenarios.Scenario{
		About: "Every key of version 1, and every form of step.\nA second line.", Committer: "v2",
		Conf:  map[string]string{"mapreduce.fileoutputcommitter.task.cleanup.enabled": "true"},
		Setup: scenarios.Setup{Partitions: 1, EmptyTasks: 1, Dest: "append", Faults: "kill,error", Budget: 2},
		Steps: s.Steps,
		Expect: scenarios.Expect{
			Broken: []model.Guarantee{model.Hidden, model.ExactlyOnce}, Holds: []model.Guarantee{model.Complete},
			Misfits: []model.Rule{model.DuringJobCommit}, Phase: "done", View: model.Partial, Restored: new(false),
		},
	}, s); diff != "" {
		t.Error(diff)
	}
	_, err = s.Replay(t.Context(), nil)
	testenv.Must(t, err)
}

func TestScenariosRoundTrip(t *testing.T) {
	odd := &scenarios.Scenario{
		About: "# 100% \"odd\": 数据\n\n  - and indented", Committer: "null", Class: "a.B$C", Conf: map[string]string{"k: #": "~", "empty": "", "null": "null"},
		Setup: scenarios.Setup{Budget: -1, Files: -1, NoCoordinator: true, Jobs: 2}, Steps: []string{"t0.a0: create /out/a b/p=1: #'\"数"},
	}
	for _, s := range append(scenarios.Builtins(), parse(t, frozenText(t)), odd) {
		if diff := differ(s, parse(t, s.String())); diff != "" {
			t.Errorf("%s (-before +after):\n%s", s.Name, diff)
		}
	}
}

func TestAFileAsPeopleSaveItMeansTheSame(t *testing.T) {
	clean := frozenText(t)
	want, err := parse(t, clean).Replay(t.Context(), nil)
	testenv.Must(t, err)
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte order mark": "\ufeff" + clean,
		"tabs":            strings.ReplaceAll(clean, "\n  ", "\n\t"),
		"trailing spaces": strings.ReplaceAll(clean, "\n", "  \n"),
		"blank lines":     strings.ReplaceAll(clean, "\n  - ", "\n\n  # next\n  - "),
		"document marks":  "---\n" + clean + "---\n",
		"letter case":     strings.NewReplacer("steps", "Steps", "v2", "V2", "hdfs", "HDFS", "t0.a1: run", "T0.A1: Run", "hidden", "Hidden").Replace(clean),
		"commas":          strings.NewReplacer("[", "", "]", "").Replace(clean),
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "100% 'a=b' 数据.yaml")
			testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
			s, err := scenarios.Load(path)
			testenv.Must(t, err)
			got, err := s.Replay(t.Context(), nil)
			testenv.Must(t, err)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAMalformedOrStaleFileGetsItsLineAndTheChoices(t *testing.T) {
	for _, c := range []struct{ old, new, line, says string }{
		{"version: 1", "version: 2", ":2:", "this release reads (1)"},
		{"version: 1", "", ":3:", `"version: 1" is missing`},
		{"committer: v2", "", ":", `"committer:" is missing`},
		{"committer: v2", "committer: v3", ":6:", "choose from v1, v2, null"},
		{"committer: v2", "committer: hive-17113", ":6:", "takes no settings"},
		{"committer: v2", "class: org.example.Mine", ":", "needs a JVM"},
		{"committer: v2", "comitter: v2", ":6:", "choose from about, class, committer"},
		{"tasks: 2", "tasks: two", ":10:", "not a whole number"},
		{"files: 2", "tasks: 2", ":11:", "given twice"},
		{"attempts: 2", "attempts: 99", ":12:", "choose from 1 to 8"},
		{"store: hdfs", "store: ntfs", ":18:", "choose from hdfs, local, s3"},
		{"[kill, error]", "[kill, flood]", ":21:", "choose from kill, error, lost-ack"},
		{"[kill, error]", "[kill, error", ": line ", "expected ',' or ']'"},
		{"- driver: launch", "- launch", ":29:", `such as "- t0.a0: run"`},
		{"[complete]", "[finished]", ":38:", "choose from hidden, all-or-nothing"},
		{"phase: done", "phase: over", ":40:", "choose from setup, tasks"},
		// Steps that cannot happen.
		{"mkdirs /out/_temporary/0", "mkdirs /out/_tmp", ":28:", "the choices are:\n  mkdirs /out/_temporary/0\n  error at mkdirs"},
		{"driver: launch", "t0.a0: run", ":29:", "choose from driver"},
		{"until rename", "until exchange", ":30:", `t0.a0 stops before any step with "exchange"`},
		{"[kill, error]", "[error]", ":32:", `t0.a0 cannot "kill" here`},
		{"t0.a1: run", "t7.a1: run", ":34:", "choose from t0.a1, t1.a0, t1.a1"},
		{"all: run", "all: run\n  - driver: run", ":36:", "the run is over"},
	} {
		s, err := scenarios.Parse("f.yaml", []byte(strings.Replace(frozenText(t), c.old, c.new, 1)))
		if err == nil {
			err = follow(t, s, nil)
		}
		if err == nil || !strings.HasPrefix(err.Error(), "f.yaml"+c.line) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("with %q for %q: got %v, want f.yaml%s and %q", c.new, c.old, err, c.line, c.says)
		}
	}
}

func TestWhatIsNoScenarioIsRefused(t *testing.T) {
	for text, says := range map[string]string{
		"": "is empty", "- a list": "key: value", frozenText(t) + "---\nversion: 1": "one document", strings.Repeat("#", 17<<20): "limit of 16 MiB",
	} {
		if _, err := scenarios.Parse("f.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	if _, err := scenarios.Load("testdata/absent.yaml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for a missing file", err)
	}
}

func TestEachKindOfExpectationCanFail(t *testing.T) {
	s := parse(t, frozenText(t))
	s.Expect = scenarios.Expect{
		Broken: []model.Guarantee{model.Complete}, Holds: []model.Guarantee{model.Hidden}, Misfits: []model.Rule{model.AtWrite},
		Phase: "tasks", View: model.New, Restored: new(true),
	}
	outcome, err := s.Replay(t.Context(), nil)
	if !errors.Is(err, scenarios.ErrUnmet) || len(outcome.Unmet) != 6 {
		t.Errorf("got %v, want 6 expectations unmet", err)
	}
}

func TestAScenarioNoticesAnotherCommitter(t *testing.T) {
	if _, err := scenarios.Builtin("v2-leaks").Replay(t.Context(), committer.V1); !errors.Is(err, scenarios.ErrUnmet) {
		t.Errorf("v1 does not leak, yet got %v", err)
	}
}

// What is read can be written and read again, and a small one replays without a panic.
func FuzzParse(f *testing.F) {
	f.Add(frozenText(f))
	f.Add("{version: 1, committer: log, setup: &a {tasks: 1}, expect: *a}")
	for _, name := range []string{"v1-failed-merge", "spark-redshift-151"} {
		f.Add(scenarios.Builtin(name).String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := scenarios.Parse("f.yaml", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.yaml:") {
				t.Errorf("%q does not name the file", err)
			}
			return
		}
		if diff := differ(s, parse(t, s.String())); diff != "" {
			t.Error(diff)
		}
		if s.Setup.Tasks*s.Setup.Files <= 16 {
			_, _ = s.Replay(t.Context(), nil)
		}
	})
}

func TestAGuaranteeThatARunNeverTestsDoesNotHold(t *testing.T) {
	s := scenarios.Builtin("v1-merge-window")
	s.Expect.Holds = append(s.Expect.Holds, "complete")
	if _, err := s.Replay(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "never put it to the test") {
		t.Errorf("a run that ends before success: %v", err)
	}
}
