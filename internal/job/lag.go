package job

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// A reader's stale listing is a fault that ends the run, since it changes nothing
// but what that reader gets. The transition's Arg is an index into laggingPaths.

// canLag reports whether the reader can get a stale listing now.
func (w *world) canLag(s *sim.State) bool { return w.listingsLag && s.Budget > 0 && !w.lagged }

// laggingPaths returns the paths that the reader's listings could get wrong.
func (w *world) laggingPaths(s *sim.State) (paths []string) {
	if w.ownReader == nil {
		paths = s.Tree.Lags(&store.Op{Verb: store.Scan, Path: Dest})
		return slices.DeleteFunc(paths, func(p string) bool { return !w.couldTake(p) })
	}
	for _, step := range w.tally.read.reads.Steps() {
		paths = append(paths, s.Tree.Lags(&step)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (w *world) Detail(s *sim.State, t sim.Transition) string { return w.laggingPaths(s)[t.Arg] }

func (w *world) readStaleListing(s *sim.State, t sim.Transition) {
	w.recount(s, w.Detail(s, t))
	w.lagged = true
	s.StopAll()
}

// listFiles is the setup's reader as code, so that its listings can lag.
func (j *Job) listFiles(fsys afero.Fs, dir string) (files []string, err error) {
	entries, err := afero.ReadDir(fsys, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		name := dir + "/" + e.Name()
		switch {
		case !j.couldTake(name):
		case e.IsDir():
			more, err := j.listFiles(fsys, name)
			if err != nil {
				return nil, err
			}
			files = append(files, more...)
		default:
			data, _ := afero.ReadFile(fsys, name) // a deleted file that is still listed counts as empty
			if j.takes(name, string(data), j.identify(name, string(data))) {
				files = append(files, name)
			}
		}
	}
	return files, err
}

// outermostChange returns the first directory that a write at name would have to
// create, or name itself if its parent exists.
func outermostChange(tree *store.Tree, name string) string {
	for missing := strings.Count(name, "/") - tree.Depth(name); missing > 1; missing-- {
		name = path.Dir(name)
	}
	return name
}
