package gofunc

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/publisher"
	"github.com/commitcheck/commitcheck/internal/readset"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// output is the directory that the writers publish in, and its oracle.
type output struct {
	*publisher.Oracle[string]
	// scan is the step that lists all of it, and reads the read set of that step.
	scan  store.Op
	reads readset.Set
}

// newOutput takes the oracle's references from clean runs. It returns nil if
// the program has no Output.
func (p *program) newOutput(ctx context.Context) (*output, error) {
	if p.Output == "" {
		return nil, nil
	}
	o := &output{scan: store.Op{Verb: store.Scan, Path: p.Output}}
	o.reads.Add(&o.scan)
	// The first round is only to learn random names, which takes two runs of a writer.
	references := &references{program: p, output: o}
	for range 2 {
		references.outcomes = nil
		if err := references.extend(ctx, nil); err != nil {
			return nil, err
		}
	}
	equal := func(a, b string) bool { return a == b }
	o.Oracle = publisher.New(model.Reader(p.normal.Reader), equal, o.files(&p.firstTree), references.outcomes...)
	return o, nil
}

// relative returns the path of name beneath the directory, if it lies there.
func (o *output) relative(name string) (string, bool) {
	return strings.CutPrefix(name, strings.TrimSuffix(o.scan.Path, "/")+"/")
}

func (o *output) files(tree *store.Tree) publisher.Files[string] {
	files := publisher.Files[string]{}
	tree.Walk(o.scan.Path, func(name, data string) {
		if rel, beneath := o.relative(name); beneath {
			files[rel] = data
		}
	})
	return files
}

// viewID identifies what the reader gets of the files.
func (o *output) viewID(files publisher.Files[string]) (id [2]uint64) {
	for rel, data := range files {
		if o.Sees(rel) {
			hash := xxh3.HashString128Seed(data, xxh3.HashString(rel))
			id[0] += hash.Hi
			id[1] += hash.Lo
		}
	}
	return id
}

// lags returns the files that the reader's listing could get wrong.
func (o *output) lags(tree *store.Tree) []string {
	return slices.DeleteFunc(tree.Lags(&o.scan), func(name string) bool {
		rel, _ := o.relative(name)
		return !o.Sees(rel)
	})
}

// filesWithLag is files, for a reader whose listing omits the named file or
// still shows it after its delete.
func (o *output) filesWithLag(tree *store.Tree, name string) publisher.Files[string] {
	files := o.files(tree)
	rel, _ := o.relative(name)
	if _, exists := files[rel]; exists {
		delete(files, rel)
	} else {
		files[rel] = "\x00listed, but it cannot be opened"
	}
	return files
}

// references collects what clean runs leave: those of each serial order of each
// subset of the writers. Recovery has no part in them, since a reference in which
// it had destroyed output would excuse the loss.
type references struct {
	*program
	output   *output
	outcomes []publisher.Outcome[string]
}

// extend runs the order, and each longer one that starts with it. A writer that
// fails in a clean run may leave anything, so its order is no reference.
func (r *references) extend(ctx context.Context, order []int) error {
	succeeded := false
	err := explore.Play(ctx, r.systemWith(nil, nil), false, func(s *sim.State) { succeeded = r.play(s, order) })
	if err != nil || !succeeded {
		return err
	}
	for next := range r.writers {
		if slices.Contains(order, next) {
			continue
		}
		if err := r.extend(ctx, append(slices.Clip(order), next)); err != nil {
			return err
		}
	}
	return nil
}

// play reports whether each writer of the order succeeded.
func (r *references) play(s *sim.State, order []int) bool {
	w := s.World.(*world)
	for _, writer := range order {
		runToEnd(s, writer)
		if w.succeeded>>writer&1 == 0 {
			return false
		}
	}
	r.add(s, w.succeeded)
	return true
}

func (r *references) add(s *sim.State, writers publisher.Writers) {
	files := r.output.files(&s.Tree)
	known := slices.ContainsFunc(r.outcomes, func(o publisher.Outcome[string]) bool {
		return o.Writers == writers && maps.Equal(o.Files, files)
	})
	if !known {
		r.outcomes = append(r.outcomes, publisher.Outcome[string]{Writers: writers, Files: files})
	}
}

func runToEnd(s *sim.State, process int) {
	for s.Enabled(process) {
		s.Apply(sim.Step(process))
	}
}
