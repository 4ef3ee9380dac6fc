package gate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fixture must stay as it is: users have such files.
func fixture(t testing.TB) string {
	data, err := os.ReadFile("testdata/version-1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func measure(ctx context.Context, t *testing.T, guarantees []model.Guarantee, subjects ...jobcheck.Committer) *Baseline {
	reports, err := jobcheck.Compare(ctx, subjects, jobcheck.Request{Guarantees: guarantees})
	if err != nil {
		t.Fatal(err)
	}
	return Measure(ctx, reports)
}

var v1, v2 = jobcheck.Committer{Name: "v1", New: committer.V1}, jobcheck.Committer{Name: "v2", New: committer.V2}

func TestTheFileIsStable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "基线 100%='a'.yaml")
	if err := measure(t.Context(), t, model.Guarantees(), v2, v1, v2).Save(path); err != nil {
		t.Fatal(err)
	}
	if b, err := Load(path); err != nil || b.String() != fixture(t) {
		t.Errorf("got %v\n%v", err, b)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := fixture(t)
	for name, text := range map[string]string{
		"windows":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"tabs":     strings.ReplaceAll(clean, "  ", "\t"),
		"comments": "# ours\n\n" + strings.ReplaceAll(clean, "\n", "  # why\n\n"),
		"case":     strings.NewReplacer("holds", "Holds", "broken in", "BROKEN  IN", "commit-job", "Commit-Job", "hidden", "Hidden").Replace(clean),
	} {
		if b, err := parse(name, []byte(text)); err != nil || b.String() != clean {
			t.Errorf("%s: %v\n%v", name, err, b)
		}
	}
}

func TestBadFiles(t *testing.T) {
	clean := fixture(t)
	edit := func(from, to string) string { return strings.Replace(clean, from, to, 1) }
	upTo := func(text string) string { return clean[:strings.Index(clean, text)] }
	for want, text := range map[string]string{
		`b:1: format version "2"`:         edit("version: 1", "version: 2"),
		`b:13: "unknown" is no verdict`:   edit("holds", "unknown"),
		`b:13: "broken" is no verdict`:    edit("holds", "broken"),
		`b:13: unknown key "hiden"`:       edit("hidden", "hiden"),
		`b:14: phase: unknown value "x"`:  edit("in commit-job", "in x"),
		`"-1" is not a whole number`:      edit("setup: 1", "setup: -1"),
		`"v1" is given twice`:             edit("v2:", "V1:"),
		`b:11: a committer needs`:         upTo("    operations"),
		`"committers:" is missing`:        upTo("  v1:"),
		`"setup:" is missing`:             "version: 1\n" + clean[strings.Index(clean, "committers:"):],
		`b:6: store: unknown value "nfs"`: edit("hdfs", "nfs"),
	} {
		if _, err := parse("b", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fixture(f))
	f.Fuzz(func(t *testing.T, text string) {
		b, err := parse("b", []byte(text))
		if err != nil {
			return
		}
		if again, err := parse("b", []byte(b.String())); err != nil || len(again.Entries) != len(b.Entries) {
			t.Errorf("it does not read back: %v\n%s", err, b)
		}
	})
}

func changes(t *testing.T, baseline string, now *Baseline) (lines []string, o *Outcome) {
	b, err := parse("b", []byte(baseline))
	if err != nil {
		t.Fatal(err)
	}
	o = b.Compare(t.Context(), now)
	for _, c := range o.Changes {
		line := fmt.Sprintf("%s %s %s", c.Direction, c.Entry, c.Item)
		if c.Counterexample != nil {
			line += " shown in " + c.Counterexample.Phase
		}
		lines = append(lines, line)
	}
	return lines, o
}

func TestWhatIsWorse(t *testing.T) {
	now := measure(t.Context(), t, model.Guarantees(), v1, v2)
	for _, c := range []struct{ now, was, want string }{
		{"", "", ""},
		{"v1:", "V1:", ""},
		{"hidden: broken in tasks", "hidden: holds", "WORSE v2 hidden shown in tasks"},
		{"hidden: broken in tasks", "hidden: n/a", "WORSE v2 hidden shown in tasks"},
		{"in tasks, commit-job, done", "in tasks, commit-job", "WORSE v2 all-or-nothing shown in done"},
		{"in commit-job", "in tasks, done", "WORSE v1 all-or-nothing shown in commit-job"},
		{"durable: n/a", "durable: holds", "WORSE v1 durable"},
		{"durable: n/a", "durable: broken in done", "WORSE v1 durable"},
		{"commit-job: 15", "commit-job: 14", "WORSE v1 operations"},
		{"v1:", "v0:", "WORSE v0 committer; new v1 committer"},
		{"commit-job: 15", "commit-job: 16", "better v1 operations"},
		{"in commit-job", "in commit-job, done", "better v1 all-or-nothing"},
		{"hidden: holds", "hidden: broken in tasks", "better v1 hidden"},
		{"hidden: holds", "hidden: n/a", "better v1 hidden"},
		{"hidden: holds", "", "new v1 hidden"},
		{"v1:", "v1:\n    coverage: recorded", "better v1 coverage"},
	} {
		got, o := changes(t, strings.Replace(fixture(t), c.now, c.was, 1), now)
		if strings.Join(got, "; ") != c.want || o.Incomplete != nil || len(o.Worse()) != strings.Count(c.want, "WORSE") {
			t.Errorf("from %q to %q: got %q, %v; want %q", c.was, c.now, got, o.Incomplete, c.want)
		}
	}
	if got, _ := changes(t, fixture(t), measure(t.Context(), t, model.Guarantees()[1:], v1, v2)); !slices.Equal(got, []string{"WORSE v1 hidden", "WORSE v2 hidden"}) {
		t.Errorf("without hidden: %q", got)
	}
}

func TestAnIncompleteSearchIsNeverSavedAndNeverPasses(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	now, path := measure(ctx, t, model.Guarantees(), v1, v2), filepath.Join(t.TempDir(), "b.yaml")
	if err := now.Save(path); err == nil {
		t.Error("Save gave no error")
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("it was saved")
	}
	got, o := changes(t, fixture(t), now)
	if !slices.Contains(got, "WORSE v1 hidden") || !slices.Contains(got, "WORSE v1 coverage") || len(o.Worse()) != len(got) || o.Incomplete == nil {
		t.Errorf("got %q, %v", got, o.Incomplete)
	}
}

func TestAgree(t *testing.T) {
	setup, _ := settings.Committer.Normal(settings.Setup{Tasks: 3, Store: "s3"})
	b := &Baseline{Kind: settings.Committer, Setup: setup}
	for _, asked := range []settings.Setup{{}, {Tasks: 3, Store: "S3", Files: 2}} {
		if got, err := b.Agree(settings.Committer, asked); err != nil || got != setup {
			t.Errorf("%+v: got %+v, %v", asked, got, err)
		}
	}
	if _, err := b.Agree(settings.Committer, settings.Setup{Tasks: 3}); err == nil || !strings.Contains(err.Error(), "store is s3 there and hdfs here") {
		t.Errorf("got %v", err)
	}
}
