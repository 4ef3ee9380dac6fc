package gofunc

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

// illustrate lets the report be drawn as a page.
func (p *program) illustrate(r *check.Report, simulation *check.Simulation) {
	r.Timeline = func(ctx context.Context, c *check.Counterexample) (*page.Run, error) {
		return simulation.Timeline(ctx, illustrator{p}, trace.Follow(c.Steps), sim.PropertiesNamed(p.system.Properties, c.Property))
	}
	r.Overview = func(ctx context.Context) ([]page.Section, error) {
		run, err := simulation.Timeline(ctx, illustrator{p}, trace.InTurn, 0)
		if err != nil {
			return nil, err
		}
		run.Title = p.Name
		return []page.Section{{
			Title: "What a crash leaves, step by step",
			Text:  "One run without faults, writer after writer. The bar shows how the files are judged if everything stops there.",
			Runs:  []*page.Run{run},
		}}, nil
	}
}

// illustrator shows the reader of the Output, and then the invariant as a reader
// of the files that it opens.
type illustrator struct{ *program }

func (p illustrator) NewRun() *page.Run {
	run := new(page.Run)
	if p.Output != "" {
		run.Readers = append(run.Readers, p.normal.Reader)
	}
	if p.hasInvariant() {
		run.Readers = append(run.Readers, string(model.Invariant))
	}
	return run
}

func (illustrator) Files(s *sim.State) (views []page.View, files map[string]page.File) {
	w := s.World.(*world)
	var sees []func(name string) bool
	if w.output != nil {
		views = append(views, w.outputView())
		sees = append(sees, func(name string) bool {
			rel, beneath := w.output.relative(name)
			return beneath && w.output.Sees(rel) && !w.view.Waits() && name != w.lagged
		})
	}
	if w.invariant != nil {
		views = append(views, w.invariantView())
		sees = append(sees, func(name string) bool { return w.answer != nil && slices.Contains(w.answer.reads.Opened(), name) })
	}
	files = map[string]page.File{}
	for name, data := range s.Tree.Leaves() {
		var file page.File
		if !strings.HasSuffix(name, "/") {
			file.Label = label(data)
			for i := range sees {
				file.Seen |= bit(sees[i](name)) << i
			}
		}
		files[name] = file
	}
	return views, files
}

// label adds a checksum to data that is cut short, since the page marks a file
// as changed only when its label has.
func label(data string) string {
	if len(data) <= maxQuoted {
		return describeData(data)
	}
	return fmt.Sprintf("%s… crc %08x", describeData(data), crc32.ChecksumIEEE([]byte(data)))
}

func (w *world) outputView() page.View {
	view := page.View{Class: string(w.view.Class())}
	if w.view.Waits() {
		view.Note = "waits for " + model.MarkerName
	}
	return view
}

func (w *world) invariantView() page.View {
	switch {
	case w.answer == nil:
		return page.View{Class: page.Unchecked, Note: "until recovery has returned nil"}
	case w.answer.violation != "":
		return page.View{Class: page.Broken, Note: w.answer.violation}
	}
	return page.View{Class: page.Holds}
}

// Cleaned is never shown: recovery is part of the run itself.
func (illustrator) Cleaned(*sim.State, sim.PropertySet) page.View { return page.View{} }
