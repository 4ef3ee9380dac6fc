package jvm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
)

// findings is what two committers that behave alike must share.
type findings struct {
	Verdicts map[model.Guarantee]model.Verdict
	Phases   map[model.Guarantee][]model.Phase
	Views    int
	Rule     model.Rule
}

func explore(t testing.TB, newCommitter func() committer.Committer, setup properties.Setup) findings {
	t.Helper()
	report, err := properties.Explore(t.Context(), newCommitter, setup)
	testenv.Must(t, err)
	f := findings{map[model.Guarantee]model.Verdict{}, map[model.Guarantee][]model.Phase{}, report.Views(), report.Rule()}
	for _, g := range model.Guarantees() {
		f.Verdicts[g] = report.Verdict(g)
		f.Phases[g] = report.Phases(g)
		if f.Verdicts[g] == model.Unknown {
			t.Fatalf("no verdict:\n%s", report)
		}
	}
	return f
}

func TestSameVerdictsAsTheRealClasses(t *testing.T) {
	testenv.Integration(t)
	t.Parallel()
	setups := map[string]properties.Setup{
		"two tasks": {Files: 1, Partitions: 1, Dest: "overwrite"},
		"errors":    {Tasks: 1, Files: 1, Attempts: 1, Partitions: 1, Faults: "error,lost-ack"},
		"zombie":    {Tasks: 1, Files: 1, Partitions: 1, Dest: "append", Faults: "zombie"},
		"restart":   {Tasks: 1, Files: 1, Attempts: 1, Partitions: 1, Store: "s3", Faults: "restart"},
	}
	main := slices.DeleteFunc(ports(), func(p port) bool {
		return !slices.Contains([]string{"v1", "v2", "manifest", "spark", "spark dynamic"}, p.name)
	})
	eachPort(t, main, func(t *testing.T, b *Bridge, p port) {
		for name, setup := range setups {
			t.Run(name, func(t *testing.T) {
				if diff := cmp.Diff(explore(t, b.New, setup), explore(t, p.ours, setup)); diff != "" {
					t.Errorf("(-Java +Go):\n%s", diff)
				}
			})
		}
	})
}

func TestExampleHoldsUntilItsOneLineChange(t *testing.T) {
	testenv.Integration(t)
	t.Parallel()
	const source = "example/StagingCommitter.java"
	prove := func(file string, claim properties.Claim) {
		b := start(t, Config{Class: "example.StagingCommitter", Classpath: withJava(t, jars(t, pinnedHadoop), file)})
		properties.Prove(t, b.New, properties.Setup{}, claim)
	}
	prove(source, properties.Holds(model.Hidden, model.WholeFiles, model.Complete, model.ExactlyOnce, model.Tidy, model.Finishes))

	text, err := os.ReadFile(source)
	testenv.Must(t, err)
	patch, err := os.ReadFile("example/shorter-paths.patch")
	testenv.Must(t, err)
	_, hunk, _ := strings.Cut(string(patch), "\n- ")
	before, hunk, _ := strings.Cut(hunk, "\n+ ")
	after, _, _ := strings.Cut(hunk, "\n")
	changed := filepath.Join(t.TempDir(), filepath.Base(source))
	testenv.Must(t, os.WriteFile(changed, []byte(strings.Replace(string(text), before, after, 1)), 0o666))
	prove(changed, properties.Breaks(model.ExactlyOnce))
}

// BenchmarkFourTasks searches one job with the real FileOutputCommitter, JVM start included, and with ours.
func BenchmarkFourTasks(b *testing.B) {
	setup := properties.Setup{Tasks: 4}
	for _, p := range ports()[:2] {
		b.Run(p.name+"/go", func(b *testing.B) {
			for b.Loop() {
				explore(b, p.ours, setup)
			}
		})
		b.Run(p.name+"/java", func(b *testing.B) {
			for b.Loop() {
				bridge := start(b, Config{Class: p.class, Classpath: jars(b, pinnedHadoop), Conf: p.conf})
				explore(b, bridge.New, setup)
				testenv.Must(b, bridge.Close())
			}
		})
	}
}
