package properties_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/properties"
)

func TestReportsHaveNoRawControlCharacters(t *testing.T) {
	const controls, escaped = "\x1b[2J\r\u009b\u202e", `\x1b[2J\r\u009b\u202e`
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "1")
	setup, path := properties.Setup{Tasks: 1}, t.TempDir()+"/baseline.yaml"
	panics := func() committer.Committer { panic(controls) }
	writer := func(fs afero.Fs) error { return afero.WriteFile(fs, "/"+controls+"\nforged", nil, 0o666) }
	staysEmpty := properties.Crash{Invariant: func(fs afero.Fs, _ []bool) error {
		if files, _ := afero.ReadDir(fs, "/"); len(files) > 0 {
			return errors.New(controls)
		}
		return nil
	}}
	for name, test := range map[string]func(testing.TB){
		"Prove":     func(t testing.TB) { t.Error(properties.Prove(t, panics, setup)) },
		"Check":     func(t testing.TB) { properties.Check(t, panics, setup) },
		"Gate":      func(t testing.TB) { properties.Gate(t, panics, setup, path) },
		"invariant": func(t testing.TB) { properties.ProveWriters(t, staysEmpty, writer) },
		"writer":    func(t testing.TB) { properties.ProveWriters(t, staysEmpty, func(afero.Fs) error { panic(controls) }) },
	} {
		heard := &overheard{TB: t}
		test(heard)
		if got := heard.errors; strings.ContainsAny(got, "\x1b\r\u009b\u202e") || strings.Contains(got, "\nforged") || !strings.Contains(got, escaped) {
			t.Errorf("%s: %q", name, got)
		}
	}
}
