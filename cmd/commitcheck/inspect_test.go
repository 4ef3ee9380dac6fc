package main

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

func TestInspectJSONAndStatus(t *testing.T) {
	for number, want := range map[string]struct {
		verdict string
		status  int
	}{"01": {"safe", 0}, "03": {"unknown", 3}, "05": {"unsafe", 1}, "06": {"nothing-to-delete", 0}} {
		listings, _ := filepath.Glob("../../internal/inspect/testdata/" + number + "_*")
		var stdout, stderr bytes.Buffer
		status := execute(t.Context(), []string{"inspect", listings[0], "--json"}, &stdout, &stderr)
		var got struct {
			Version int
			Verdict string `json:"deleting_scratch"`
		}
		if err := json.Unmarshal(stdout.Bytes(), &got); err != nil || got.Version != 1 || got.Verdict != want.verdict || status != want.status {
			t.Errorf("%s: %+v, status %d, %v; want %+v\n%s", number, got, status, err, want, &stderr)
		}
	}
}

func TestInspectModes(t *testing.T) {
	for flags, want := range map[string]int{"": 3, "--append": 0, "--first-write": 0, "--overwrite": 1, "--overwrite=false": 3, "--append --overwrite": 2} {
		var stdout, stderr bytes.Buffer
		args := append([]string{"inspect", "../../internal/inspect/testdata/partition-overwrite.txt"}, strings.Fields(flags)...)
		if status := execute(t.Context(), args, &stdout, &stderr); status != want {
			t.Errorf("%q: status %d; want %d\n%s%s", flags, status, want, &stdout, &stderr)
		}
	}
}
