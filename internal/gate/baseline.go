// Package gate keeps verdicts, coverage and operation counts in a baseline file,
// and says what has got worse since.
package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
)

// Baseline is what some subjects of one kind did under one setup.
type Baseline struct {
	Kind    settings.Kind
	Setup   settings.Setup
	Entries []Entry
}

// Entry is one subject's part of a baseline.
type Entry struct {
	Name     string
	Coverage model.Coverage
	Results  []Result
	// Operations are those of one run without faults, by phase. Only a committer has them.
	Operations [model.Done]int

	// report and incomplete are set only by Measure.
	report     *check.Report
	incomplete error
}

// Result is the verdict on one guarantee, and the phases in which it is broken.
type Result struct {
	Guarantee string
	Verdict   model.Verdict
	Phases    []string
}

func (r Result) String() string {
	if len(r.Phases) > 0 {
		return "broken in " + strings.Join(r.Phases, ", ")
	}
	return string(r.Verdict)
}

// Measure returns the baseline that the reports amount to. It runs each
// committer once more, to count its operations.
func Measure(ctx context.Context, reports []*check.Report) *Baseline {
	b := &Baseline{Kind: reports[0].Kind, Setup: reports[0].Setup}
	for _, r := range reports {
		if b.Find(r.Name) != nil {
			continue // it was named twice
		}
		e := Entry{Name: r.Name, Coverage: r.Coverage, report: r, incomplete: r.Incomplete}
		for _, result := range r.Results {
			e.Results = append(e.Results, Result{result.Name, result.Verdict, result.PhaseNames()})
		}
		if e.incomplete == nil && r.Operations != nil {
			e.Operations, e.incomplete = r.Operations(ctx)
		}
		b.Entries = append(b.Entries, e)
	}
	b.sort()
	return b
}

func (b *Baseline) sort() {
	slices.SortFunc(b.Entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

// Find returns the entry of that name, in any letter case, or nil.
func (b *Baseline) Find(name string) *Entry {
	if i := slices.IndexFunc(b.Entries, func(e Entry) bool { return strings.EqualFold(e.Name, name) }); i >= 0 {
		return &b.Entries[i]
	}
	return nil
}

func (e *Entry) find(guarantee string) *Result {
	if i := slices.IndexFunc(e.Results, func(r Result) bool { return r.Guarantee == guarantee }); i >= 0 {
		return &e.Results[i]
	}
	return nil
}

// Incomplete says why a measured baseline proves nothing, if that is so.
func (b *Baseline) Incomplete() (err error) {
	for _, e := range b.Entries {
		if e.incomplete != nil {
			err = errors.Join(err, fmt.Errorf("%s is not proved: %w", e.Name, e.incomplete))
		}
	}
	return err
}

// Agree returns the setup to run against the baseline: its own. The error says
// how the kind differs, or the setup that was asked for, unless that is zero.
func (b *Baseline) Agree(kind settings.Kind, asked settings.Setup) (settings.Setup, error) {
	if kind != b.Kind {
		return asked, fmt.Errorf("the baseline is of a %s, not of a %s", b.Kind, kind)
	}
	if asked == (settings.Setup{}) {
		return b.Setup, nil
	}
	asked, err := kind.Normal(asked)
	if err != nil {
		return asked, err
	}
	if differences := b.differences(asked); differences != "" {
		return asked, fmt.Errorf("the baseline is of another setup: %s. Give no setting, to use the baseline's, or save a new one", differences)
	}
	return b.Setup, nil
}

// differences words how a normal setup differs from the baseline's, or returns "".
func (b *Baseline) differences(setup settings.Setup) string {
	var differences []string
	for _, t := range b.Kind.Settings() {
		if t.Get(b.Setup) != t.Get(setup) {
			differences = append(differences, fmt.Sprintf("%s is %s there and %s here", t.Name, t.Get(b.Setup), t.Get(setup)))
		}
	}
	return strings.Join(differences, "; ")
}
