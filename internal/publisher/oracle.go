// Package publisher is the oracle for a subject whose files cannot be recognised
// by their content: a Go function with an output directory, or a recorded program.
//
// It compares what a [model.Reader] gets, by path and content, with references:
// the directory before any run, and the directory after clean runs.
package publisher

import (
	"path"

	"github.com/commitcheck/commitcheck/model"
)

// Writers is a set of writers, with bit i for writer i.
type Writers uint64

// Files holds the content of each file beneath the output directory, hidden ones
// included, by its relative, slash-separated path. Directories have no entry.
type Files[C any] map[string]C

// Outcome is what clean runs of some writers leave.
type Outcome[C any] struct {
	Writers Writers
	Files   Files[C]
}

// Oracle classifies views. It does not change once made, so goroutines can share
// it if they can share its equality function.
type Oracle[C any] struct {
	reader model.Reader
	equal  func(a, b C) bool
	// references starts with the old directory, which includes no writer.
	references   []reference[C]
	dataSuffixes map[string]bool
}

type reference[C any] struct {
	Outcome[C]
	visible   int // how many of its files the reader sees
	hasMarker bool
}

// New returns the oracle for a directory that holds old before any run. It keeps
// the maps, which must not change afterwards.
func New[C any](reader model.Reader, equal func(a, b C) bool, old Files[C], outcomes ...Outcome[C]) *Oracle[C] {
	o := &Oracle[C]{reader: reader, equal: equal, dataSuffixes: map[string]bool{}}
	outcomes = append([]Outcome[C]{{Files: old}}, outcomes...)
	for _, outcome := range outcomes {
		for rel := range outcome.Files {
			if !model.Hides(rel) {
				o.dataSuffixes[path.Ext(rel)] = true
			}
		}
	}
	for _, outcome := range outcomes {
		ref := reference[C]{Outcome: outcome}
		_, ref.hasMarker = outcome.Files[model.MarkerName]
		for rel := range outcome.Files {
			if o.Sees(rel) {
				ref.visible++
			}
		}
		o.references = append(o.references, ref)
	}
	return o
}

// Sees reports whether the reader takes the file at rel, once it no longer waits.
//
// The pattern of [model.Glob] is inferred: it matches the suffix of any file that
// a listing shows in a reference. So *.parquet takes .new.parquet, as DuckDB does,
// and leaves new.parquet.tmp.
func (o *Oracle[C]) Sees(rel string) bool {
	isData := o.dataSuffixes[path.Ext(rel)] && path.Base(rel) != model.MarkerName
	return o.reader.Sees(rel, isData)
}

// Origin returns [model.Old] for a file of the old directory, [model.New] for any
// other file of an outcome, and [model.Partial] for the rest.
func (o *Oracle[C]) Origin(rel string, content C) model.Class {
	for i := range o.references {
		if o.has(i, rel, content) {
			return classOfReference(i)
		}
	}
	return model.Partial
}

func (o *Oracle[C]) has(reference int, rel string, content C) bool {
	want, ok := o.references[reference].Files[rel]
	return ok && o.equal(content, want)
}

func classOfReference(i int) model.Class {
	if i == 0 {
		return model.Old
	}
	return model.New
}
