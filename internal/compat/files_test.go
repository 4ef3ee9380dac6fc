package compat_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
	"github.com/commitcheck/commitcheck/scenarios"
)

var numberedStep = regexp.MustCompile(`(?m)^ *\d+ [ !] .*$`)

func TestScenariosReplayTheSameRun(t *testing.T) {
	type outcome struct {
		Name, Phase, View, Story string
		Broken                   []string
		OK, Restored             bool
	}
	type output struct{ Scenarios []outcome }
	saved := decode[output](t, readFile(t, data+"scenarios.json")).Scenarios
	if len(saved) == 0 {
		t.Fatal("no scenarios")
	}
	for _, want := range saved {
		t.Run(path.Base(want.Name), func(t *testing.T) {
			got := decode[output](t, commitcheck(t, 0, "run", "--json", data+"scenarios/"+want.Name)).Scenarios[0]
			// The steps show that the file was followed. The prose around them may change.
			if diff := cmp.Diff(numberedStep.FindAllString(want.Story, -1), numberedStep.FindAllString(got.Story, -1)); diff != "" {
				t.Errorf("steps (-then +now):\n%s", diff)
			}
			got.Name = want.Name
			got.Story = want.Story
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("outcome (-then +now):\n%s", diff)
			}
		})
	}
}

func TestAScenarioThatProvePrintedReplays(t *testing.T) {
	s, err := scenarios.Load(data + "go/prove.yaml")
	testenv.Must(t, err)
	if want := strings.Count(readFile(t, data+"go/prove.yaml"), "\n  - "); len(s.Steps) != want {
		t.Errorf("%d steps, want %d", len(s.Steps), want)
	}
	outcome, err := s.Replay(t.Context(), newMyCommitter)
	testenv.Must(t, err)
	if !slices.Contains(outcome.Broken, model.ExactlyOnce) || outcome.Phase != s.Expect.Phase || outcome.View != s.Expect.View {
		t.Errorf("got %+v, want %+v", outcome, s.Expect)
	}
}

func TestReplayListsThatProveWritersPrintedAreFollowed(t *testing.T) {
	for name, p := range buggyPrograms() {
		t.Run(name, func(t *testing.T) {
			var steps []string
			for _, literal := range regexp.MustCompile(`".*"`).FindAllString(readFile(t, data+"go/replay-"+name+".txt"), -1) {
				step, err := strconv.Unquote(literal)
				testenv.Must(t, err)
				steps = append(steps, step)
			}
			explore := func(replay []string) (report *properties.CrashReport, runs int64) {
				var count atomic.Int64
				writers := slices.Clone(p.writers)
				writers[0] = func(fs afero.Fs) error {
					count.Add(1)
					return p.writers[0](fs)
				}
				crash := p.crash
				crash.Replay = replay
				report, err := properties.ExploreWriters(t.Context(), crash, writers...)
				testenv.Must(t, err)
				return report, count.Load()
			}
			report, replayRuns := explore(steps)
			if diff := cmp.Diff(steps, report.Steps); diff != "" || report.Verdict != model.Broken {
				t.Errorf("%s\nsteps (-then +now):\n%s", report.Text, diff)
			}
			// A list that no longer fits falls back to the search, which may well find the same steps.
			if _, searchRuns := explore(nil); replayRuns >= searchRuns {
				t.Errorf("the writer ran %d times with the list and %d without, so the list was not followed", replayRuns, searchRuns)
			}
		})
	}
}

var (
	brokenEntry    = regexp.MustCompile(`(?m): broken in .*$`)
	operationEntry = regexp.MustCompile(`(?m)^(      \S+): [1-9]\d*$`)
)

// unreachable returns a baseline in which nothing is broken and no phase makes
// an operation, and how many entries that changed. Each must be reported as worse.
func unreachable(baseline string) (text string, changed int) {
	changed = len(brokenEntry.FindAllString(baseline, -1)) + len(operationEntry.FindAllString(baseline, -1))
	return operationEntry.ReplaceAllString(brokenEntry.ReplaceAllString(baseline, ": holds"), "$1: 0"), changed
}

func TestBaselinesGuardWhatTheyDid(t *testing.T) {
	for name, command := range map[string]string{"check": "check v1", "compare": "compare", "all-faults": "compare v1 magic log"} {
		t.Run(name, func(t *testing.T) {
			file := data + "baselines/" + name + ".yaml"
			args := append(strings.Fields(command), "--baseline")
			commitcheck(t, 0, append(args, file)...)

			text, want := unreachable(readFile(t, file))
			out := commitcheck(t, 1, append(args, tempFile(t, text))...)
			if got := strings.Count(out, "WORSE"); got != want {
				t.Errorf("%d entries are worse, want %d:\n%s", got, want, out)
			}
		})
	}
}

func TestABaselineThatGateSavedGuardsWhatItDid(t *testing.T) {
	const file = data + "go/gate.yaml"
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "")
	properties.Gate(t, newMyCommitter, mySetup, file)
	properties.Gate(t, newMyCommitter, properties.Setup{}, file)

	text, want := unreachable(readFile(t, file))
	stricter := tempFile(t, text)
	out := failureOf(t, func(t testing.TB) { properties.Gate(t, newMyCommitter, mySetup, stricter) })
	if got := strings.Count(out, "WORSE"); got != want {
		t.Errorf("%d entries are worse, want %d:\n%s", got, want, out)
	}
}

const recording = data + "recording/job.recording"

func TestARecordingShowsEachReaderTheSame(t *testing.T) {
	type output struct {
		Version, States int
		DistinctStates  int `json:"distinct_states"`
		Verdict         string
		Views           map[string]int
		Ranges          []struct {
			First, Last int
			Result      string
			OpenedBy    string `json:"opened_by"`
			ClosedBy    string `json:"closed_by"`
		}
	}
	for reader, status := range map[string]int{"listing": 1, "marker": 0, "glob": 1} {
		want := decode[output](t, readFile(t, data+"recording/"+reader+".json"))
		got := decode[output](t, commitcheck(t, status, "record", "--open", recording, "--reader", reader, "--json"))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-then +now):\n%s", reader, diff)
		}
	}
}

func TestARecordingHoldsTheSameStates(t *testing.T) {
	for state, want := range decode[[]map[string]string](t, readFile(t, data+"recording/states.json")) {
		dir := filepath.Join(t.TempDir(), "state")
		commitcheck(t, 1, "record", "--open", recording, "--state", fmt.Sprint(state), "--to", dir)
		got := map[string]string{}
		testenv.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				got[name] = readFile(t, filepath.Join(dir, name))
			}
			return err
		}))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("state %d (-then +now):\n%s", state, diff)
		}
	}
}

func TestALogOnAnObjectStoreStaysInUse(t *testing.T) {
	bucket := faultfs.New(faultfs.S3)
	objects := decode[map[string]string](t, readFile(t, data+"go/log-on-s3.json"))
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		testenv.Must(t, bucket.MkdirAll(path.Dir(name), 0o777))
		testenv.Must(t, afero.WriteFile(bucket, name, []byte(objects[name]), 0o666))
	}
	// The first three are reruns, which must add nothing.
	for run, id := range []string{"replaced", "day 1", "day 2", "day 3"} {
		job := committer.Job{FS: bucket, Dest: "/out", Mode: committer.Append, ID: committer.JobID{Tracker: "new", Number: run}, WriteID: id}
		testenv.Must(t, publish(committer.Log(), job))
	}
	names, err := committer.ReadLog(bucket, "/out")
	testenv.Must(t, err)
	var got []string
	for _, name := range names {
		got = append(got, bucket.Files()[name])
	}
	if diff := cmp.Diff([]string{"day 1", "day 2", "day 3"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnOutputFlagReplacesAFileOfItsKind(t *testing.T) {
	for file, command := range map[string][]string{
		"outputs/junit.xml":    {"compare", "swap", "--tasks", "1", "--junit"},
		"outputs/page.html":    {"compare", "swap", "--tasks", "1", "--html"},
		"baselines/check.yaml": {"check", "v2", "--save-baseline"},
	} {
		old := readFile(t, data+file)
		name := tempFile(t, old)
		commitcheck(t, 0, append(command, name)...)
		if readFile(t, name) == old {
			t.Errorf("%s was not replaced", file)
		}
	}
}
