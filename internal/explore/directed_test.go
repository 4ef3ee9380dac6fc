package explore_test

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// The indexes of a plan's Before and After.
const (
	setupJob = iota
	setupTask
	needsTaskCommit
	commitTask
	abortTask
	commitJob
	abortJob
)

type actions = [7][]action

// strayIf shows the reader a stray file if the action before had that answer.
func strayIf(answer string) action { return action{Verb: "create", Path: "/out/x", If: answer} }

// narrowFault is a committer that breaks a property only in runs that a careless
// search would leave out.
type narrowFault struct {
	name   string
	base   func() committer.Committer
	plan   plan
	setup  settings.Setup
	breaks sim.PropertySet
}

// lazy does not commit the second job.
type lazy struct{ committer.Committer }

func (l lazy) CommitJob(j committer.Job, messages []committer.Message) error {
	if j.ID.Number == 2 {
		return nil
	}
	return l.Committer.CommitJob(j, messages)
}

// idle does nothing, so that a plan is all that happens.
type idle struct {
	committer.Committer
	reader committer.Reader
}

func bare(reader committer.Reader) func() committer.Committer {
	return func() committer.Committer { return idle{committer.Null{}, reader} }
}

func (i idle) Traits(committer.Job) (committer.Traits, error) {
	return committer.Traits{Reader: i.reader}, nil
}

// hasty has nothing to commit in a task's third attempt, which so reports unasked.
type hasty struct{ committer.Null }

func (hasty) NeedsTaskCommit(t committer.Task) (bool, error) { return t.Attempt.Number < 2, nil }

// fallingBack needs a file in scratch, but only once the pointer is lost.
func fallingBack(fsys afero.Fs, _ string) ([]string, error) {
	begun, _ := afero.Exists(fsys, "/begun")
	if pointed, _ := afero.Exists(fsys, "/side/pointer"); pointed || !begun {
		return nil, nil
	}
	_, err := fsys.Stat("/out/_temporary/x")
	return nil, err
}

// finicky fails on one file, but looks for it only late.
func finicky(fsys afero.Fs, _ string) ([]string, error) {
	if begun, _ := afero.Exists(fsys, "/begun"); begun {
		if found, _ := afero.Exists(fsys, "/side/t0a1"); found {
			return nil, fs.ErrExist
		}
	}
	return nil, nil
}

// gated reads no file in scratch, yet depends on it.
func gated(fsys afero.Fs, _ string) ([]string, error) {
	scratch, _ := afero.Exists(fsys, "/out/_temporary")
	if committed, _ := afero.Exists(fsys, "/out/data"); scratch && committed {
		return []string{"/out/data"}, nil
	}
	return nil, nil
}

var wholeFiles = job.Property(model.WholeFiles)

var (
	// beforeReport parts the step before it from the report, which has rivals.
	beforeReport = action{Verb: "stat", Path: "/nothing"}
	// flicker leaves a file only if the attempt is killed.
	flicker = actions{setupTask: {{Verb: "create", Path: "/side/{attempt}"}, {Verb: "remove", Path: "/side/{attempt}"}}}
	// bothSaw strays if each attempt has made its directory in /saw.
	bothSaw = actions{commitJob: {{Verb: "stat", Path: "/saw/t0a0"}, {Verb: "stat", Path: "/saw/t0a1", If: "yes"}, strayIf("yes")}}
	// comesBack strays if an attempt's step falls between two of the driver's.
	comesBack = plan{After: actions{
		setupTask: {{Verb: "mkdirs", Path: "/side"}},
		commitJob: {{Verb: "mkdirs", Path: "/side"}, {Verb: "discard", Path: "/side"}, {Verb: "stat", Path: "/side", If: "yes"}, strayIf("yes")},
	}}
)

// under is a task of two attempts that write no output.
func under(faults string) settings.Setup { return settings.Setup{Tasks: 1, Files: -1, Faults: faults} }

// renaming commits a task by one rename, and fails if that does.
type renaming struct{ committer.Null }

func (renaming) CommitTask(t committer.Task) (committer.Message, error) {
	return nil, t.FS.Rename("/side/data", "/out/data")
}

// oneSided has one attempt create an empty file, and the other remove it if it
// comes second. The driver strays if its recursive delete leaves anything.
type oneSided struct {
	committer.Null
	creator int
}

func (c oneSided) SetupTask(t committer.Task) error {
	if t.Attempt.Number == c.creator {
		return afero.WriteFile(t.FS, "/side/flag", nil, 0o666)
	}
	_ = t.FS.Remove("/side/flag")
	return nil
}

func laggingDelete(creator int) narrowFault {
	return narrowFault{
		fmt.Sprint("a lagging delete misses an empty file of attempt ", creator), func() committer.Committer { return oneSided{creator: creator} },
		plan{After: actions{
			setupJob:  {{Verb: "mkdirs", Path: "/side"}},
			commitJob: {{Verb: "discard", Path: "/side"}, {Verb: "stat", Path: "/side"}, strayIf("yes")},
		}},
		settings.Setup{Tasks: 1, Files: -1, Store: "s3-eventual", Faults: "none"}, wholeFiles,
	}
}

var narrowFaults = []narrowFault{
	laggingDelete(0),
	laggingDelete(1),
	{
		"the reader's listing lags between the reports of two attempts", bare(nil), plan{},
		settings.Setup{Tasks: 1, Files: 1, Names: "same", Bytes: "same", Store: "s3-eventual", Faults: "none"}, job.RuleProperty(model.AtWrite),
	},
	{
		"an attempt's late rename publishes its file before it asks to commit", func() committer.Committer { return renaming{} },
		plan{Dir: "/side", Before: actions{
			setupJob:        {{Verb: "mkdirs", Path: "/out"}},
			setupTask:       {{Verb: "rename", Path: "/side/data", To: "/out/data"}},
			needsTaskCommit: {beforeReport},
		}},
		settings.Setup{Tasks: 1, Files: 1, Attempts: 1, Store: "gcs", Faults: "late"}, job.RuleProperty(model.AtTaskCommit),
	},
	{
		"each attempt finds the other's directory", bare(nil),
		plan{After: bothSaw, Before: actions{setupTask: {
			{Verb: "mkdirs", Path: "/side/{attempt}"}, {Verb: "stat", Path: "/side/{rival}"}, {Verb: "mkdirs", Path: "/saw/{attempt}", If: "yes"},
			beforeReport,
		}}},
		under("none"), wholeFiles,
	},
	{
		"each attempt lists the other's directory", bare(nil),
		plan{After: bothSaw, Before: actions{setupTask: {
			{Verb: "mkdirs", Path: "/side/{attempt}"}, {Verb: "list", Path: "/side"}, {Verb: "mkdirs", Path: "/saw/{attempt}", If: "no"},
			beforeReport,
		}}},
		under("none"), wholeFiles,
	},
	{
		"either attempt can win", bare(nil),
		plan{Dir: "/side/{attempt}", After: actions{
			setupJob:   {{Verb: "mkdirs", Path: "/side"}},
			commitTask: {{Verb: "rename", Path: "/side/{attempt}", To: "/out"}},
		}},
		settings.Setup{Tasks: 1, Files: 1, Faults: "none"}, job.Property(model.Hidden),
	},
	{
		"an unasked report frees an attempt that waits for the holder", func() committer.Committer { return hasty{} },
		plan{Before: actions{
			commitTask: {{Verb: "stat", Path: "/side"}, strayIf("yes"), beforeReport},
			abortTask:  {{Verb: "mkdirs", Path: "/side"}},
		}},
		settings.Setup{Tasks: 1, Files: -1, Attempts: 3, Faults: "none"}, wholeFiles,
	},
	{"visible steps come in any order", committer.V2, plan{}, settings.Setup{Attempts: 1, Faults: "none"}, job.Property(model.AllOrNothing)},
	{
		"visible steps race", bare(nil),
		plan{Before: actions{setupTask: {{Verb: "create", Path: "/out/shared"}, {Verb: "rename", Path: "/out/shared", To: "/out/{attempt}"}}}},
		under("none"), wholeFiles,
	},
	{
		"a write follows its file out of scratch", bare(nil),
		plan{Dir: "/side/{attempt}", Before: actions{setupTask: {{Verb: "rename", Path: "/side/{rival}", To: "/out"}}}},
		settings.Setup{Tasks: 1, Files: 1, Store: "local"}, job.Property(model.Hidden, model.WholeFiles, model.Final),
	},
	{
		"visible steps come in any order among faults that share the budget", committer.V2, plan{},
		settings.Setup{Files: 1, Attempts: 1, Faults: "late,zombie,restart", Reader: "marker"}, job.Property(model.AllOrNothing, model.Final, model.Tidy),
	},
	{"a late step lands between two others", bare(nil), comesBack, under("late"), wholeFiles},
	{"a zombie outlasts a driver's wait", bare(nil), comesBack, under("zombie"), wholeFiles},
	{
		"a restart comes between two invisible steps", bare(nil),
		plan{Before: actions{setupJob: {{Verb: "stat", Path: "/side"}, strayIf("yes"), {Verb: "mkdirs", Path: "/side"}, {Verb: "remove", Path: "/side"}}}},
		under("restart"), wholeFiles,
	},
	{"a killed attempt leaves an orphan file", bare(nil), plan{Before: flicker}, under("kill"), job.Property(model.Tidy)},
	{
		"an orphan file lies beside old data that the reader ignores", bare(func(afero.Fs, string) ([]string, error) { return nil, nil }),
		plan{Before: actions{
			setupJob:  {{Verb: "stat", Path: "/out/old-0"}},
			setupTask: {{Verb: "create", Path: "/out/{attempt}"}, {Verb: "remove", Path: "/out/{attempt}"}},
		}},
		settings.Setup{Tasks: 1, Files: -1, Dest: "append"}, job.Property(model.Tidy),
	},
	{
		"the driver finds a killed attempt's file", bare(nil),
		plan{Before: flicker, After: actions{commitJob: {{Verb: "stat", Path: "/side/t0a1"}, strayIf("yes")}}}, under("kill"), wholeFiles,
	},
	{
		"the driver lists a killed attempt's file", bare(nil),
		plan{Before: flicker, After: actions{commitJob: {{Verb: "list", Path: "/side"}, strayIf("yes")}}}, under("kill"), wholeFiles,
	},
	{
		"the driver publishes a killed attempt's file", bare(nil),
		plan{Before: flicker, After: actions{commitJob: {{Verb: "rename", Path: "/side", To: "/out"}}}}, under("kill"), wholeFiles,
	},
	{
		"the reader comes upon a killed attempt's file", bare(finicky),
		plan{Before: flicker, After: actions{commitJob: {{Verb: "mkdirs", Path: "/begun"}}}}, under("kill"), job.Property(model.AllOrNothing),
	},
	{
		"a zombie's last step changes the view", committer.V1,
		plan{After: actions{abortTask: {{Verb: "discard", Path: "/out/old-0"}}}},
		settings.Setup{Tasks: 1, Files: 1, Dest: "append", Faults: "zombie"}, job.Property(model.Final),
	},
	{
		"a directory that comes during a delete makes it fail", committer.V1,
		plan{After: actions{
			setupJob:  {{Verb: "mkdirs", Path: "/side/dir"}},
			abortTask: {{Verb: "mkdirs", Path: "/side/late"}},
			commitJob: {{Verb: "discard", Path: "/side"}, strayIf("no")},
		}},
		settings.Setup{Tasks: 1, Files: 1, Store: "local", Faults: "kill,zombie"}, wholeFiles,
	},
	{
		"a lost answer stops a delete among a killed attempt's files", bare(nil),
		plan{Before: actions{
			setupTask: {
				{Verb: "create", Path: "/side/d/{attempt}"}, {Verb: "create", Path: "/side/d/{attempt}b"},
				{Verb: "remove", Path: "/side/d/{attempt}b"}, {Verb: "remove", Path: "/side/d/{attempt}"},
			},
			commitJob: {{Verb: "discard", Path: "/side"}},
		}},
		settings.Setup{Tasks: 1, Files: -1, Store: "s3", Faults: "kill,lost-ack"}, job.Property(model.Tidy),
	},
	{
		"an overwrite succeeds and leaves the last job's output", func() committer.Committer { return lazy{committer.Swap()} }, plan{},
		settings.Setup{Tasks: 1, Files: 1, Attempts: 1, Jobs: 2, Order: "serial", Store: "local", Dest: "overwrite", Faults: "none"}, job.Property(model.Complete),
	},
	{
		"the run after an excused one fails", committer.V1,
		plan{
			Before: actions{setupJob: {{Verb: "stat", Path: "/side"}, {Verb: "fail", If: "yes"}}},
			After:  actions{abortJob: {{Verb: "mkdirs", Path: "/side"}}},
		},
		settings.Setup{Tasks: 1, Files: 1, Attempts: 1, Faults: "error,restart", Restart: "rerun", Budget: 2}, job.Property(model.Finishes),
	},
	{
		"power loss brings back a directory with a killed attempt's file", bare(nil),
		plan{
			Before: actions{setupJob: {{Verb: "mkdirs", Path: "/out/d"}, {Verb: "sync", Path: "/out/.."}, {Verb: "sync", Path: "/out"}, {Verb: "rename", Path: "/out/d", To: "/out/_h"}}},
			After: actions{
				setupTask: {{Verb: "create", Path: "/out/_h/{attempt}"}, {Verb: "remove", Path: "/out/_h/{attempt}"}},
				commitJob: {{Verb: "sync", Path: "/out/_h"}, {Verb: "mkdirs", Path: "/side"}},
			},
		},
		settings.Setup{Tasks: 1, Files: -1, Store: "local", Faults: "kill,power"}, wholeFiles,
	},
	{
		"power loss sends the reader into scratch", bare(fallingBack),
		plan{After: actions{setupJob: {
			{Verb: "mkdirs", Path: "/out/_temporary"}, {Verb: "sync", Path: "/out"}, {Verb: "sync", Path: "/out/.."},
			{Verb: "create", Path: "/out/_temporary/x"},
			{Verb: "create", Path: "/side/pointer"}, {Verb: "create", Path: "/begun"},
		}}},
		settings.Setup{Tasks: 1, Files: -1, Attempts: 1, Store: "local", Faults: "power"}, job.Property(model.AllOrNothing),
	},
	{
		"the reader sees output only while scratch exists", bare(gated),
		plan{Dir: "/out/_temporary", After: actions{commitJob: {{Verb: "rename", Path: "/out/_temporary/data", To: "/out/data"}}}},
		settings.Setup{Tasks: 1, Files: 1, Attempts: 1}, job.Property(model.Cleanable),
	},
	{
		"the marker shows a killed attempt's files", committer.V1,
		plan{Dir: "/side/{attempt}", Before: actions{
			needsTaskCommit: {{Verb: "rename", Path: "/side/{attempt}/data", To: "/out/{attempt}"}},
			abortTask:       {{Verb: "discard", Path: "/out/{attempt}"}},
		}},
		settings.Setup{Tasks: 1, Files: 1, Reader: "marker"}, job.RuleProperty(model.DuringJobCommit),
	},
}

// check requires that the full search finds a violation, and the reduced one the same.
func (c narrowFault) check(t *testing.T) {
	t.Helper()
	j, err := job.New(func() committer.Committer { return &generatedCommitter{Committer: c.base(), plan: &c.plan} }, c.setup, c.breaks)
	if err != nil {
		t.Fatal(err)
	}
	full, want := search(j, explore.Options{Properties: c.breaks, NoReduction: true}, 200_000)
	reduced, got := search(j, explore.Options{Properties: c.breaks}, 200_000)
	if full.Incomplete != nil || reduced.Incomplete != nil {
		t.Fatalf("incomplete: %v; with reduction: %v", full.Incomplete, reduced.Incomplete)
	}
	if cmp.Equal(full.Violations, explore.Result{}.Violations) {
		t.Error("the full search finds nothing")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("reduction changes the outcome (-without +with):\n%s", diff)
	}
}

func TestSearchFindsNarrowFaults(t *testing.T) {
	t.Parallel()
	for _, c := range narrowFaults {
		t.Run(c.name, c.check)
	}
}

// A search reuses states, and reports from this field whether it tried every power loss.
func TestACopyTellsWhetherPowerLossWasSampled(t *testing.T) {
	j, err := job.New(committer.V1, settings.Setup{}, job.AllProperties)
	if err != nil {
		t.Fatal(err)
	}
	err = explore.Play(t.Context(), &j.System, false, func(s *sim.State) {
		for _, s.SampledPower = range []bool{true, false} {
			if got := s.CopyTo(&sim.State{SampledPower: !s.SampledPower}).SampledPower; got != s.SampledPower {
				t.Errorf("a copy of %v says %v", s.SampledPower, got)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}
