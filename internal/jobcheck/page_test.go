package jobcheck_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/trace"
)

func plainRun(t *testing.T, newCommitter func() committer.Committer, setup settings.Setup) (*page.Run, error) {
	return jobcheck.Timeline(t.Context(), jobcheck.Committer{New: newCommitter}, jobcheck.Request{Setup: jobcheck.SingleRun(setup)}, trace.InTurn)
}

// The page works out all readers' views at once; the oracle follows one, step by step.
func TestTimelineAgreesWithTheOracleOfEachReader(t *testing.T) {
	for _, b := range committer.Builtins() {
		for _, setup := range []settings.Setup{{Dest: "overwrite", Store: "local"}, {Dest: "append", Partitions: 2}, {Store: "s3"}} {
			run, err := plainRun(t, b.New, setup)
			if _, refused := err.(job.Refusal); refused { //nolint:errorlint // job.New does not wrap it
				continue
			} else if err != nil {
				t.Fatal(b.Name, err)
			}
			for i, reader := range run.Readers {
				setup.Reader = reader
				j, err := job.New(b.New, jobcheck.SingleRun(setup), job.AllProperties)
				if err != nil {
					t.Fatal(err)
				}
				frames, seen := run.Frames, map[string]bool{}
				replayer := trace.Replayer{System: &j.System, Watch: func(s *sim.State, _ *trace.Step) {
					frame, want := frames[0], job.Summarize(s)
					frames = frames[1:]
					if got := frame.Views[i].Class; got != string(want.Class) || want.Restored != (frame.Cleaned.Class == "old") {
						t.Errorf("%s %+v step %d: %s, cleaned %s; the oracle says %+v", b.Name, setup, frame.Number, got, frame.Cleaned.Class, want)
					}
					if got, want := follow(seen, frame, i), slices.Sorted(slices.Values(job.Seen(s))); !slices.Equal(got, want) {
						t.Errorf("%s %+v step %d: sees %q; the oracle says %q", b.Name, setup, frame.Number, got, want)
					}
				}}
				if _, err := replayer.Replay(t.Context(), trace.InTurn); err != nil || len(frames) > 0 {
					t.Fatalf("%d frames left, error %v", len(frames), err)
				}
			}
		}
	}
}

// follow applies a frame to what a reader has seen, and returns what it sees then.
func follow(seen map[string]bool, frame page.Frame, reader int) (paths []string) {
	for _, path := range frame.Gone {
		delete(seen, path)
	}
	for path, file := range frame.Put {
		seen[path] = file.Seen>>reader&1 != 0
	}
	for path, sees := range seen {
		if sees {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func TestLongTimelineIsThinnedButKeepsItsWindow(t *testing.T) {
	run, err := plainRun(t, committer.V1, settings.Setup{Tasks: 210, Files: 1})
	if err != nil {
		t.Fatal(err)
	}
	if last := run.Frames[len(run.Frames)-1]; last.Number <= page.MaxSteps || len(run.Frames) > page.MaxSteps || last.Text != "report success" {
		t.Fatalf("%d frames, ending in %+v", len(run.Frames), last.Step)
	}
	for i, frame := range run.Frames[1:] {
		if before := run.Frames[i]; before.Views[0] != frame.Views[0] && (before.Number+1 != frame.Number || !strings.HasPrefix(frame.Text, "rename")) {
			t.Errorf("the view changes between steps %d and %d, at %q", before.Number, frame.Number, frame.Text)
		}
	}
}
