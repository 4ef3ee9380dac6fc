// Package gate keeps verdicts and operation counts in a baseline file, and says
// what has got worse since.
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

// Baseline is what some committers did under one setup.
type Baseline struct {
	Setup      settings.Setup
	Committers []Committer
}

// Committer is one committer's part of a baseline.
type Committer struct {
	Name    string
	Results []Result
	// Operations are those of one run without faults, by phase.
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
	if r.Verdict == model.Broken {
		return "broken in " + strings.Join(r.Phases, ", ")
	}
	return string(r.Verdict)
}

// Measure returns the baseline that the reports amount to. It runs each
// committer once more, to count its operations.
func Measure(ctx context.Context, reports []*check.Report) *Baseline {
	b := &Baseline{Setup: reports[0].Setup}
	for _, r := range reports {
		if b.Find(r.Subject.Name) != nil {
			continue // it was named twice
		}
		c := Committer{Name: r.Subject.Name, report: r, incomplete: r.Incomplete}
		for _, result := range r.Results {
			c.Results = append(c.Results, Result{result.Name, result.Verdict, result.PhaseNames()})
		}
		if c.incomplete == nil {
			c.incomplete = c.countOperations(ctx)
		}
		b.Committers = append(b.Committers, c)
	}
	b.sort()
	return b
}

func (b *Baseline) sort() {
	slices.SortFunc(b.Committers, func(a, b Committer) int { return strings.Compare(a.Name, b.Name) })
}

func (c *Committer) countOperations(ctx context.Context) error {
	cost, err := check.RunCost(ctx, c.report.Subject, c.report.Setup)
	if err != nil {
		return err
	}
	for phase, work := range cost.Phases {
		c.Operations[phase] = work.Operations
	}
	return nil
}

// Find returns the committer of that name, in any letter case, or nil.
func (b *Baseline) Find(name string) *Committer {
	if i := slices.IndexFunc(b.Committers, func(c Committer) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return &b.Committers[i]
	}
	return nil
}

func (c *Committer) find(guarantee string) *Result {
	if i := slices.IndexFunc(c.Results, func(r Result) bool { return r.Guarantee == guarantee }); i >= 0 {
		return &c.Results[i]
	}
	return nil
}

// Incomplete says why a measured baseline proves nothing, if that is so.
func (b *Baseline) Incomplete() (err error) {
	for _, c := range b.Committers {
		if c.incomplete != nil {
			err = errors.Join(err, fmt.Errorf("%s is not proved: %w", c.Name, c.incomplete))
		}
	}
	return err
}

// Agree returns the setup to run against the baseline: its own. The error says
// how the one that was asked for differs, unless that is zero.
func (b *Baseline) Agree(asked settings.Setup) (settings.Setup, error) {
	if asked == (settings.Setup{}) {
		return b.Setup, nil
	}
	asked, err := settings.Committer.Normal(asked)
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
	for _, t := range settings.Committer.Settings() {
		if was, now := t.Get(b.Setup), t.Get(setup); was != now {
			differences = append(differences, fmt.Sprintf("%s is %s there and %s here", t.Name, was, now))
		}
	}
	return strings.Join(differences, "; ")
}
