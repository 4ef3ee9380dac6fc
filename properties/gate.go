package properties

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/gate"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
)

const saveBaselineVariable = "COMMITCHECK_SAVE_BASELINE"

var errNoEntry = errors.New("it has no entry for this test")

// Gate searches as Prove does, and fails the test if the committer is worse than
// the baseline file says: a guarantee no longer holds, breaks in a new phase or
// is no longer put to the test, a phase makes more store operations, or the
// search cannot finish. A zero setup stands for the baseline's. Claims made by
// [Invariant] add that guarantee.
//
// With COMMITCHECK_SAVE_BASELINE=1 in the environment, it saves the committer's
// entry instead, and keeps the file's others. The entry has the test's name,
// unless the file has one named "custom". A test with neither is compared with
// the file's only entry.
func Gate(t testing.TB, newCommitter func() committer.Committer, setup Setup, baselineFile string, invariants ...Claim) {
	t.Helper()
	search := func(ctx context.Context, setup settings.Setup) (*check.Report, error) {
		if slices.ContainsFunc(invariants, func(c Claim) bool { return c.invariant == nil }) {
			return nil, errors.New("the baseline takes the place of claims, so give Gate only those made by Invariant")
		}
		_, req, err := flatten(append([]Claim{everyGuarantee()}, invariants...), Setup(setup))
		if err != nil {
			return nil, err
		}
		return jobcheck.Run(ctx, custom(newCommitter), req)
	}
	gateTest{kind: settings.Committer, setup: settings.Setup(setup), path: baselineFile, search: search}.run(t)
}

// gateTest holds one subject to a baseline file.
type gateTest struct {
	kind   settings.Kind
	setup  settings.Setup // zero stands for the file's
	path   string
	search func(context.Context, settings.Setup) (*check.Report, error)
	name   string // the test's
	saving bool
}

func (g gateTest) run(t testing.TB) {
	t.Helper()
	ctx, cancel := testContext(t)
	defer cancel()
	g.name = t.Name()
	g.saving = os.Getenv(saveBaselineVariable) == "1"
	act := g.compare
	if g.saving {
		act = g.save
	}
	text, err := act(ctx)
	switch {
	case !g.saving && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNoEntry)):
		t.Errorf("%s; to make it, run the test with %s=1", escape.Line(err.Error()), saveBaselineVariable)
	case err != nil:
		t.Error(escape.Text(err.Error()))
	default:
		t.Log(text)
	}
}

func (g gateTest) compare(ctx context.Context) (string, error) {
	saved, err := gate.Load(g.path)
	if err != nil {
		return "", err
	}
	if own := g.ownEntry(saved); own != nil {
		saved.Entries = []gate.Entry{*own}
	} else if len(saved.Entries) > 1 {
		return "", fmt.Errorf("%s: %w", g.path, errNoEntry)
	}
	setup, err := saved.Agree(g.kind, g.setup)
	if err != nil {
		return "", err
	}
	now, err := g.measure(ctx, setup, saved.Entries[0].Name)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	outcome := saved.Compare(context.WithoutCancel(ctx), now)
	report.Gate(&b, g.path, outcome)
	if len(outcome.Worse()) > 0 || outcome.Incomplete != nil {
		return "", errors.New("\n" + b.String())
	}
	return b.String(), nil
}

func (g gateTest) save(ctx context.Context) (string, error) {
	dir, _ := filepath.Split(g.path) // not filepath.Dir, which misreads link/..
	if err := os.MkdirAll(dir+".", 0o777); err != nil {
		return "", err
	}
	existing, err := gate.Existing(g.path)
	if err != nil {
		return "", err
	}
	name := g.name
	if own := g.ownEntry(existing); own != nil {
		name = own.Name
	}
	setup, err := g.kind.Normal(cmp.Or(g.setup, existing.Setup))
	if err != nil {
		return "", err
	}
	if err := gate.CheckSave(g.path, g.kind, setup, name); err != nil {
		return "", err
	}
	now, err := g.measure(ctx, setup, name)
	if err != nil {
		return "", err
	}
	return "saved " + escape.Line(g.path), now.Save(g.path)
}

// ownEntry returns the entry with the test's name, or else "custom", or nil.
func (g gateTest) ownEntry(b *gate.Baseline) *gate.Entry {
	return cmp.Or(b.Find(g.name), b.Find(customName))
}

// measure returns a baseline with one entry, of the given name.
func (g gateTest) measure(ctx context.Context, setup settings.Setup, entry string) (*gate.Baseline, error) {
	r, err := g.search(ctx, setup)
	if err != nil {
		return nil, err
	}
	if r.Refusal != "" {
		return nil, errors.New("the committer refuses this job: " + r.Refusal)
	}
	if g.saving && r.Verdict() == model.NotApplicable {
		return nil, fmt.Errorf("%s is not saved, since nothing was put to the test: %s", g.path, r.Results[0].Reason)
	}
	now := gate.Measure(ctx, []*check.Report{r})
	now.Entries[0].Name = entry
	return now, nil
}
