package properties_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/properties"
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

// A file that is renamed without a sync can be torn after power loss.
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
	// machine: power fails and loses data of /settings.tmp (2)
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
	properties.ProveWriters(t, withoutPower, saveSettings)

	wantComplaint(t, func(t testing.TB) { properties.ProveWriters(t, oldOrNew, saveSettings) },
		"to /settings  [writers_test.go:18]", `the settings are "n"`, "Replay: []string{")
	wantComplaint(t, func(t testing.TB) { properties.ProveWriters(t, oldOrNew, func(afero.Fs) error { panic("no") }) }, "writer panicked")
	wantComplaint(t, func(t testing.TB) { properties.ProveWriters(t, oldOrNew, func(afero.Fs) error { return nil }) }, "Nothing was put to the test")
	wantComplaint(t, func(t testing.TB) { properties.ProveWriters(t, properties.Crash{}, saveSettings) }, "bad setup")
}
