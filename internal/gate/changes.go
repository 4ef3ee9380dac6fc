package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/model"
)

// Direction is which way a change goes.
type Direction string

// The directions.
const (
	Worse  Direction = "WORSE"
	Better Direction = "better"
	// New is what the baseline does not speak of.
	New Direction = "new"
)

// The items of a Change that are no guarantee.
const (
	Operations = "operations"
	Everything = "committer"
)

// Change is one difference from a baseline.
type Change struct {
	Direction Direction
	// Item is a guarantee, Operations or Everything.
	Committer, Item string
	Text            string
	// Counterexample ends in a phase that is newly broken, if there is one.
	check.Counterexample
}

// Outcome is how a measured baseline differs from a saved one.
type Outcome struct {
	Changes []Change
	// Incomplete is why something that is worse may have been missed.
	Incomplete error
}

// Worse returns the changes that fail the gate.
func (o *Outcome) Worse() []Change {
	return slices.DeleteFunc(slices.Clone(o.Changes), func(c Change) bool { return c.Direction != Worse })
}

// Compare returns how now, which Measure made, differs from b.
func (b *Baseline) Compare(ctx context.Context, now *Baseline) *Outcome {
	o := &Outcome{Incomplete: now.Incomplete()}
	for _, was := range b.Committers {
		if c := now.Find(was.Name); c == nil {
			o.add(Worse, was.Name, Everything, "it is in the baseline, and was not checked")
		} else {
			o.compareResults(ctx, &was, c)
			o.compareOperations(&was, c)
		}
	}
	for _, c := range now.Committers {
		if b.Find(c.Name) == nil {
			o.add(New, c.Name, Everything, "it is not in the baseline")
		}
	}
	return o
}

func (o *Outcome) add(d Direction, committer, item, format string, args ...any) *Change {
	o.Changes = append(o.Changes, Change{Direction: d, Committer: committer, Item: item, Text: fmt.Sprintf(format, args...)})
	return &o.Changes[len(o.Changes)-1]
}

func (o *Outcome) compareResults(ctx context.Context, before, c *Committer) {
	for _, was := range before.Results {
		now := c.find(was.Guarantee)
		if now == nil {
			o.add(Worse, c.Name, was.Guarantee, "was %v, and was not judged", was)
			continue
		}
		result := c.report.Result(was.Guarantee)
		text := fmt.Sprintf("was %v, now %v", was, now)
		if result.Reason != "" {
			text += " (" + result.Reason + ")"
		}
		switch fresh := slices.IndexFunc(now.Phases, func(p string) bool { return !slices.Contains(was.Phases, p) }); {
		case fresh >= 0:
			change := o.add(Worse, c.Name, was.Guarantee, "%s", text)
			var err error
			if change.Counterexample, err = result.In(ctx, c.report.Subject, result.Phases[fresh]); err != nil {
				change.Text += fmt.Sprintf(" (no counterexample: %v)", err)
			}
		case was.Verdict == model.Holds && now.Verdict != model.Holds, was.Verdict == model.Broken && now.Verdict == model.NotApplicable:
			o.add(Worse, c.Name, was.Guarantee, "%s", text)
		case c.incomplete == nil && (now.Verdict != was.Verdict || len(now.Phases) < len(was.Phases)):
			o.add(Better, c.Name, was.Guarantee, "%s", text)
		}
	}
	for _, now := range c.Results {
		if before.find(now.Guarantee) == nil {
			o.add(New, c.Name, now.Guarantee, "%v", now)
		}
	}
}

func (o *Outcome) compareOperations(before, c *Committer) {
	if c.incomplete != nil || c.report.Refusal != "" {
		return // they were not counted
	}
	for phase, now := range c.Operations {
		was, direction := before.Operations[phase], Better
		if now > was {
			direction = Worse
		}
		if now != was {
			o.add(direction, c.Name, Operations, "%v made %d, and now makes %d", model.Phase(phase), was, now)
		}
	}
}
