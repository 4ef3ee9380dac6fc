package properties

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/afero"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/gofunc"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// Crash says what must be true of the files that some writers leave, and what
// can go wrong while they run. It needs an invariant, an Output, or both.
type Crash struct {
	// Invariant returns an error if the files are not as they must be. It gets a
	// copy that it may change, and succeeded[i] says that writer i has returned
	// nil. It must depend on nothing else: no case is asked twice in
	// a search. If it panics, it is broken.
	//
	// Without Recover it must hold at every instant, the first included, and
	// after every power loss. With Recover, only once that has returned nil.
	Invariant func(fs afero.Fs, succeeded []bool) error
	// InvariantWithHistory can take the place of Invariant. It also sees what each
	// writer has acknowledged with [Ack], and its error.
	InvariantWithHistory func(fs afero.Fs, writers []WriterHistory) error
	// Output is a directory in which up to 5 writers publish. It is held to
	// all-or-nothing and complete; with the fault power, to durable; and with
	// Recover, to cleanable. Whole output is what a run without faults leaves, of
	// any of the writers, one after another in any order.
	Output string
	// Reader is how Output is read: model.Listing, the default, model.Marker or model.Glob.
	Reader string
	// Recover is what the program does when it starts again. It runs after a
	// crash or power loss at any point, and after the last writer has returned.
	// It is itself crashed, once, and hit by faults, and is then run again. It
	// must not return an error or panic unless a fault hit it.
	Recover func(afero.Fs) error
	// Files are there at the start, and durable: content by path. A path that
	// ends in a slash is a directory.
	Files map[string]string
	// Store is "local", the default, "hdfs", "s3", "gcs" or "s3-eventual".
	Store string
	// Faults is "all", the default, "none", or a list such as "kill,power" of
	// kill, error, lost-ack, late and, on the local store, power.
	Faults string
	// Budget bounds the faults other than kill in one run: 2 by default, -1 for none.
	Budget int
	// Replay is a failure's steps. They are tried first; if they break nothing,
	// or no longer fit the code, the search goes ahead.
	Replay []string
}

// WriterHistory is what one writer has told its caller so far.
type WriterHistory struct {
	// Acknowledged are the operations that it has passed to [Ack], in order.
	Acknowledged []string
	// Returned says that it has returned, and Err is what. A writer that has
	// crashed never returns.
	Returned bool
	Err      error
}

// Ack records that a writer has told its caller that an operation is done, for
// Crash.InvariantWithHistory. fs must be the one that the writer was given.
// With any other, a wrapper included, Ack panics and the test fails.
func Ack(fs afero.Fs, operation string) { gofunc.Ack(fs, operation) }

func (c Crash) setup() gofunc.Setup {
	s := gofunc.Setup{
		Name: customName, Invariant: c.Invariant, Output: c.Output, Reader: c.Reader, Recover: c.Recover,
		Files: c.Files, Store: c.Store, Faults: c.Faults, Budget: c.Budget, Replay: c.Replay,
	}
	if c.InvariantWithHistory != nil {
		s.InvariantWithHistory = func(fs afero.Fs, histories []gofunc.History) error {
			writers := make([]WriterHistory, len(histories))
			for i, h := range histories {
				writers[i] = WriterHistory(h)
			}
			return c.InvariantWithHistory(fs, writers)
		}
	}
	return s
}

// CrashReport is the result of a search of writers.
type CrashReport struct {
	// Verdict is the worst of any guarantee. It is Unknown if a limit was hit, a
	// function hung or was not deterministic, or a writer panicked without a fault.
	// It is NotApplicable if some writer never succeeds, or none changes anything.
	Verdict model.Verdict
	// Text gives the bounds, the verdicts, and the story of each failure.
	Text string
	// Steps are the first of those counterexamples, for Crash.Replay.
	Steps []string
	// Report has each guarantee's verdict and counterexample, and the other formats.
	Report *Report
}

// ExploreWriters runs from 1 to 8 writers at once, through every interleaving of
// their steps and every fault. Each must be deterministic: the same answers from
// the file system lead it to the same calls. A random name, as from
// afero.TempFile, is allowed if its first use is an exclusive create. The error
// is for a bad argument.
func ExploreWriters(ctx context.Context, crash Crash, each ...func(afero.Fs) error) (*CrashReport, error) {
	r, err := searchWriters(ctx, crash, each)
	if err != nil {
		return nil, err
	}
	return crashReport(r), nil
}

func crashReport(r *check.Report) *CrashReport {
	found := &CrashReport{Verdict: r.Verdict(), Report: &Report{r}}
	var text strings.Builder
	report.Verdicts(&text, r)
	for _, result := range r.Results {
		if result.Counterexample == nil {
			continue
		}
		fmt.Fprintf(&text, "\n%s\n", failure(result.Counterexample, nil))
		if found.Steps == nil {
			found.Steps = result.Counterexample.Steps
		}
	}
	found.Text = escape.Text(text.String())
	return found
}

func searchWriters(ctx context.Context, crash Crash, each []func(afero.Fs) error) (*check.Report, error) {
	return gofunc.Check(ctx, crash.setup(), each, check.Options{MaxMemory: check.DefaultMaxMemory})
}

// ProveWriters searches as ExploreWriters does, and fails the test unless the
// search is exhaustive and each guarantee that the Crash asks for holds. It
// gives up shortly before the test's deadline.
func ProveWriters(t testing.TB, crash Crash, each ...func(afero.Fs) error) *Report {
	t.Helper()
	ctx, cancel := testContext(t)
	defer cancel()
	found, err := ExploreWriters(ctx, crash, each...)
	if err != nil {
		t.Fatalf("bad setup: %s", escape.Message(err.Error()))
	}
	if found.Verdict == model.Broken { // one run shows that, whatever the coverage
		t.Error("\n" + found.Text)
		return found.Report
	}
	t.Log("\n" + found.Text)
	var claims []claim
	for _, result := range found.Report.r.Results {
		claims = append(claims, claim{name: result.Name, optional: true})
	}
	requireProof(t, found.Report.r, claims)
	return found.Report
}

// CheckWriters is to ProveWriters as [Check] is to [Prove]: rapid draws the
// interleavings and faults, so a pass proves nothing. It suits writers that are
// too many or too long for a proof.
func CheckWriters(t testing.TB, crash Crash, each ...func(afero.Fs) error) {
	t.Helper()
	ctx, cancel := testContext(t)
	defer cancel()
	simulation, err := gofunc.Simulate(ctx, crash.setup(), each)
	if _, cannotRun := errors.AsType[sim.HarnessError](err); cannotRun {
		t.Fatalf("unknown: %s", escape.Message(err.Error()))
	} else if err != nil {
		t.Fatalf("bad setup: %s", escape.Message(err.Error()))
	}
	var claims []claim
	for _, name := range simulation.Applicable().Names(simulation.System.Properties) {
		claims = append(claims, claim{name: name})
	}
	if len(crash.Replay) > 0 {
		if r, _ := simulation.Follow(ctx, crash.Replay); r != nil {
			t.Error("\n" + crashReport(r).Text)
			return
		}
	}
	sample(t, claims, func(*rapid.T) (*check.Simulation, error) { return simulation, nil })
}

// GateWriters is [Gate] for writers: it fails the test if they are worse than
// the baseline file says. If Store, Reader, Faults and Budget are all zero, they
// are the baseline's. It does not use Crash.Replay.
func GateWriters(t testing.TB, crash Crash, baselineFile string, each ...func(afero.Fs) error) {
	t.Helper()
	search := func(ctx context.Context, setup settings.Setup) (*check.Report, error) {
		agreed := crash
		agreed.Store = setup.Store
		agreed.Reader = setup.Reader
		agreed.Faults = setup.Faults
		agreed.Budget = setup.Budget
		agreed.Replay = nil
		return searchWriters(ctx, agreed, each)
	}
	setup := settings.Setup{Store: crash.Store, Reader: crash.Reader, Faults: crash.Faults, Budget: crash.Budget}
	gateTest{kind: settings.Function, setup: setup, path: baselineFile, search: search}.run(t)
}
