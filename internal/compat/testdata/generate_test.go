package compat_test

// The script beside this file runs it against commit 8588fdc.

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
)

func TestGenerate(t *testing.T) {
	t.Chdir(os.Getenv("DATA"))
	keep := func(name, text string) {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil || text == "" {
			t.Fatalf("%s: %q, %v", name, text, err)
		}
	}

	properties.Gate(t, newMyCommitter, mySetup, "gate.yaml")

	printed := failureOf(t, func(t testing.TB) { properties.Prove(t, newMyCommitter, mySetup, properties.Holds(model.ExactlyOnce)) })
	_, scenario, _ := strings.Cut(printed, "for scenarios.Load:\n\n")
	keep("prove.yaml", scenario)

	for name, p := range buggyPrograms() {
		printed := failureOf(t, func(t testing.TB) { properties.ProveWriters(t, p.crash, p.writers...) })
		_, replay, _ := strings.Cut(printed, "add to the Crash:\n\n")
		keep("replay-"+name+".txt", replay)
	}

	bucket := faultfs.New(faultfs.S3)
	for run, id := range []string{"replaced", "day 1", "day 2"} {
		job := committer.Job{FS: bucket, Dest: "/out", Mode: committer.Append, ID: committer.JobID{Tracker: "old", Number: run}, WriteID: id}
		if id == "day 1" {
			job.Mode = committer.Overwrite
		}
		if err := publish(committer.Log(), job); err != nil {
			t.Fatal(err)
		}
	}
	objects, _ := json.MarshalIndent(bucket.Files(), "", "  ")
	keep("log-on-s3.json", string(objects)+"\n")
}
