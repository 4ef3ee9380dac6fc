package record

import (
	"cmp"
	"path"

	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/model"
)

const (
	listingReader = "listing"
	markerReader  = "marker"
	globReader    = "glob"
)

// reader puts a recorded run in the model's terms. A program has no tasks that
// we know of, so it is one attempt whose output is whatever it left visible.
type reader struct {
	run      *replay.Replay
	name     string
	suffixes map[string]bool // of data files, for glob
	shape    model.Shape
	old, new map[string]known
	err      error // the first failure to read the recording's data
}

// known is a visible file from before or after the run.
type known struct {
	content replay.Content
	index   int
}

func newReader(run *replay.Replay, name string) *reader {
	r := &reader{run: run, name: name, suffixes: map[string]bool{}, old: map[string]known{}, new: map[string]known{}}
	for _, tree := range []*replay.Tree{&run.Old, &run.New} {
		tree.Each(func(e replay.Entry) {
			if !e.Dir && !model.Hides(e.Path) {
				r.suffixes[path.Ext(e.Path)] = true
			}
		})
	}
	r.shape = model.Shape{Jobs: 1, Tasks: 1, Attempts: 1}
	run.Old.Each(func(e replay.Entry) {
		if r.sees(e.Path, e.Dir) {
			r.old[e.Path] = known{e.Content, len(r.old)}
			r.shape.Replaced = append(r.shape.Replaced, true)
		}
	})
	run.New.Each(func(e replay.Entry) {
		if index, kept := r.find(r.old, e); kept {
			r.shape.Replaced[index] = false
		} else if r.sees(e.Path, e.Dir) {
			r.new[e.Path] = known{e.Content, len(r.new)}
		}
	})
	if r.shape.Files = len(r.new); r.shape.Files == 0 {
		r.shape.EmptyTasks = 1
	}
	return r
}

func (r *reader) sees(rel string, isDir bool) bool {
	if r.name == globReader {
		return !isDir && !model.Hides(path.Base(rel)) && r.suffixes[path.Ext(rel)]
	}
	return !isDir && !model.Hides(rel)
}

func (r *reader) find(files map[string]known, e replay.Entry) (index int, found bool) {
	k, ok := files[e.Path]
	if !ok || e.Dir {
		return 0, false
	}
	same, err := r.run.Same(e.Content, k.content)
	r.err = cmp.Or(r.err, err)
	return k.index, same
}

// identify recognises a visible file by its path and its bytes.
func (r *reader) identify(e replay.Entry) model.File {
	if index, ok := r.find(r.old, e); ok {
		return model.File{Kind: model.OldData, Index: index}
	}
	if index, ok := r.find(r.new, e); ok {
		return model.File{Kind: model.Output, Index: index}
	}
	return model.File{Kind: model.Stray}
}

// observation is what the reader gets of one tree, kept up to date entry by entry.
type observation struct {
	*reader
	view    *model.View
	markers int
}

func (r *reader) observe() *observation {
	return &observation{reader: r, view: model.NewView(&r.shape)}
}

func (s *observation) add(e replay.Entry, n int) {
	if e.Path == model.MarkerName {
		s.markers += n
	}
	if s.sees(e.Path, e.Dir) {
		s.view.Add(s.identify(e), n)
	}
}

func (s *observation) class() model.Class {
	if s.name == markerReader && s.markers == 0 {
		return model.Old
	}
	return s.view.Class()
}

func (r *reader) classOf(t *replay.Tree) model.Class {
	s := r.observe()
	t.Each(func(e replay.Entry) { s.add(e, 1) })
	return s.class()
}
