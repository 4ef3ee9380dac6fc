package main

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/scenarios"
)

const (
	controls     = "\x1b]0;t\a\r\t\x7f\u009b\u202e"
	yamlControls = `\e]0;t\a\r\t\x7f\u009b\u202e`
	forgery      = "\nforged"
)

func wantNoControls(t *testing.T, name, text string) {
	t.Helper()
	if strings.ContainsAny(text, "\x1b\a\r\t\x7f\u009b\u202e") || !utf8.ValidString(text) || strings.Contains(text, forgery) {
		t.Errorf("%q gave %q", name, text)
	}
}

func TestUsersTextIsEscaped(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows allows no control character in a file's name")
	}
	const text = controls + forgery
	const field = `"` + yamlControls + `\nforged"`
	enterDirectoryWith(t, map[string]string{
		text + ".yaml": plainScenario + "about: " + field,
		text + ".bad":  "version: 2",
		"step.yaml":    "version: 1\ncommitter: v1\nsteps:\n  - driver: " + field,
	})
	wantRun(t, "check v1 --tasks 1 --save-baseline b.yaml", 0)
	testenv.Must(t, os.WriteFile("b.yaml", []byte(strings.Replace(readFile(t, "b.yaml"), "v1:", field+":", 1)), 0o666))
	for _, args := range [][]string{
		{"run", text + ".yaml"},
		{"run", text + ".yaml", "--json"},
		{"run", text + ".bad"},
		{"run", "step.yaml"},
		{"check", "--" + text + "\xff"},
		{"check", "--conf-file", text + "\xff"},
		{text},
		{"inspect", text},
		{"record", "--open", text},
		{"cost", "v1", "--html", text + ".html"},
		{"check", "v1", "--tasks", "1", "--save", text + ".found", "--save-baseline", text + ".baseline"},
		{"check", "v1", "--baseline", text + ".baseline"},
		{"check", "v1", "--baseline", "b.yaml", "--junit", "j.xml"},
	} {
		var out strings.Builder
		execute(t.Context(), args, &out, &out)
		wantNoControls(t, strings.Join(args, " "), out.String())
		if !strings.Contains(out.String(), `\u009b\u202e`) {
			t.Errorf("%q does not show the text: %s", args, &out)
		}
	}

	// A file can be sent to a terminal too.
	wantRun(t, "check v1 --tasks 1 --save-baseline b.yaml", 0)
	execute(t.Context(), []string{"run", text + ".yaml", "--html", "p.html"}, new(strings.Builder), new(strings.Builder))
	for _, file := range []string{"j.xml", "b.yaml", "p.html"} {
		wantNoControls(t, file, readFile(t, file))
	}
}

func TestEscapedDataMeansTheSame(t *testing.T) {
	const text = "a" + controls + forgery
	saved := (&scenarios.Scenario{Committer: "v1", About: text, Conf: map[string]string{"key": "a\u202e\nb"}}).String()
	wantNoControls(t, "a scenario", saved)
	if s, err := scenarios.Parse("s", []byte(saved)); err != nil || s.About != text || s.Conf["key"] != "a\u202e\nb" {
		t.Errorf("got %+v, %v from\n%s", s, err, saved)
	}

	const name = "\x7f\u009b\u202e.yaml"
	enterDirectoryWith(t, map[string]string{name: plainScenario})
	out := wantRun(t, "run --json "+name, 0)
	wantNoControls(t, "JSON", string(out))
	if got := decode[struct{ Scenarios []struct{ Name string } }](t, out).Scenarios[0].Name; got != name {
		t.Errorf("the name is %q", got)
	}
}
