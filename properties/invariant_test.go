package properties_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
)

// v1 keeps it, since it moves nothing in before job commit. v2 does not.
var nothingBesideScratch = properties.Invariant(func(fs afero.Fs, jobs []model.Job) error {
	if entries, _ := afero.ReadDir(fs, "/out"); len(entries) > 1 && !jobs[0].Saw(model.CommitBegun) {
		return errors.New("something lies beside _temporary")
	}
	return nil
})

func TestAJobIsHeldToAnInvariantOfTheUsersOwn(t *testing.T) {
	setup := properties.Setup{Tasks: 1, Dest: "new"}
	checkAndProve(t, committer.V1, setup, nothingBesideScratch)
	checkAndProve(t, committer.V2, setup, nothingBesideScratch, properties.Breaks(model.Invariant, model.Tasks))
	checkAndProve(t, committer.V2, setup, properties.HoldsOutside(model.Invariant, model.Tasks), nothingBesideScratch)

	file := filepath.Join(t.TempDir(), "beside.yaml")
	for _, c := range []struct {
		name string
		test func(testing.TB)
	}{
		{"Check", func(t testing.TB) { properties.Check(t, committer.V2, setup, nothingBesideScratch) }},
		{"Prove", func(tb testing.TB) {
			r := properties.Prove(tb, committer.V2, setup, nothingBesideScratch)
			testenv.Must(t, os.WriteFile(file, []byte(r.Counterexample(model.Invariant).String()), 0o666))
			var page strings.Builder
			testenv.Must(t, r.WriteHTML(t.Context(), &page))
			if !strings.Contains(page.String(), "something lies beside") {
				t.Error("the page lacks the invariant's error")
			}
		}},
		{"Replay", func(t testing.TB) { properties.Replay(t, committer.V2, file, nothingBesideScratch) }},
	} {
		heard := &overheard{TB: t}
		c.test(heard)
		if !strings.Contains(heard.errors, "breaks invariant in phase tasks") || !strings.Contains(heard.errors, "something lies beside") {
			t.Errorf("%s: %s", c.name, heard.errors)
		}
	}
	properties.Replay(t, committer.V1, file, nothingBesideScratch)
}

func TestAnInvariantIsGated(t *testing.T) {
	setup := properties.Setup{Tasks: 1}
	file := filepath.Join(t.TempDir(), "baseline.yaml")
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "1")
	properties.Gate(t, committer.V1, setup, file, nothingBesideScratch)
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "")
	properties.Gate(t, committer.V1, setup, file, nothingBesideScratch)

	for want, test := range map[string]func(testing.TB){
		"invariant: was holds, now broken in tasks": func(t testing.TB) { properties.Gate(t, committer.V2, setup, file, nothingBesideScratch) },
		"invariant: was holds, and was not judged":  func(t testing.TB) { properties.Gate(t, committer.V1, setup, file) },
		"only those made by Invariant":              func(t testing.TB) { properties.Gate(t, committer.V1, setup, file, properties.Holds(model.Hidden)) },
	} {
		heard := &overheard{TB: t}
		test(heard)
		if !strings.Contains(strings.Join(strings.Fields(heard.errors), " "), want) {
			t.Errorf("no %q in %s", want, heard.errors)
		}
	}
}

func TestAClaimAboutAnInvariantNeedsOne(t *testing.T) {
	if _, err := properties.Explore(t.Context(), committer.V1, properties.Setup{}, model.Invariant); err == nil {
		t.Error("no error")
	}
}

func TestAnInvariantMayMakeFilesWithRandomNames(t *testing.T) {
	setup := properties.Setup{Tasks: 1, Files: 1, Attempts: 1, Store: "local", Faults: "power"}
	properties.Prove(t, committer.V1, setup, properties.Invariant(func(fs afero.Fs, _ []model.Job) error {
		f, err := afero.TempFile(fs, "/", "t")
		if err != nil {
			return err
		}
		return errors.Join(f.Close(), fs.Remove(f.Name()))
	}))
}

// Which losses of power are listed depends on what the invariant reads, and here that varies.
func TestAnInvariantMayReadInTheOrderOfAMap(t *testing.T) {
	has := func(fs afero.Fs, name string) bool {
		data, _ := afero.ReadFile(fs, name)
		return len(data) > 0
	}
	crash := properties.Crash{Faults: "power", Files: map[string]string{"/a": "", "/b": "", "/z": ""}}
	crash.Invariant = func(fs afero.Fs, succeeded []bool) error {
		anyReplica := false
		for replica := range map[string]bool{"/a": true, "/b": true} {
			anyReplica = anyReplica || has(fs, replica)
		}
		if !succeeded[0] || anyReplica && has(fs, "/z") {
			return nil
		}
		return errors.New("lost")
	}
	writer := func(fs afero.Fs) error {
		f, err := fs.Create("/a")
		if err != nil {
			return err
		}
		_, err = f.WriteString("x")
		return errors.Join(err, f.Sync(), f.Close(), afero.WriteFile(fs, "/b", []byte("x"), 0o666), afero.WriteFile(fs, "/z", []byte("x"), 0o666))
	}
	for range 50 {
		r, err := properties.ExploreWriters(t.Context(), crash, writer)
		testenv.Must(t, err)
		if r.Verdict != model.Broken {
			t.Fatal(r.Text)
		}
	}
}
