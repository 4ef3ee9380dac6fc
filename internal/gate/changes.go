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

// The items of a Change that are no guarantee. One about a whole entry has its kind for an item.
const (
	Operations = "operations"
	coverage   = "coverage"
)

// coverages is in order, lowest first.
var coverages = []model.Coverage{model.Sampled, model.Recorded, model.Systematic, model.Exhaustive}

// Change is one difference from a baseline.
type Change struct {
	Direction Direction
	// Entry names the subject, and Item what has changed.
	Entry, Item string
	Text        string
	// Counterexample ends in a phase that is newly broken, if there is one.
	Counterexample *check.Counterexample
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
	for _, was := range b.Entries {
		e := now.Find(was.Name)
		if e == nil {
			o.add(Worse, was.Name, string(b.Kind), "it is in the baseline, and was not checked")
			continue
		}
		o.compareCoverage(&was, e)
		o.compareResults(ctx, &was, e)
		o.compareOperations(&was, e)
	}
	for _, e := range now.Entries {
		if b.Find(e.Name) == nil {
			o.add(New, e.Name, string(b.Kind), "it is not in the baseline")
		}
	}
	return o
}

func (o *Outcome) add(d Direction, entry, item, format string, args ...any) *Change {
	o.Changes = append(o.Changes, Change{Direction: d, Entry: entry, Item: item, Text: fmt.Sprintf(format, args...)})
	return &o.Changes[len(o.Changes)-1]
}

func (o *Outcome) compareCoverage(before, e *Entry) {
	direction := Better
	if slices.Index(coverages, e.Coverage) < slices.Index(coverages, before.Coverage) {
		direction = Worse
	}
	if e.Coverage != before.Coverage {
		o.add(direction, e.Name, coverage, "was %s, now %s", before.Coverage, e.Coverage)
	}
}

func (o *Outcome) compareResults(ctx context.Context, before, e *Entry) {
	for _, was := range before.Results {
		now := e.find(was.Guarantee)
		if now == nil {
			o.add(Worse, e.Name, was.Guarantee, "was %v, and was not judged", was)
			continue
		}
		result := e.report.Result(was.Guarantee)
		text := fmt.Sprintf("was %v, now %v", was, now)
		if result.Reason != "" {
			text += " (" + result.Reason + ")"
		}
		newPhase := slices.IndexFunc(now.Phases, func(p string) bool { return !slices.Contains(was.Phases, p) })
		switch {
		case now.Verdict == model.Broken && was.Verdict != model.Broken:
			o.add(Worse, e.Name, was.Guarantee, "%s", text).Counterexample = result.Counterexample
		case newPhase >= 0:
			example, err := result.In(ctx, result.Phases[newPhase])
			if err != nil {
				text += fmt.Sprintf(" (no counterexample: %v)", err)
			}
			o.add(Worse, e.Name, was.Guarantee, "%s", text).Counterexample = example
		case was.Verdict == model.Holds && now.Verdict != model.Holds, was.Verdict == model.Broken && now.Verdict == model.NotApplicable:
			o.add(Worse, e.Name, was.Guarantee, "%s", text)
		case e.incomplete == nil && (now.Verdict != was.Verdict || len(now.Phases) < len(was.Phases)):
			o.add(Better, e.Name, was.Guarantee, "%s", text)
		}
	}
	for _, now := range e.Results {
		if before.find(now.Guarantee) == nil {
			o.add(New, e.Name, now.Guarantee, "%v", now)
		}
	}
}

func (o *Outcome) compareOperations(before, e *Entry) {
	if e.incomplete != nil || e.report.Refusal != "" {
		return // they were not counted
	}
	for phase, now := range e.Operations {
		was := before.Operations[phase]
		direction := Better
		if now > was {
			direction = Worse
		}
		if now != was {
			o.add(direction, e.Name, Operations, "%v made %d, and now makes %d", model.Phase(phase), was, now)
		}
	}
}
