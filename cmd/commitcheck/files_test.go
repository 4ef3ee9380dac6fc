package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

const plainScenario = "version: 1\ncommitter: v1\nsteps:\n  - all: run\n"

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	testenv.Must(t, err)
	return string(data)
}

// enterDirectoryWith makes the files, and their directory the working one.
func enterDirectoryWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, content := range files {
		testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		testenv.Must(t, os.WriteFile(path, []byte(content), 0o666))
	}
}

func snapshot(t *testing.T) map[string]string {
	files := map[string]string{}
	testenv.Must(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	return files
}

// wantRefusal checks that a command line is refused before any report, and changes no file.
func wantRefusal(t *testing.T, line, cause string) {
	t.Helper()
	before := snapshot(t)
	if out := wantRun(t, line, 2, cause); len(out) > 0 {
		t.Errorf("%s did its work first:\n%s", line, out)
	}
	if diff := cmp.Diff(before, snapshot(t)); diff != "" {
		t.Errorf("%s changed files:\n%s", line, diff)
	}
}

func TestAnOutputSparesAFileOfAnotherKind(t *testing.T) {
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	_, _ = zipper.Create("recording.json.bak")
	testenv.Must(t, zipper.Close())
	enterDirectoryWith(t, map[string]string{
		"notes.txt":            "notes",
		"index.html":           "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<title>commitcheck</title>\n<style>",
		"pom.xml":              `<?xml version="1.0" encoding="UTF-8"?><project/>`,
		"pytest.xml":           `<?xml version="1.0" encoding="UTF-8"?><testsuites><testsuite name="pytest"/></testsuites>`,
		"s.yaml":               plainScenario,
		"data.zip":             archive.String(),
		"found/v2-hidden.yaml": "name: a workflow",
		"job.recording":        readFile(t, savedRecording),
	})
	wantRun(t, "check v1 --tasks 1 --save-baseline b.yaml --junit j.xml --html p.html", 0)
	for name, content := range map[string]string{"ci.log": "log\n" + readFile(t, "j.xml"), "conflict.yaml": readFile(t, "b.yaml") + "<<<<<<< HEAD\n"} {
		testenv.Must(t, os.WriteFile(name, []byte(content), 0o666))
	}
	for _, command := range []string{"check v1", "compare", "sweep v1", "cost", "run s.yaml", "learn", "record --open job.recording"} {
		for _, file := range []string{"notes.txt", "index.html", "j.xml"} {
			wantRefusal(t, command+" --html "+file, "--html: will not replace "+file+": it is not a page")
		}
	}
	for _, file := range []string{"pom.xml", "pytest.xml", "p.html", "ci.log"} {
		wantRefusal(t, "check v1 --junit "+file, "it is not a JUnit report")
	}
	for _, file := range []string{"s.yaml", "notes.txt", "conflict.yaml"} {
		wantRefusal(t, "compare --save-baseline "+file, "it is not a valid baseline")
	}
	wantRefusal(t, "check v2 --save found", "it is not a valid scenario")
	wantRefusal(t, "check v2 --save notes.txt/found", "not a directory")
	wantRefusal(t, "record --open job.recording --save data.zip", "it is not a recording")
}

func TestAnOutputReplacesItsOwnKindAndEmptyFiles(t *testing.T) {
	// The files in testdata must stay as they are: users have such files.
	files := map[string]string{
		"page":               readFile(t, "testdata/page-start.html"),
		"junit":              readFile(t, "testdata/junit.xml"),
		"recording":          readFile(t, savedRecording),
		"old":                readFile(t, savedRecording),
		"found/v2-tidy.yaml": plainScenario,
		"empty":              "",
	}
	enterDirectoryWith(t, files)
	for range 2 {
		wantRun(t, "check v2 --tasks 1 --html page --junit junit --save found --save-baseline empty", 0, "wrote page", "saved empty")
		wantRun(t, "cost v1 --html page", 0, "wrote page")
		wantRun(t, "record --open old --save recording --html page", 1)
	}
	for _, name := range []string{"page", "junit", "empty"} {
		if readFile(t, name) == files[name] {
			t.Errorf("%s was not replaced", name)
		}
	}
}

// Each input is empty or of the output's own kind, so that only its role protects it.
func TestAnOutputSparesInputsAndOtherOutputs(t *testing.T) {
	enterDirectoryWith(t, map[string]string{
		"lib/in.jar": "", "lib/inner/f": "", "found/v1-tidy.yaml": "", "job.recording": readFile(t, savedRecording),
	})
	testenv.Must(t, os.Symlink("lib/in.jar", "soft"))
	testenv.Must(t, os.Link("lib/in.jar", "hard"))
	testenv.Must(t, os.Symlink("lib/inner", "link"))
	testenv.Must(t, os.Symlink("lib/new", "dangling"))
	for _, spelling := range []string{"lib/in.jar", "./lib//in.jar", "soft", "hard", "link/../in.jar"} {
		for command, role := range map[string]string{
			"check v1 --baseline lib/in.jar --junit OUT":                   "--baseline",
			"compare --conf-file lib/in.jar --save-baseline OUT":           "--conf-file",
			"sweep --class C --classpath lib/* --html OUT":                 "--classpath",
			"cost --class C --classpath lib/in.jar --html OUT":             "--classpath",
			"run v1-merge-window lib/in.jar --html OUT":                    "the scenario",
			"record --dir out --save OUT -- sh lib/in.jar":                 "a command names",
			"record --dir out --html OUT -- job --in=lib/in.jar":           "a command names",
			"record --open job.recording --read cat<lib/in.jar --html OUT": "a command names",
		} {
			wantRefusal(t, strings.Replace(command, "OUT", spelling, 1), "it is also an input ("+role)
		}
		wantRefusal(t, "check v1 --html lib/in.jar --junit "+spelling, "are the same file")
	}
	wantRefusal(t, "record --open job.recording --save ./job.recording", "an input (--open")
	wantRefusal(t, "check v1 --conf-file found/v1-tidy.yaml --save found", "an input (--conf-file")
	for _, line := range []string{
		"check v1 --html lib/new --junit link/../new",
		"check v1 --html lib/new --save-baseline dangling",
		"check v1 --save found --junit found/v1-hidden.yaml",
		"check v1 --save new/found --junit new",
		"record --open job.recording --save new --html ./new",
		"record --open job.recording --state 1 --to new/ --html new",
	} {
		wantRefusal(t, line, "are the same file")
	}
	wantRun(t, "check v1 --tasks 1 --save link/../found", 1)
	wantRun(t, "run lib/found/v1-cleanable.yaml", 0)
}
