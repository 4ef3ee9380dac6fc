package properties_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/properties"
)

func TestGate(t *testing.T) {
	path, setup := filepath.Join(t.TempDir(), "testdata", "baseline.yaml"), properties.Setup{Tasks: 1}
	gate := func(newCommitter func() committer.Committer, setup properties.Setup) func(testing.TB) {
		return func(t testing.TB) { properties.Gate(t, newCommitter, setup, path) }
	}
	panics := func() committer.Committer { panic("no") }
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "")
	wantComplaint(t, gate(committer.V1, setup), "COMMITCHECK_SAVE_BASELINE=1")

	t.Setenv("COMMITCHECK_SAVE_BASELINE", "1")
	wantComplaint(t, gate(panics, setup), "is not saved")
	if _, err := os.Stat(path); err == nil {
		t.Error("an incomplete search was saved")
	}
	gate(committer.V1, properties.Setup{Tasks: 2})(t)
	gate(committer.V1, setup)(t)

	t.Setenv("COMMITCHECK_SAVE_BASELINE", "")
	gate(committer.V1, setup)(t)
	gate(committer.V1, properties.Setup{})(t)
	wantComplaint(t, gate(committer.V2, setup), "hidden: was holds, now broken in tasks", "custom breaks hidden in phase tasks")
	wantComplaint(t, gate(panics, setup), "was holds, now unknown")
	wantComplaint(t, gate(committer.V1, properties.Setup{Tasks: 2}), "tasks is 1 there and 2 here")
}

func TestGateKeepsTheFilesOtherCommitters(t *testing.T) {
	path, setup := filepath.Join(t.TempDir(), "baseline.yaml"), properties.Setup{Tasks: 1}
	gate := func(test string, newCommitter func() committer.Committer, setup properties.Setup) func(testing.TB) {
		return func(t testing.TB) { properties.Gate(renamed{t, test}, newCommitter, setup, path) }
	}
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "1")
	gate("TestOne", committer.V1, setup)(t)
	gate("TestTwo", committer.V2, properties.Setup{})(t)
	gate("TestTwo", committer.V2, setup)(t)
	wantComplaint(t, gate("TestTwo", committer.V2, properties.Setup{Tasks: 2}), "it also has TestOne, under another setup")

	t.Setenv("COMMITCHECK_SAVE_BASELINE", "")
	gate("TestOne", committer.V1, setup)(t)
	gate("TestTwo", committer.V2, setup)(t)
	wantComplaint(t, gate("TestOne", committer.V2, setup), "TestOne hidden: was holds")
	wantComplaint(t, gate("TestThree", committer.V1, setup), "no entry for this test", "COMMITCHECK_SAVE_BASELINE=1")
}

func TestGateUpdatesAnEntryNamedCustom(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baseline.yaml")
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "1")
	properties.Gate(renamed{t, "custom"}, committer.V1, properties.Setup{Tasks: 2}, path)
	properties.Gate(t, committer.V2, properties.Setup{Tasks: 1}, path)
	data, _ := os.ReadFile(path)
	if text := string(data); strings.Count(text, "guarantees:") != 1 || !strings.Contains(text, "custom:") || !strings.Contains(text, "hidden: broken") {
		t.Errorf("got\n%s", text)
	}
}

func TestGateSparesAFileOfAnotherKind(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.txt")
	testenv.Must(t, os.WriteFile(path, []byte("notes"), 0o666))
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "1")
	wantComplaint(t, func(t testing.TB) { properties.Gate(t, committer.V1, properties.Setup{}, path) }, "not a valid baseline")
	if data, _ := os.ReadFile(path); string(data) != "notes" {
		t.Errorf("it now holds %q", data)
	}
}

// renamed is a test under another name.
type renamed struct {
	testing.TB
	name string
}

func (r renamed) Name() string { return r.name }
