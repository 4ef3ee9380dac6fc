package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

// enterWithJobs makes scripts that each replace out/a, with more or less care.
// Each run writes other bytes than the one before.
func enterWithJobs(t *testing.T) {
	enterDirectoryWith(t, map[string]string{
		"out/a":       "",
		"in-place.sh": "date +%N >out/a; echo end >>out/a",
		"unsynced.sh": "date +%N >out/_a; sync out/_a; mv out/_a out/a",
		"synced.sh":   "date +%N >out/_a; sync out/_a; mv out/_a out/a; sync out",
		"nothing.sh":  "true",
	})
}

func needIsolation(t *testing.T) {
	const badUsage = 2
	isolates := execute(t.Context(), strings.Fields("record --dir out --cleanup true -- true"), io.Discard, io.Discard) != badUsage
	testenv.Need(t, isolates, "user namespaces and overlayfs")
}

func TestRecordBaseline(t *testing.T) {
	enterWithJobs(t)
	wantRun(t, "record --dir out --faults power --save-baseline b.yaml --save unsynced.recording -- sh unsynced.sh", 0, "durable BROKEN", "saved b.yaml")
	wantRun(t, "record --open unsynced.recording --baseline b.yaml", 0, "durable BROKEN")
	wantRun(t, "record --dir out --baseline b.yaml --save-baseline b.yaml -- sh synced.sh", 0, "was broken, now holds")
	wantRun(t, "record --dir out --baseline b.yaml --junit j.xml -- sh unsynced.sh", 1, "was holds, now broken")
	if problems := junitProblems(t); len(problems) != 1 || !strings.Contains(problems["job durable"], "power fails and loses") {
		t.Errorf("%q", problems)
	}
	saved := readFile(t, "b.yaml")
	wantRun(t, "record --dir out --save-baseline b.yaml -- sh nothing.sh", 3, "is not saved")
	if readFile(t, "b.yaml") != saved {
		t.Error("a run that shows nothing replaced the baseline")
	}
	wantRun(t, "record --dir out --faults power --name other --save-baseline b.yaml -- sh synced.sh", 0)
	if both := readFile(t, "b.yaml"); !strings.Contains(both, "job") || !strings.Contains(both, "other") {
		t.Error(both)
	}
	wantRun(t, "record --dir out --name other --baseline b.yaml --save-baseline b.yaml -- sh synced.sh", 0, "The same as b.yaml")
	wantRun(t, "record --dir out --baseline b.yaml -- sh synced.sh", 0, "The same as b.yaml")

	needIsolation(t)
	testenv.Must(t, os.WriteFile("show", []byte("#!/bin/sh\ncat out/a\n"), 0o777))
	wantRun(t, "record --dir out --read ./show --faults power --save-baseline read.yaml -- sh synced.sh", 0)
	wantRun(t, "record --dir out --read ./show --baseline read.yaml -- sh unsynced.sh", 1, "was holds, now broken")
}

func TestRecordedCounterexampleIsARegressionTest(t *testing.T) {
	enterWithJobs(t)
	const replay = "record --dir out --replay found/job-durable.yaml "
	wantRun(t, "record --dir out --faults power --save-counterexamples found -- sh unsynced.sh", 1, "saved found/job-durable.yaml")
	wantRun(t, replay+"-- sh unsynced.sh", 1, "durable BROKEN", "all-or-nothing unknown", "only the state that the saved steps lead to", "Coverage: sampled")
	wantRun(t, replay+"-- sh synced.sh", 0, "durable holds no violation in the", "no longer fit", `the run goes on with "job: sync-dir ."`)
	wantRun(t, replay+"-- sh in-place.sh", 1, "all-or-nothing BROKEN", "no longer fit")

	testenv.Must(t, os.WriteFile("harmless.yaml", []byte("version: 1\nprogram: job\nsteps:\n  - job: dies\n"), 0o666))
	wantRun(t, "record --dir out --replay harmless.yaml -- sh in-place.sh", 1, "The saved steps break nothing", "all-or-nothing BROKEN")
}

// Each refusal changes no file, so the job has not run.
func TestRecordRefusesBeforeTheJobRuns(t *testing.T) {
	enterWithJobs(t)
	testenv.Must(t, os.Mkdir("other", 0o777))
	const steps = "steps:\n  - job: dies\n"
	for name, content := range map[string]string{
		"cleanup.yaml":           "version: 1\nprogram: job\n" + steps + "expect:\n  broken: [cleanable]\n",
		"read.yaml":              "version: 1\nprogram: job\nsetup:\n  reader: command\n" + steps,
		"power.yaml":             "version: 1\nprogram: job\nsetup:\n  faults: power\n" + steps,
		"committer.yaml":         plainScenario,
		"other/job-durable.yaml": "name: a workflow",
		"out/empty":              "",
	} {
		testenv.Must(t, os.WriteFile(name, []byte(content), 0o666))
	}
	testenv.Must(t, os.Mkdir("linked", 0o777))
	testenv.Must(t, os.Symlink("../out/empty", "linked/job-durable.yaml"))
	wantRun(t, "check swap --tasks 1 --guarantees hidden --save-baseline committers.yaml", 0)
	wantRun(t, "record --dir out --save-baseline b.yaml -- sh synced.sh", 0)
	for flags, cause := range map[string]string{
		"--junit out/j.xml":                     "is inside",
		"--html out/p.html":                     "is inside",
		"--save-baseline out/b.yaml":            "is inside",
		"--save-counterexamples out/new/found":  "is inside",
		"--save-counterexamples out":            "is inside",
		"--save-counterexamples linked":         "is inside",
		"--save-counterexamples other":          "not a valid scenario",
		"--save-counterexamples x --junit x":    "are the same file",
		"--junit synced.sh":                     "it is not a JUnit report",
		"--save-baseline committers.yaml":       "baseline of a committer",
		"--baseline committers.yaml":            "is of a committer",
		"--baseline absent.yaml":                "--save-baseline",
		"--baseline b.yaml --reader glob":       "reader is listing there and glob here",
		"--replay cleanup.yaml":                 "breaks cleanable, which needs --cleanup",
		"--replay read.yaml":                    "made with --read",
		"--replay read.yaml --reader listing":   "was found with --reader command",
		"--replay power.yaml --faults kill":     "was found with --reader listing --faults power",
		"--baseline b.yaml --name other":        "no entry named other",
		"--replay committer.yaml":               "not a counterexample of a recorded program",
		"--replay read.yaml --baseline b.yaml":  "[replay baseline]",
		"--name ../x --save-counterexamples ok": "--name",
	} {
		wantRefusal(t, "record --dir out "+flags+" -- sh in-place.sh", cause)
	}
}

func TestRecordedPageIsPrivate(t *testing.T) {
	enterWithJobs(t)
	testenv.Must(t, os.WriteFile("page", nil, 0o666))
	wantRun(t, "record --dir out --html page -- sh in-place.sh", 1)
	info, err := os.Stat("page")
	testenv.Must(t, err)
	if info.Mode()&0o077 != 0 || !strings.Contains(readFile(t, "page"), "job breaks all-or-nothing in state 1.") {
		t.Errorf("mode %v, or no counterexample", info.Mode())
	}
}
