package properties

import (
	"context"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/gofunc"
	"github.com/commitcheck/commitcheck/model"
)

// Crash says what must be true of the files that some writers leave, and what
// can go wrong while they run. Only Invariant is required.
type Crash struct {
	// Invariant returns an error if the files are not as they must be. It gets a
	// copy that it may change, and succeeded[i] says that writer i has returned
	// nil. It must depend on nothing else: each distinct case is asked once.
	//
	// Without Recover it must hold at every instant, the first included, and
	// after every power loss. With Recover, only once that has returned nil.
	Invariant func(fs afero.Fs, succeeded []bool) error
	// InvariantWithHistory can take the place of Invariant. It also sees what each
	// writer has acknowledged with [Ack], and its error.
	InvariantWithHistory func(fs afero.Fs, writers []WriterHistory) error
	// Recover is what the program does when it starts again. It runs after a
	// crash or power loss at any point, and after the last writer has returned.
	// It is itself crashed, once, and hit by faults, and is then run again. It
	// must not return an error unless a fault hit it.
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
		Invariant: c.Invariant, Recover: c.Recover,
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
	// Verdict is Unknown if a limit was hit, or a function panicked, hung or was
	// not deterministic. It is NotApplicable if some writer never succeeds, or none
	// changes anything.
	Verdict model.Verdict
	// Text gives the bounds, and the story of a failure.
	Text string
	// Steps are a shrunk run that breaks the invariant, for Crash.Replay.
	Steps []string
}

// ExploreWriters runs from 1 to 8 writers at once, through every ordering of
// their steps and every fault. Each must be deterministic: the same answers from
// the file system lead it to the same calls. A random name, as from
// afero.TempFile, is allowed if its first use is an exclusive create. The error
// is for a bad argument.
func ExploreWriters(ctx context.Context, crash Crash, each ...func(afero.Fs) error) (*CrashReport, error) {
	r, err := gofunc.Check(ctx, crash.setup(), each, check.DefaultMaxMemory)
	if err != nil {
		return nil, err
	}
	r.Text = escape.Text(r.Text)
	return (*CrashReport)(r), nil
}

// ProveWriters searches as ExploreWriters does, and fails the test unless the
// invariant holds. It gives up shortly before the test's deadline.
func ProveWriters(t testing.TB, crash Crash, each ...func(afero.Fs) error) {
	t.Helper()
	ctx, cancel := testContext(t)
	defer cancel()
	switch r, err := ExploreWriters(ctx, crash, each...); {
	case err != nil:
		t.Errorf("bad setup: %s", escape.Message(err.Error()))
	case r.Verdict != model.Holds:
		t.Error(r.Text)
	default:
		t.Log(r.Text)
	}
}
