package compat_test

// Every Go name that README.md and docs/*.md of commit 8588fdc show, used as they
// show it. Compiling is most of the test, so never edit this file to fit a change.

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/jvm"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
	"github.com/commitcheck/commitcheck/scenarios"
)

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// docs/testing.md

func TestClaims(t *testing.T) {
	newV1 := func() committer.Committer { return committer.FileOutput{} }
	setup := properties.Setup{Tasks: 1, Faults: "kill,error"}
	claim := properties.Holds(model.Hidden, model.Complete, model.ExactlyOnce)
	properties.Check(t, newV1, setup, claim)
	properties.Prove(t, committer.Swap, properties.Setup{Tasks: 1})

	claims := []properties.Claim{
		claim,
		properties.HoldsOutside(model.AllOrNothing, model.CommitJob),
		properties.Breaks(model.Cleanable, model.CommitJob),
		properties.Fits(model.DuringJobCommit),
		properties.Misfits(model.AtOneInstant),
	}
	report := properties.Prove(t, newV1, properties.Setup{Tasks: 1}, claims...)
	equal(t, "verdict", model.Broken, report.Verdict(model.AllOrNothing))
	equal(t, "phases", []model.Phase{model.CommitJob}, report.Phases(model.AllOrNothing))
	equal(t, "views", 5, report.Views())

	counterexample := report.Counterexample(model.AllOrNothing)
	var s *scenarios.Scenario
	s, err := scenarios.Load(tempFile(t, counterexample.String()))
	if err == nil {
		_, err = s.Replay(t.Context(), newV1)
	}
	testenv.Must(t, err)
}

func TestTheArgumentsOfClaims(t *testing.T) {
	equal(t, "guarantees",
		[]model.Guarantee{"hidden", "all-or-nothing", "whole-files", "complete", "exactly-once", "cleanable", "tidy", "keeps-old", "final", "finishes", "durable"},
		[]model.Guarantee{
			model.Hidden, model.AllOrNothing, model.WholeFiles, model.Complete, model.ExactlyOnce, model.Cleanable,
			model.Tidy, model.KeepsOld, model.Final, model.Finishes, model.Durable,
		})
	equal(t, "rules",
		[]model.Rule{"at one instant", "during job commit", "at task commit", "at write"},
		[]model.Rule{model.AtOneInstant, model.DuringJobCommit, model.AtTaskCommit, model.AtWrite})
	equal(t, "verdicts",
		[]model.Verdict{"holds", "broken", "unknown", "n/a"},
		[]model.Verdict{model.Holds, model.Broken, model.Unknown, model.NotApplicable})
	equal(t, "phases",
		[]string{"setup", "tasks", "commit-job", "abort-job", "done"},
		[]string{model.Setup.String(), model.Tasks.String(), model.CommitJob.String(), model.AbortJob.String(), model.Done.String()})
}

func TestSetupTakesStringVariablesAndIsComparable(t *testing.T) {
	// Elements of a slice, unlike constants, fit only fields of exactly their type.
	word := []string{"same", "unique", "s3", "append", "marker", "kill,error", "rerun", "serial"}
	number := []int{0, 1}
	setup := properties.Setup{
		Tasks: number[1], Files: number[1], Attempts: number[1], Partitions: number[1], EmptyTasks: number[0],
		Names: word[0], Bytes: word[0], IDs: word[1], Store: word[2], Dest: word[3], Reader: word[4],
		Faults: word[5], Budget: number[1], Restart: word[6], Jobs: number[1], Order: word[7], NoCoordinator: true,
	}
	properties.Prove(t, committer.V1, setup, properties.Holds(model.WholeFiles))

	scenario := scenarios.Scenario{Setup: setup}
	if scenario.Setup != setup || setup == (properties.Setup{}) {
		t.Error("== does not compare setups")
	}
}

// docs/functions.md

func TestCrashTakesStringVariables(t *testing.T) {
	word := []string{"hdfs", "kill,error"}
	crash := properties.Crash{
		Files:     map[string]string{"/settings": "old", "/empty/": ""},
		Invariant: settingsAreWhole,
		Recover:   func(afero.Fs) error { return nil },
		Store:     word[0],
		Faults:    word[1],
		Budget:    -1,
		Replay:    []string{"writer: a step that no longer fits"},
	}
	properties.ProveWriters(t, crash, save)

	crash.Store = "local"
	crash.Faults = "all"
	crash.Budget = 2
	report, err := properties.ExploreWriters(t.Context(), crash, save)
	testenv.Must(t, err)
	equal(t, "verdict", model.Broken, report.Verdict)
	crash.Replay = report.Steps
	if len(crash.Replay) == 0 || !strings.Contains(report.Text, "power fails") {
		t.Errorf("steps %q:\n%s", crash.Replay, report.Text)
	}
}

// docs/regression-gate.md

func TestGateSavesAndThenPasses(t *testing.T) {
	file := filepath.Join(t.TempDir(), "testdata", "baseline.yaml")
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "1")
	properties.Gate(t, newMyCommitter, mySetup, file)
	t.Setenv("COMMITCHECK_SAVE_BASELINE", "")
	properties.Gate(t, newMyCommitter, mySetup, file)
}

// docs/jvm.md. It is only compiled: package jvm's own tests have a JVM.

var _ = func(t *testing.T) {
	bridge, err := jvm.Start(t.Context(), jvm.Config{Class: "com.example.MyCommitter", Classpath: "my.jar:lib/*", Conf: map[string]string{}})
	if err != nil {
		t.Fatal(err)
	}
	defer bridge.Close()
	properties.Prove(t, bridge.New, properties.Setup{}, properties.Holds(model.ExactlyOnce))
	if err := bridge.Err(); err != nil {
		t.Fatal(err)
	}
}

// docs/committers.md

// committerMethods must stay exactly the methods of committer.Committer: users both implement and call them.
type committerMethods interface {
	Traits(committer.Job) (committer.Traits, error)
	SetupJob(committer.Job) error
	SetupTask(committer.Task) error
	CreateFile(committer.Task, committer.File) (io.WriteCloser, error)
	NeedsTaskCommit(committer.Task) (bool, error)
	CommitTask(committer.Task) (committer.Message, error)
	AbortTask(committer.Task) error
	RecoverTask(committer.Task) (committer.Message, error)
	CommitJob(committer.Job, []committer.Message) error
	AbortJob(committer.Job) error
}

var (
	_ committer.Committer = committerMethods(nil)
	_ committerMethods    = committer.Committer(nil)

	_ = []func() committer.Committer{
		committer.V1, committer.V2, committer.Hive, committer.Manifest, committer.Spark, committer.Magic, committer.Swap, committer.Log,
	}
	// "The struct's fields are the settings."
	_ = []committer.Committer{
		committer.Null{},
		committer.FileOutput{Algorithm: 2, NoMarker: true, SkipCleanup: true, IgnoreCleanupFailures: true, CommitAttempts: 2, TaskCleanup: true},
		&committer.HiveSink{},
		committer.ManifestCommitter{
			NoMarker: true, SkipCleanup: true, IgnoreCleanupFailures: true, DeleteTargets: true,
			NoParallelDelete: true, DeleteBaseFirst: true, ValidateOutput: true, UUID: "id",
		},
		&committer.SparkProtocol{Output: committer.FileOutput{}, DynamicOverwrite: true, CustomLocations: true},
		committer.MagicCommitter{NoMarker: true, KeepPendingUploads: true},
		&committer.SwapCommitter{},
		&committer.LogCommitter{},
	}
	_ = committer.Traits{Scratch: []string{"/out/_tmp"}, Replaces: committer.ReplacesAll, Uncoordinated: true, Recovers: true, RepeatableCommit: true, Reader: committer.ReadLog}

	_ error = committer.ErrOutcomeUnknown

	_ func(context.Context, func() committer.Committer, properties.Setup, ...model.Guarantee) (*properties.Report, error) = properties.Explore
)

// markingCommitter embeds Null and overrides two methods.
type markingCommitter struct{ committer.Null }

func (markingCommitter) NeedsTaskCommit(committer.Task) (bool, error) { return true, nil }

func (markingCommitter) CommitTask(t committer.Task) (committer.Message, error) {
	return committer.Message(t.Attempt.String()), afero.WriteFile(t.FS, t.Dest+"/_committed", nil, 0o666)
}

func TestDrivingACommitter(t *testing.T) {
	for mode, c := range map[committer.Mode]committer.Committer{
		committer.New: committer.Swap(), committer.Append: committer.Log(), committer.Overwrite: markingCommitter{},
	} {
		disk := faultfs.New(faultfs.Local)
		testenv.Must(t, publish(c, committer.Job{FS: disk, Dest: "/out", Mode: mode, ID: committer.JobID{Tracker: "local", Number: 1}, WriteID: "monday"}))
		names, err := committer.ReadLog(disk, "/out")
		testenv.Must(t, err)
		if len(names) != 1 || disk.Files()[names[0]] != "monday" {
			t.Errorf("%T: a reader gets %q of %q", c, names, disk.Files())
		}
	}
}

// docs/faultfs.md

func TestInjectingACrash(t *testing.T) {
	fsys := faultfs.New(faultfs.S3)
	for _, name := range []string{"/tmp/a", "/tmp/b"} {
		_, err := fsys.HadoopMkdirs("/tmp")
		testenv.Must(t, errors.Join(err, afero.WriteFile(fsys, name, []byte(name), 0o666)))
	}
	word := []string{"copy", "/out/*"}
	testenv.Must(t, fsys.Inject(faultfs.Fault{Kind: faultfs.Crash, Op: word[0], Path: word[1], Nth: 2}))
	fsys.SetTrace(true)
	if err := fsys.Rename("/tmp", "/out"); !errors.Is(err, faultfs.ErrCrashed) {
		t.Errorf("the rename gave %v", err)
	}
	equal(t, "unfired faults", 0, len(fsys.Unfired()))
	trace := fsys.Trace()
	equal(t, "last step", "copy /tmp/b /out/b: crashed [crash]", trace[len(trace)-1].String())
	after := fsys.Snapshot()
	equal(t, "files", map[string]string{"/out/a": "/tmp/a", "/tmp/b": "/tmp/b"}, after.Files())

	_, err := after.Stat("/missing")
	if pathErr, ok := errors.AsType[*fs.PathError](err); !ok || !errors.Is(pathErr.Err, syscall.ENOENT) {
		t.Errorf("a missing file gave %#v", err)
	}
	after.Crash()
	if err := after.Remove("/out/a"); !errors.Is(err, faultfs.ErrCrashed) {
		t.Errorf("after Crash, a call gave %v", err)
	}
}

func TestEachKindOfFaultAndEachStepCanBeNamed(t *testing.T) {
	for kind, store := range map[faultfs.Kind]faultfs.Store{
		faultfs.Crash: faultfs.GCS, faultfs.CrashMidway: faultfs.S3, faultfs.Error: faultfs.HDFS, faultfs.False: faultfs.HDFS,
		faultfs.LostAck: faultfs.S3, faultfs.Late: faultfs.S3, faultfs.Lag: faultfs.S3Eventual, faultfs.PowerLoss: faultfs.Local,
	} {
		testenv.Must(t, faultfs.New(store).Inject(faultfs.Fault{Kind: kind}))
	}
	for step := range strings.FieldsSeq("stat list scan read open create write truncate sync close mkdir mkdirs put copy rename exchange delete " +
		"start-upload complete-upload abort-upload list-uploads") {
		testenv.Must(t, faultfs.New(faultfs.Local).Inject(faultfs.Fault{Kind: faultfs.Error, Op: step}))
	}
}

func TestDeliveringALateStep(t *testing.T) {
	fsys := faultfs.New(faultfs.HDFS)
	testenv.Must(t, fsys.Inject(faultfs.Fault{Kind: faultfs.Late, Op: "rename"}))
	if _, ok := errors.AsType[*os.LinkError](save(fsys)); !ok {
		t.Error("the rename did not fail with an *os.LinkError")
	}
	fsys.Deliver()
	equal(t, "files", map[string]string{"/settings": "new"}, fsys.Files())
}

func TestListingPowerLosses(t *testing.T) {
	fsys := faultfs.New(faultfs.Local)
	fsys.Settle()
	testenv.Must(t, save(fsys))
	survivors, every, err := fsys.PowerLosses()
	testenv.Must(t, err)
	emptied := func(s faultfs.Survivor) bool {
		content, err := afero.ReadFile(s.FS, "/settings")
		return err == nil && len(content) == 0 && slices.Contains(s.Lost, "data of /settings.tmp")
	}
	if !every || !slices.ContainsFunc(survivors, emptied) {
		t.Errorf("every is %v, and the survivors are %v", every, survivors)
	}
}

// docs/stores.md

// storeMethods is what a committer gets from its afero.Fs by a type assertion.
type storeMethods interface {
	Supports(name string) bool
	List(dir string) ([]fs.FileInfo, error)
	HadoopRename(src, dst string) (bool, error)
	HadoopDelete(path string, recursive bool) (bool, error)
	HadoopMkdirs(path string) (bool, error)
	HadoopCreate(path string, overwrite bool) (io.WriteCloser, error)
	RenameNoReplace(src, dst string) error
	Exchange(a, b string) error
}

var _ storeMethods = (*faultfs.FS)(nil)

func TestAskingForFeaturesByName(t *testing.T) {
	for feature, want := range map[string]string{
		"hadoop-verbs":       "hdfs s3 gcs s3-eventual",
		"atomic-file-rename": "hdfs local gcs",
		"atomic-dir-rename":  "hdfs local",
		"exchange":           "local",
		"sync":               "local",
		"whole-objects":      "s3 gcs s3-eventual",
		"uploads":            "s3 gcs s3-eventual",
		"consistent-listing": "hdfs local s3 gcs",
	} {
		var got []string
		for _, store := range []faultfs.Store{faultfs.HDFS, faultfs.Local, faultfs.S3, faultfs.GCS, faultfs.S3Eventual} {
			if faultfs.New(store).Supports(feature) {
				got = append(got, store.String())
			}
		}
		equal(t, feature, want, strings.Join(got, " "))
	}
}

func TestASearchOffersTheMethodsOfAStore(t *testing.T) {
	properties.ProveWriters(t, properties.Crash{Files: map[string]string{"/settings": "old", "/next": "new"}, Invariant: settingsAreWhole},
		func(fs afero.Fs) error { return fs.(storeMethods).Exchange("/next", "/settings") })
}
