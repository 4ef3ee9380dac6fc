package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const savedRecording = "../../internal/record/testdata/format-1.recording"

func TestRecordJSONAndStatus(t *testing.T) {
	var stdout, stderr bytes.Buffer
	status := execute(t.Context(), []string{"record", "--open", savedRecording, "--json"}, &stdout, &stderr)
	var got struct {
		Version, States   int
		Views             struct{ Old, Partial, New int }
		Verdict, Coverage string
		Results           []struct{ Guarantee, Verdict string }
	}
	err := json.Unmarshal(stdout.Bytes(), &got)
	if v := got.Views; err != nil || status != 1 || got.Version != 1 || got.States != 11 || v.Old != 4 || v.Partial != 3 || v.New != 4 {
		t.Errorf("%+v, status %d, %v\n%s", got, status, err, &stderr)
	}
	const want = "broken recorded [{all-or-nothing broken} {cleanable n/a} {durable n/a} {exactly-once n/a}]"
	if said := fmt.Sprintf("%s %s %v", got.Verdict, got.Coverage, got.Results); said != want {
		t.Error(said)
	}
}

func TestRecordBadUsage(t *testing.T) {
	for args, want := range map[string]string{
		"--dir out":                        "give a directory and a command",
		"--faults zombie --dir out -- job": "kill, power",
		"--open x --state 1":               "[state to]",
	} {
		var stdout, stderr bytes.Buffer
		if status := execute(t.Context(), strings.Fields("record "+args), &stdout, &stderr); status != 2 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: status %d, %q; want %q", args, status, &stderr, want)
		}
	}
}
