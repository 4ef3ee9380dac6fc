package record

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/scenarios"
)

func TestEachCounterexampleReplaysFromItsFile(t *testing.T) {
	enterIsolated(t)
	const job = `mkdir out/_t; name=$(printf 'b: #\n\377; c '); echo 1 >"out/$name"; rmdir out/_t`
	o := Options{Power: true, Cleanup: "true", Retry: true, Save: "saved"}
	found := mustRun(t, job, o)
	if found.verdicts() != "broken broken broken broken" {
		t.Fatal(found.verdicts())
	}
	o = Options{Open: "saved", Command: shell(job), Power: true, Cleanup: "true", Retry: true, Page: true}
	for _, result := range found.report.Results {
		file, err := scenarios.Parse("saved", []byte(report.Scenario(result.Counterexample).String()))
		testenv.Must(t, err)
		o.Steps = file.Steps
		again, err := analysed(t.Context(), o)
		testenv.Must(t, err)
		if c := again.report.Result(result.Name).Counterexample; again.States != 1 || c == nil || c.About != result.Counterexample.About {
			t.Errorf("%s: %q led to %d states, %+v; %q", result.Name, file.Steps, again.States, c, again.Notes)
		}
	}
}

func TestStepsOfALongRun(t *testing.T) {
	enter(t)
	r := mustRun(t, "cd out; seq -f _%g 500 | xargs mkdir; touch b; rm a", Options{Save: "saved"})
	steps := r.report.Results[0].Counterexample.Steps
	if diff := cmp.Diff([]string{"job: makes 489 changes", "job: mkdir _490", "job: create b", "job: dies"}, slices.Concat(steps[:2], steps[12:])); diff != "" {
		t.Fatal(diff)
	}
	for want, steps := range map[string][]string{
		"only the state":        steps,
		"break nothing":         steps[:12],
		"the job makes 502":     {"job: makes 503 changes"},
		"no more changes":       {"job: makes 502 changes", "job: remove a"},
		`with "job: mkdir _1"`:  {"job: exits"},
		"more steps follow":     {"job: dies", "job: mkdir _1"},
		"is not among those of": {"job: mkdir _1", "machine: power fails and loses name _1"},
	} {
		again, err := analysed(t.Context(), Options{Open: "saved", Steps: steps})
		testenv.Must(t, err)
		if said := strings.Join(slices.Concat(again.Notes, again.Limitations), " "); !strings.Contains(said, want) || again.Verdict != r.Verdict {
			t.Errorf("%q: %s, %q; want %q", steps, again.Verdict, said, want)
		}
	}
}

func TestDurability(t *testing.T) {
	const marked = "echo 1 >out/b; sync out/b out; touch out/_SUCCESS"
	for _, c := range []struct{ name, script, reader, want string }{
		{"a delete", "rm out/a", "", "holds n/a broken n/a"},
		{"a synced delete", "rm out/a; sync out", "", "holds n/a holds n/a"},
		{"only hidden files are unsynced", "rm out/a; sync out; echo 1 >out/_log", "", "holds n/a holds n/a"},
		{"the marker is unsynced", marked, "marker", "holds n/a broken n/a"},
		{"the marker is synced", marked + "; sync out", "marker", "holds n/a holds n/a"},
		{"no marker", "rm out/a; sync out", "marker", "unknown n/a unknown n/a"},
	} {
		enter(t)
		if got := mustRun(t, c.script, Options{Power: true, Reader: c.reader}).verdicts(); got != c.want {
			t.Errorf("%s: %s; want %s", c.name, got, c.want)
		}
	}
}
