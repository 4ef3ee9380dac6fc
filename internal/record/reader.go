package record

import (
	"cmp"

	"github.com/commitcheck/commitcheck/internal/publisher"
	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/model"
)

// theJob is the one writer of a recording.
const theJob publisher.Writers = 1

type view = publisher.View[replay.Content]

// reader is a built-in reader, with the trees from before and after the run as its references.
type reader struct {
	*publisher.Oracle[replay.Content]
	err error // the first failure to read the recording's data
}

func newReader(run *replay.Replay, name model.Reader) *reader {
	r := &reader{}
	equal := func(a, b replay.Content) bool {
		same, err := run.Same(a, b)
		r.err = cmp.Or(r.err, err)
		return same
	}
	r.Oracle = publisher.New(name, equal, filesOf(&run.Old), publisher.Outcome[replay.Content]{Writers: theJob, Files: filesOf(&run.New)})
	return r
}

func filesOf(t *replay.Tree) publisher.Files[replay.Content] {
	files := publisher.Files[replay.Content]{}
	t.Each(func(e replay.Entry) {
		if !e.Dir {
			files[e.Path] = e.Content
		}
	})
	return files
}

func (r *reader) sees(rel string, isDir bool) bool { return !isDir && r.Sees(rel) }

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
