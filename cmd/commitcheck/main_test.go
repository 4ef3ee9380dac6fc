package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// asProgramVariable makes the test binary run as commitcheck, for tests that need real standard streams.
const asProgramVariable = "COMMITCHECK_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgramVariable) != "" {
		main()
	}
	testenv.Main(m)
}

type verdictsJSON struct {
	Version       int
	Name          string
	Complete      bool
	States, Views int
	Results       []struct {
		Guarantee, Verdict, Counterexample string
		Phases                             []string
	}
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return v
}

func TestCompareFitsATerminalAndNamesWhoKeepsEverything(t *testing.T) {
	for _, line := range []string{"compare --files 1", "compare --tasks 1 --files 1 --faults all --store s3", "list", "sweep hive --partitions 2"} {
		for row := range strings.Lines(string(wantRun(t, line, 0))) {
			if len(row) > 101 || strings.Contains(row, "\x1b") {
				t.Errorf("%s: too wide, or in colour: %q", line, row)
			}
		}
	}
	wantRun(t, "compare --files 1", 0, "magic is n/a: magic needs an object store", "for reader listing and destination new: swap, log.")
	wantRun(t, "compare v1 v2", 0, "none. Closest: v1 (all but all-or-nothing, cleanable)")
	wantRun(t, "compare v1 v2 --guarantees hidden,tidy", 0, "Keeps hidden, tidy on hdfs")
	wantRun(t, "compare swap --timeout 1ns", 3, "new: none proved.")
	got := decode[struct{ Committers []verdictsJSON }](t, wantRun(t, "compare v1 v2 --json", 0)).Committers
	if len(got) != 2 || got[0].Name != "v1" || got[0].Views != 13 || got[1].Views != 64 || !got[1].Complete {
		t.Errorf("%+v", got)
	}
}

func TestACounterexampleCanBeSavedAndReplayed(t *testing.T) {
	t.Chdir(t.TempDir())
	got := decode[verdictsJSON](t, wantRun(t, "check v1 --guarantees All-Or-Nothing,hidden --json --save found", 1))
	if r := got.Results; got.Version != 1 || len(r) != 2 || r[0].Verdict != "holds" || r[1].Verdict != "broken" || !slices.Equal(r[1].Phases, []string{"commit-job"}) {
		t.Fatalf("%+v", got)
	}
	saved, err := os.ReadFile("found/v1-all-or-nothing.yaml")
	if text := got.Results[1].Counterexample; err != nil || text != string(saved) {
		t.Fatalf("%v: saved %s, printed %s", err, saved, text)
	}
	wantRun(t, "run found/v1-all-or-nothing.yaml v1-merge-window", 0, "ok: as expected")

	edit := func(name, from, to string) {
		if err := os.WriteFile(name, bytes.Replace(saved, []byte(from), []byte(to), 1), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	edit("unmet.yaml", "view: partial", "view: old")
	wantRun(t, "run unmet.yaml", 1, "FAIL: the last view should be old, and was partial")
	edit("stale.yaml", "committer: v1", "committer: v2")
	wantRun(t, "run stale.yaml --html stale.html", 0, "Every run was searched", "stale.yaml:", "the choices are")
	edit("typo.yaml", "launch tasks", "lunch tasks")
	wantRun(t, "run typo.yaml", 2, "typo.yaml:", "the choices are")
}

func TestExitStatuses(t *testing.T) {
	wantRun(t, "check swap", 0, "Strictest rule that fits: at one instant")
	wantRun(t, "check swap --random --runs 20", 0, "Not a proof: the search was random")
	wantRun(t, "check v2 --random --runs 50 --seed 3", 1, "v2 breaks hidden")
	wantRun(t, "check v1 --random --runs 3 --tasks 50", 1, "shown on a smaller job", "a whole job is 4 new files")
	wantRun(t, "check swap --tasks 30 --timeout 50ms", 3, "unknown", "the time limit of 50ms")
	wantRun(t, "check swap --tasks 30 --max-memory 1MiB", 3, "the memory limit of 1 MiB")
	wantRun(t, "check v2 --tasks 9 --max-memory 1MiB --guarantees hidden,complete", 1, "hidden BROKEN", "complete unknown")
	wantRun(t, "check hive --reader marker", 0, "n/a no run writes _SUCCESS")
	wantRun(t, "check --conf spark.hadoop.mapreduce.fileoutputcommitter.algorithm.version=2 --hadoop-version 2.6.5 --guarantees hidden", 0, "Committer: v1 (")
}

func TestInterruptPrintsWhatIsKnown(t *testing.T) {
	ctx, interrupt := context.WithCancelCause(t.Context())
	interrupt(errInterrupted)
	var out bytes.Buffer
	if status := execute(ctx, []string{"check", "swap"}, &out, &out); status != 3 || !strings.Contains(out.String(), "it was interrupted") || strings.Contains(out.String(), "holds") {
		t.Errorf("status %d\n%s", status, &out)
	}
}

func TestBadUsageNamesTheChoices(t *testing.T) {
	for line, want := range map[string]string{
		"chek v1":                         "choose from check, compare",
		"check":                           "name one committer (v1, v2,",
		"check v1 v2":                     "name one committer",
		"check v3":                        "v1, v2, null",
		"check v1 --stor s3":              "--store",
		"check v1 --store ntfs":           "choose from hdfs, local, s3",
		"check v1 --faults kill,oops":     "choose from kill, error",
		"check v1 --guarantees atomic":    "choose from hidden, all-or-nothing",
		"check v1 --tasks 0":              "at least 1",
		"check v1 --tasks two":            "not a whole number",
		"check v1 --attempts 99":          "from 1 to 8",
		"check v1 --tasks 900000":         "the limit is 1000000",
		"check v1 --max-memory lots":      "such as 500MiB",
		"check v1 --seed 4":               "need --random",
		"check v1 --html=":                "the file's name is empty",
		"check v1 --junit nowhere/j.xml":  "its directory does not exist",
		"cost v1 --html .":                "it is a directory",
		"check v2 --save main.go":         "it is not a directory",
		"completion csh":                  "name a shell: bash,",
		"check magic":                     "magic needs an object store",
		"sweep swap --dest append":        "cannot append",
		"run no-such-scenario":            "v1-merge-window",
		"check v1 --classpath anything/*": "needs --class",
	} {
		if out := wantRun(t, line, 2, want); len(out) > 0 {
			t.Errorf("%s wrote to standard output: %s", line, out)
		}
	}
}

// Hadoop 3.4.2 itself has 5 partial crash points in v1, and 9 in v2, where a
// file is written in one step. Here that takes three.
func TestSweepFindsHadoopsWindows(t *testing.T) {
	for name, want := range map[string]map[string]int{
		"v1": {"old": 11 + 12, "restored": 11 + 12, "partial": 5, "new": 3},
		"v2": {"old": 4 + 4, "restored": 4 + 4, "partial": 9 + 8, "new": 3},
	} {
		got := map[string]int{}
		for _, p := range decode[struct {
			Points []struct {
				View     string
				Restored bool
			}
		}](t, wantRun(t, "sweep --tasks 3 --json "+name, 0)).Points {
			if got[p.View]++; p.Restored {
				got["restored"]++
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestListHasEveryChoice(t *testing.T) {
	names := func(entries []report.Entry) (names []string) {
		for _, e := range entries {
			names = append(names, e.Name)
		}
		return names
	}
	want := [][]string{settings.Choices("store"), settings.Choices("reader"), settings.Committer.Faults("")}
	if diff := cmp.Diff(want, [][]string{names(storeSummaries), names(readerSummaries), names(faultSummaries)}); diff != "" {
		t.Error(diff)
	}
	wantRun(t, "--version", 0, "commitcheck version")
	wantRun(t, "__complete check --store s", 0, "s3-eventual")
	wantRun(t, "__complete check --faults kill,e", 0, "kill,error")
	wantRun(t, "completion bash", 0, "__start_commitcheck")
}
