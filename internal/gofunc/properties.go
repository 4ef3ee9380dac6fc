package gofunc

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/publisher"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

// The properties that follow those of package publisher. From storeChanged on,
// they guard against a vacuous pass.
const (
	complete sim.PropertySet = publisher.Durable << (iota + 1)
	invariantHolds
	recovers
	storeChanged
	writerSucceeded // shifted left by the writer's number
	outputShown     = writerSucceeded << maxWriters
)

func (p *program) losesPower() bool { return p.system.Faults.Has(sim.Power) && p.system.Budget > 0 }

func (p *program) properties() []sim.Property {
	list := append(publisher.Properties(p.Recover != nil, p.losesPower()),
		sim.Property{Name: string(model.Complete), Meaning: "Once a writer has returned nil, its output is visible.", IfUntested: "no run reports success"},
		sim.Property{Name: string(model.Invariant), IfUntested: "recovery never returns nil"},
		sim.Property{Name: string(model.Recovers)},
		sim.Property{
			Name: "the store changes", When: sim.Sometimes,
			IfUntested: "no writer changes the file system that it is given. Does it call package os instead?",
		})
	for i := range maxWriters {
		var succeeds sim.Property
		if p.isWriter(i) {
			succeeds = sim.Property{
				Name: p.name(i) + " succeeds", When: sim.Sometimes,
				IfUntested: p.name(i) + " returns an error in every run. Does Files lack something that it needs?",
			}
		}
		list = append(list, succeeds)
	}
	if p.Output != "" {
		list = append(list, sim.Property{
			Name: "the reader sees new output", When: sim.Sometimes,
			IfUntested: fmt.Sprintf("the %s reader never sees new output in %s. Is that where the writers publish?", p.normal.Reader, p.Output),
		})
	}
	return list
}

// wanted returns the properties that the setup asks for.
func (p *program) wanted() (set sim.PropertySet) {
	if p.hasInvariant() {
		set |= invariantHolds
	}
	if p.Recover != nil {
		set |= recovers
	}
	if p.Output != "" {
		set |= publisher.AllOrNothing | publisher.Cleanable | publisher.Durable | complete
	}
	return set
}

func (p *program) everyWriterSucceeds(tested sim.PropertySet) bool {
	all := writerSucceeded<<len(p.writers) - writerSucceeded
	return tested&all == all
}

func (w *world) Evaluate(_ *sim.State, wanted sim.PropertySet) sim.Evaluation {
	e := sim.Evaluation{Tested: sim.PropertySet(w.succeeded) * writerSucceeded, View: w.viewID}
	note := func(property sim.PropertySet, applies, holds bool) {
		if applies {
			e.Tested |= property
		}
		if applies && !holds {
			e.Broken |= property
		}
	}
	if w.view != nil {
		state := w.view.State(w.succeeded)
		state.PowerLost = w.powerLost
		if w.stage == recovered && w.lagged == "" {
			state.Cleaned = w.view.Cleaned()
		}
		tested, broken := state.Evaluate()
		e.Tested |= tested
		e.Broken |= broken
		applies, holds := model.Complete.Evaluate(state.Observation())
		note(complete, applies, holds)
		note(outputShown, state.View == model.New, true)
	}
	if w.answer != nil {
		note(invariantHolds, true, w.answer.violation == "")
	}
	note(recovers, w.stage >= recovered, w.stage == recovered)
	note(storeChanged, w.changed, true)
	e.Broken &= wanted
	return e
}

func (w *world) Explain(s *sim.State, property sim.PropertySet) string {
	switch property {
	case invariantHolds:
		return listFiles(&s.Tree) + w.answer.violation
	case recovers:
		return listFiles(&s.Tree) + "Recovery fails, though no fault hit it: " + w.failure
	case publisher.AllOrNothing:
		return w.listView(s) + "That is neither the old output nor what any serial order of whole writers leaves."
	case publisher.Cleanable:
		return listFiles(&s.Tree) + "After recovery, " + w.Output + " holds neither exactly its old files nor the whole output of some writers."
	}
	var names []string
	for i := range w.writers {
		if w.succeeded>>i&1 != 0 {
			names = append(names, w.name(i))
		}
	}
	return w.listView(s) + "That is no whole output that includes " + strings.Join(names, " and ") + ", which returned nil."
}

func listFiles(tree *store.Tree) string {
	files := map[string]string{}
	tree.Walk("/", func(name, data string) { files[name] = data })
	return list("The store holds", files)
}

func (w *world) listView(s *sim.State) string {
	reader := "The " + w.normal.Reader + " reader"
	if w.view.Waits() {
		return reader + " waits for " + model.MarkerName + ".\n"
	}
	files := w.outputFiles(s)
	maps.DeleteFunc(files, func(rel, _ string) bool { return !w.output.Sees(rel) })
	return list(reader+" of "+w.Output+" gets", files)
}

// maxQuoted is how many characters of a file are shown.
const maxQuoted = 40

func list(heading string, files map[string]string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		lines = append(lines, name+"  "+describeData(files[name]))
	}
	return trace.List(heading, lines)
}

func describeData(data string) string {
	return fmt.Sprintf("(%d bytes) %.*q", len(data), maxQuoted, data)
}
