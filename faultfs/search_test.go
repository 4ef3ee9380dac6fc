package faultfs_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
)

// everyCall takes each kind of step that the store has, goes on after errors,
// and returns what it was told.
func everyCall(fsys *faultfs.FS) (answers []string) {
	note := func(answer ...any) { answers = append(answers, fmt.Sprint(answer...)) }
	note(fsys.Mkdir("/a", 0o755))
	note(fsys.MkdirAll("/a/d/e", 0o755))
	note(write(fsys, "/a/g", "gg"))
	if f, err := fsys.OpenFile("/a/f", os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o644); err == nil {
		note(f.WriteString("1234"))
		note(f.Truncate(3))
		note(f.Sync())
		note(f.ReadAt(make([]byte, 4), 0))
		note(f.Close())
	}
	note(fsys.Rename("/a/f", "/a/d/f"))
	note(write(fsys, "/a/f", "new"))
	note(fsys.Exchange("/a/f", "/a/g"))
	entries, err := fsys.List("/a")
	note(len(entries), err)
	note(fsys.HadoopMkdirs("/b"))
	note(fsys.HadoopRename("/a/d", "/b/d"))
	note(fsys.HadoopDelete("/b/d/e", true))
	note(fsys.Chmod("/a/g", 0o644))
	note(fsys.Remove("/a/g"))
	id, err := fsys.StartUpload("/u", []byte("u"))
	note(err, fsys.CompleteUpload("/u", id), fsys.AbortUpload("/u", id))
	note(fsys.ListUploads("/"))
	note(fsys.RemoveAll("/a"))
	return answers
}

// faultyRun is everyCall with one fault, once any late step has landed.
type faultyRun struct {
	Step    int
	Answers []string
	Files   files
}

// scriptedRuns returns a run for each step that a scripted fault can hit.
func scriptedRuns(s faultfs.Store, kind faultfs.Kind) (runs []faultyRun) {
	for nth := 1; ; nth++ {
		fsys := faultfs.New(s)
		fsys.SetTrace(true)
		if fsys.Inject(faultfs.Fault{Kind: kind, Nth: nth}) != nil {
			return nil // the store has no such fault
		}
		answers := everyCall(fsys)
		if len(fsys.Unfired()) > 0 {
			return runs
		}
		fsys.Deliver()
		hit := slices.IndexFunc(fsys.Trace(), func(step faultfs.Step) bool { return step.Fault == kind })
		runs = append(runs, faultyRun{hit, answers, fsys.Files()})
	}
}

// plainWorld has no signals but the last, and no properties.
type plainWorld struct{ sim.World }

func (plainWorld) Apply(s *sim.State, _, owner int, op *store.Op) store.Result {
	return s.Tree.Apply(owner, op)
}
func (plainWorld) Answer(*sim.State, int, *sim.Call) store.Result { return store.Result{} }
func (plainWorld) OnFault(*sim.State, sim.Transition)             {}

// simulatedRuns returns a run for each step at which the simulator offers the fault.
func simulatedRuns(t *testing.T, s faultfs.Store, fault sim.Transition) (runs []faultyRun) {
	var answers []string
	sys := &sim.System{
		Store: store.Profile(s), Faults: fault.Fault.Set(), Budget: 1, Processes: 1, MaxSteps: 1000,
		Name: func(int) string { return "process" },
		Run: func(_ int, h *sim.Handle) sim.Call {
			answers = everyCall(h.FS())
			return sim.Call{Signal: "done"}
		},
		Start: func(s *sim.State) sim.World {
			s.Spawn(0)
			return plainWorld{}
		},
	}
	for step, ended := 0, false; !ended; step++ {
		testenv.Must(t, explore.Play(t.Context(), sys, false, func(state *sim.State) {
			for range step {
				state.Apply(sim.Step(0))
			}
			ended = state.Ended()
			if ended || !slices.Contains(state.TransitionsOf(0, nil), fault) {
				return
			}
			state.Apply(fault)
			explore.Finish(state, func(next sim.Transition) bool {
				state.Apply(next)
				return true
			})
			runs = append(runs, faultyRun{step, answers, sim.Files(&state.Tree).Files()})
		}))
	}
	return runs
}

func TestAScriptedFaultIsTheSearchsFault(t *testing.T) {
	for kind, fault := range map[faultfs.Kind]sim.Transition{
		faultfs.Error: {Fault: sim.Error}, faultfs.False: {Fault: sim.Error, False: true},
		faultfs.LostAck: {Fault: sim.LostAck}, faultfs.Late: {Fault: sim.Late}, faultfs.Lag: {Fault: sim.Lag},
	} {
		t.Run(string(kind), func(t *testing.T) {
			onEveryStore(t, func(t *testing.T, s faultfs.Store) {
				scripted := scriptedRuns(s, kind)
				equal(t, scripted, simulatedRuns(t, s, fault))
				impossible := kind == faultfs.Lag && s != faultfs.S3Eventual || kind == faultfs.False && s == faultfs.Local
				equal(t, impossible, len(scripted) == 0)
			})
		})
	}
}

// curious hands its file system to a function when the job is set up.
type curious struct {
	committer.Committer
	use func(*faultfs.FS) error
}

func (c curious) SetupJob(j committer.Job) error {
	fsys, ok := j.FS.(*faultfs.FS)
	if !ok {
		panic(fmt.Sprintf("the file system is a %T", j.FS))
	}
	return errors.Join(c.use(fsys), c.Committer.SetupJob(j))
}

func searchWith(t *testing.T, use func(*faultfs.FS) error) *properties.Report {
	newCommitter := func() committer.Committer { return curious{committer.V1(), use} }
	report, err := properties.Explore(t.Context(), newCommitter, properties.Setup{Tasks: 1, Files: 1, Attempts: 1}, model.Complete)
	testenv.Must(t, err)
	return report
}

func TestInjectFailsInASearch(t *testing.T) {
	var refusal error
	report := searchWith(t, func(fsys *faultfs.FS) error {
		refusal = fsys.Inject(faultfs.Fault{Kind: faultfs.Crash})
		return nil
	})
	equal(t, model.Holds, report.Verdict(model.Complete))
	if refusal == nil || !strings.Contains(refusal.Error(), "Inject cannot be used in a search") {
		t.Errorf("Inject returned %v", refusal)
	}
}

func TestLookingBehindTheStepsMakesASearchUnknown(t *testing.T) {
	for method, call := range map[string]func(*faultfs.FS){
		"Snapshot":    func(f *faultfs.FS) { f.Snapshot() },
		"Files":       func(f *faultfs.FS) { f.Files() },
		"Crash":       (*faultfs.FS).Crash,
		"Settle":      (*faultfs.FS).Settle,
		"Deliver":     (*faultfs.FS).Deliver,
		"Unfired":     func(f *faultfs.FS) { f.Unfired() },
		"SetTrace":    func(f *faultfs.FS) { f.SetTrace(true) },
		"Trace":       func(f *faultfs.FS) { f.Trace() },
		"PowerLosses": func(f *faultfs.FS) { _, _, _ = f.PowerLosses() },
	} {
		t.Run(method, func(t *testing.T) {
			report := searchWith(t, func(fsys *faultfs.FS) error {
				call(fsys)
				return nil
			})
			equal(t, model.Unknown, report.Verdict(model.Complete))
			text := strings.Join(strings.Fields(report.String()), " ")
			if !strings.Contains(text, "search_test.go:") || !strings.Contains(text, method+" cannot be used in a search") {
				t.Errorf("the report names no line, or not the method:\n%s", report)
			}
		})
	}
}
