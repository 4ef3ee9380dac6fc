package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"os"
	"strings"
	"testing"
)

// wantRun runs a command line, checks its status and that it says all that is
// wanted, and returns its standard output.
func wantRun(t *testing.T, line string, status int, wanted ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	got := execute(t.Context(), strings.Fields(line), &stdout, &stderr)
	said := strings.Join(strings.Fields(stdout.String()+stderr.String()), " ")
	if got != status {
		t.Errorf("%s: status %d, want %d\n%s%s", line, got, status, &stdout, &stderr)
	}
	for _, want := range wanted {
		if !strings.Contains(said, want) {
			t.Errorf("%s: want %q in\n%s%s", line, want, &stdout, &stderr)
		}
	}
	return stdout.Bytes()
}

// junitProblems returns the text of each failure or error in j.xml, by suite and case.
func junitProblems(t *testing.T) map[string]string {
	t.Helper()
	var file struct {
		Suites []struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Errors   int `xml:"errors,attr"`
			Cases    []struct {
				Class   string `xml:"classname,attr"`
				Name    string `xml:"name,attr"`
				Failure string `xml:"failure"`
				Error   string `xml:"error"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	data, _ := os.ReadFile("j.xml")
	if err := xml.Unmarshal(data, &file); err != nil || len(file.Suites) == 0 {
		t.Fatalf("%v in\n%s", err, data)
	}
	problems := map[string]string{}
	for _, s := range file.Suites {
		before := len(problems)
		for _, c := range s.Cases {
			if c.Failure+c.Error != "" {
				problems[c.Class+" "+c.Name] = c.Failure + c.Error
			}
		}
		if s.Tests != len(s.Cases) || s.Failures+s.Errors != len(problems)-before {
			t.Errorf("wrong counts in\n%s", data)
		}
	}
	return problems
}

func TestGateFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	const algorithm = " --conf mapreduce.fileoutputcommitter.algorithm.version="
	wantRun(t, "check spark --baseline b.yaml", 2, "make it with --save-baseline")
	wantRun(t, "check spark --baseline=", 2, "empty")
	wantRun(t, "check spark --random --save-baseline b.yaml", 2, "--random proves nothing")
	wantRun(t, "check spark --timeout 1ns --save-baseline b.yaml --junit j.xml", 3, "b.yaml is not saved")
	if _, err := os.Stat("b.yaml"); err == nil || !strings.Contains(junitProblems(t)["spark hidden"], "unknown") {
		t.Error("an incomplete search was saved, or is no error in JUnit")
	}

	wantRun(t, "check spark --tasks 1 --save-baseline b.yaml --junit j.xml", 0, "saved b.yaml")
	if got := junitProblems(t); len(got) != 2 || !strings.Contains(got["spark all-or-nothing"], "rename") {
		t.Errorf("without a baseline, JUnit has %q", got)
	}
	wantRun(t, "check spark --baseline b.yaml --junit j.xml", 0, "--tasks 1", "The same as b.yaml")
	if got := junitProblems(t); len(got) != 0 {
		t.Errorf("with a baseline, JUnit has %q", got)
	}
	wantRun(t, "compare spark v2 --baseline b.yaml", 0, "new v2", "No worse than")
	wantRun(t, "check spark --baseline b.yaml --tasks 2", 2, "tasks is 1 there and 2 here")
	wantRun(t, "check spark --baseline b.yaml --timeout 1ns", 1, "was holds, now unknown")

	wantRun(t, "check spark --baseline b.yaml --save-baseline b.yaml --junit j.xml"+algorithm+"2", 1,
		"WORSE spark hidden: was holds, now broken in tasks", "spark breaks hidden in phase tasks", "b.yaml is not saved")
	if got := junitProblems(t); !strings.Contains(got["spark hidden"], "rename") || !strings.Contains(got["spark operations"], "tasks made") {
		t.Errorf("JUnit has %q", got)
	}
	if out := wantRun(t, "compare v1 --baseline b.yaml --json --junit j.xml", 1, "WORSE spark committer"); !json.Valid(out) || junitProblems(t)["spark committer"] == "" {
		t.Errorf("JUnit misses spark, or this is not JSON:\n%s", out)
	}
	wantRun(t, "check spark --baseline b.yaml --save-baseline b.yaml"+algorithm+"1", 0, "The same as", "saved b.yaml")
}

func TestSavingABaselineKeepsTheOtherCommitters(t *testing.T) {
	t.Chdir(t.TempDir())
	wantRun(t, "compare v1 v2 swap --tasks 1 --save-baseline whole.yaml", 0)
	wantRun(t, "compare v2 swap --tasks 1 --guarantees hidden --save-baseline b.yaml", 0)
	for _, name := range []string{"v2", "v1", "swap"} {
		wantRun(t, "check "+name+" --tasks 1 --save-baseline b.yaml", 0)
	}
	if got, want := readFile(t, "b.yaml"), readFile(t, "whole.yaml"); got != want {
		t.Errorf("saved one by one:\n%s\nwant:\n%s", got, want)
	}
	wantRefusal(t, "check v1 --save-baseline b.yaml", "it also has swap, v2, under another setup (tasks is 1 there and 2 here)")
	wantRefusal(t, "compare v1 v2 --save-baseline b.yaml", "it also has swap, under another setup")
	wantRun(t, "compare v1 v2 swap --tasks 1 --files 1 --save-baseline b.yaml", 0)
	wantRun(t, "compare v1 v2 swap --baseline b.yaml", 0, "--files 1", "The same as")
}
