package record

import (
	"io/fs"
	"sync/atomic"

	"github.com/commitcheck/commitcheck/internal/publisher"
	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/model"
)

const (
	// theJob is the one writer of a recording.
	theJob publisher.Writers = 1
	// foreign is the content of a file on disk that is neither old nor new.
	foreign = ^replay.Content(0)
)

type (
	view  = publisher.View[replay.Content]
	files = publisher.Files[replay.Content]
)

// reader is a built-in reader, with the trees from before and after the run as its references.
type reader struct {
	*publisher.Oracle[replay.Content]
	replay   *replay.Replay
	old, new files
	err      atomic.Pointer[error]
}

func newReader(run *replay.Replay, name model.Reader) *reader {
	r := &reader{replay: run, old: filesOf(&run.Old), new: filesOf(&run.New)}
	r.Oracle = publisher.New(name, r.same, r.old, publisher.Outcome[replay.Content]{Writers: theJob, Files: r.new})
	return r
}

func filesOf(t *replay.Tree) files {
	all := files{}
	t.Each(func(e replay.Entry) {
		if !e.Dir {
			all[e.Path] = e.Content
		}
	})
	return all
}

// same compares bytes, and leaves an error for failure to return.
func (r *reader) same(content, reference replay.Content) bool {
	if content == foreign {
		return false
	}
	same, err := r.replay.Same(content, reference)
	if err != nil {
		r.err.CompareAndSwap(nil, new(err))
	}
	return same
}

// failure returns the first error in reading the recording's data, after which no view can be trusted.
func (r *reader) failure() error {
	if err := r.err.Load(); err != nil {
		return *err
	}
	return nil
}

func (r *reader) viewOf(t *replay.Tree) *view {
	v := r.View(nil)
	count := follow(v)
	t.Each(func(e replay.Entry) { count(e, 1) })
	return v
}

// follow returns a function that keeps v up to date as entries come and go.
func follow(v *view) func(e replay.Entry, n int) {
	return func(e replay.Entry, n int) {
		if !e.Dir {
			v.Add(e.Path, e.Content, n)
		}
	}
}

// viewOfDisk returns the view of a real directory, on which a command has run.
func (r *reader) viewOfDisk(dir string) (*view, error) {
	v := r.View(nil)
	return v, replay.WalkDisk(dir, func(rel, path string, d fs.DirEntry) error {
		if d.IsDir() {
			return nil
		}
		content, err := r.recognise(rel, path, d)
		v.Add(rel, content, 1)
		return err
	})
}

// recognise returns the old or new content that the file on disk has, or else foreign.
func (r *reader) recognise(rel, path string, d fs.DirEntry) (replay.Content, error) {
	for _, reference := range []files{r.old, r.new} {
		content, ok := reference[rel]
		if !ok {
			continue
		}
		same, err := r.replay.Matches(replay.Entry{Content: content}, path, d)
		if same || err != nil {
			return content, err
		}
	}
	return foreign, nil
}
