package properties_test

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
	"github.com/commitcheck/commitcheck/scenarios"
)

func saveSettings(fs afero.Fs) error {
	if err := afero.WriteFile(fs, "/settings.tmp", []byte("new"), 0o666); err != nil {
		return err
	}
	return fs.Rename("/settings.tmp", "/settings")
}

var oldOrNew = properties.Crash{
	Files: map[string]string{"/settings": "old"},
	Invariant: func(fs afero.Fs, _ []bool) error {
		if data, _ := afero.ReadFile(fs, "/settings"); string(data) != "old" && string(data) != "new" {
			return fmt.Errorf("the settings are %q", data)
		}
		return nil
	},
}

// A file that is renamed without a sync can be empty after power loss.
func ExampleExploreWriters() {
	report, _ := properties.ExploreWriters(context.Background(), oldOrNew, saveSettings)
	fmt.Println(report.Verdict)
	fmt.Println(strings.Join(report.Steps, "\n"))
	// Output:
	// broken
	// writer: create /settings.tmp
	// writer: write /settings.tmp
	// writer: write /settings.tmp
	// writer: close /settings.tmp
	// writer: rename /settings.tmp /settings
	// machine: power fails and loses data of /settings.tmp; data of /settings.tmp (2)
}

// wantComplaint fails the test unless f complains of all that is wanted.
func wantComplaint(t *testing.T, f func(testing.TB), wanted ...string) {
	t.Helper()
	c := &overheard{TB: t}
	f(c)
	for _, want := range wanted {
		if !strings.Contains(c.errors, want) {
			t.Errorf("want a failure with %q, got:\n%s", want, c.errors)
		}
	}
}

func TestProveWriters(t *testing.T) {
	withoutPower := oldOrNew
	withoutPower.Faults = "kill,error"
	if r := properties.ProveWriters(t, withoutPower, saveSettings); r.Verdict(model.Invariant) != model.Holds || r.Coverage() != model.Exhaustive {
		t.Errorf("got:\n%s", r)
	}

	wantComplaint(t, func(t testing.TB) { properties.ProveWriters(t, oldOrNew, saveSettings) },
		"to /settings  [writers_test.go:", `the settings are ""`, "Replay: []string{")
	wantComplaint(t, func(t testing.TB) { properties.ProveWriters(t, oldOrNew, func(afero.Fs) error { panic("no") }) }, "coverage sampled", "writer panicked")
	wantComplaint(t, func(t testing.TB) { properties.ProveWriters(t, oldOrNew, func(afero.Fs) error { return nil }) }, "nothing was put to the test: no writer changes")
	if _, err := properties.ExploreWriters(t.Context(), properties.Crash{}, saveSettings); err == nil {
		t.Error("a Crash that asks for nothing was accepted")
	}
}

// saveSynced is saveSettings without its bug.
func saveSynced(fs afero.Fs) error {
	f, err := afero.TempFile(fs, "/", "settings")
	if err != nil {
		return err
	}
	_, err = f.WriteString("new")
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return fs.Rename(f.Name(), "/settings")
}

func TestAFunctionsCounterexampleIsAScenarioAndFiles(t *testing.T) {
	found, err := properties.ExploreWriters(t.Context(), oldOrNew, saveSettings)
	testenv.Must(t, err)
	if oldOrNew.Invariant(found.Report.Files(model.Invariant), nil) == nil {
		t.Error("the counterexample's files meet the invariant")
	}

	path := filepath.Join(t.TempDir(), "torn.yaml")
	testenv.Must(t, os.WriteFile(path, []byte(found.Report.Counterexample(model.Invariant).String()), 0o666))
	scenario, err := scenarios.Load(path)
	testenv.Must(t, err)
	crash := oldOrNew
	crash.Replay = scenario.Steps
	again, err := properties.ExploreWriters(t.Context(), crash, saveSettings)
	testenv.Must(t, err)
	if !slices.Equal(again.Steps, found.Steps) || again.Report.Coverage() != model.Sampled {
		t.Errorf("the steps were not replayed:\n%s", again.Text)
	}
	wantComplaint(t, func(t testing.TB) { properties.CheckWriters(t, crash, saveSettings) }, "Coverage: sampled", "power fails")
	if r := properties.ProveWriters(t, crash, saveSynced); !strings.Contains(r.String(), "no longer fit") {
		t.Errorf("got:\n%s", r)
	}
}

func TestAFunctionsReportInEachFormat(t *testing.T) {
	found, err := properties.ExploreWriters(t.Context(), oldOrNew, saveSettings)
	testenv.Must(t, err)
	var asJSON, asJUnit, asHTML bytes.Buffer
	testenv.Must(t, errors.Join(found.Report.WriteJSON(&asJSON), found.Report.WriteJUnit(&asJUnit), found.Report.WriteHTML(t.Context(), &asHTML)))

	var parsed struct {
		Kind, Verdict, Coverage string
		Results                 []struct{ Guarantee, Verdict string }
	}
	testenv.Must(t, json.Unmarshal(asJSON.Bytes(), &parsed))
	if got := fmt.Sprint(parsed); got != "{function broken exhaustive [{invariant broken}]}" {
		t.Errorf("the JSON has %s", got)
	}

	var junit struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	testenv.Must(t, xml.Unmarshal(asJUnit.Bytes(), &junit))
	if len(junit.Failures) != 1 || !strings.Contains(junit.Failures[0], "the settings are") {
		t.Errorf("the JUnit file is:\n%s", &asJUnit)
	}

	for _, want := range []string{`"readers":["invariant"]`, `"class":"holds"`, `"class":"broken"`, `"fault":"power"`} {
		if !strings.Contains(asHTML.String(), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestCheckWriters(t *testing.T) {
	properties.CheckWriters(t, oldOrNew, saveSynced, saveSynced)
	wantComplaint(t, func(t testing.TB) { properties.CheckWriters(t, oldOrNew, saveSettings) }, "power fails and loses", "Replay: []string{")
	wantComplaint(t, func(t testing.TB) { properties.CheckWriters(t, oldOrNew, func(afero.Fs) error { return nil }) }, "put to the test")
}

func TestGateWriters(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baseline.yaml")
	crash := oldOrNew
	crash.Faults = "power"
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "1")
	properties.GateWriters(t, crash, path, saveSynced)
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "")
	properties.GateWriters(t, oldOrNew, path, saveSynced)
	wantComplaint(t, func(t testing.TB) { properties.GateWriters(t, crash, path, saveSettings) }, "invariant: was holds, now broken", "power fails")
	crash.Faults = "kill"
	wantComplaint(t, func(t testing.TB) { properties.GateWriters(t, crash, path, saveSettings) }, "faults is power there and kill here")
}

func TestAckAndOutputReachTheSearch(t *testing.T) {
	crash := properties.Crash{
		Faults: "none", Output: "/", Reader: model.Glob,
		InvariantWithHistory: func(_ afero.Fs, writers []properties.WriterHistory) error {
			if slices.Equal(writers[0].Acknowledged, []string{"saved"}) {
				return errors.New("seen")
			}
			return nil
		},
	}
	found, err := properties.ExploreWriters(t.Context(), crash, func(fs afero.Fs) error {
		defer properties.Ack(fs, "saved")
		return saveSettings(fs)
	})
	testenv.Must(t, err)
	// A listing would show settings.tmp.
	if found.Report.Verdict(model.Invariant) != model.Broken || found.Report.Verdict(model.AllOrNothing) != model.Holds {
		t.Error(found.Text)
	}
}

func TestABaselineThatGuardsNothingIsNotSaved(t *testing.T) {
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "1")
	file := filepath.Join(t.TempDir(), "baseline.yaml")
	heard := &overheard{TB: t}
	properties.GateWriters(heard, properties.Crash{Output: "/out"}, file, func(fs afero.Fs) error { return afero.WriteFile(fs, "/out/a", nil, 0o666) })
	if _, err := os.Stat(file); err == nil || !strings.Contains(heard.errors, "nothing was put to the test") {
		t.Errorf("saved, with %q", heard.errors)
	}
}
