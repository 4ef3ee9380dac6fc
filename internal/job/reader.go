package job

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// reading is one run of a reader that is code. It is never changed afterwards.
type reading struct {
	// id identifies where it looked and the view that it returned.
	id    digest
	steps []store.Op
	err   error
	// data are the paths that it returned, and used all files that it needs.
	data []string
	used map[string]bool
	// looked has each path that it looked at, with its ancestors; listed those
	// whose entries it saw, and scanned those beneath which it saw all.
	looked, listed map[string]bool
	scanned        []string
	// useful counts the files in sums.useless that this reader does use.
	useful int
	// It needs a file in scratch; it so much as looks there.
	usesScratch, entersScratch bool
}

// readInto runs a reader on the tree, and makes its answer the sight's view.
func (j *Job) readInto(s *observation, reader committer.Reader, tree *store.Tree, lag string) {
	r := &reading{used: map[string]bool{}, looked: map[string]bool{}, listed: map[string]bool{}}
	snapshot := tree.Snapshot()
	fsys := sim.Mount(j.Store, mount.Driver{Step: func(op *store.Op) store.Result {
		if len(r.steps) > j.MaxSteps {
			panic("it does not stop reading")
		}
		if step := *op; lag != "" && slices.Contains(snapshot.Lags(op), lag) {
			step.Lag = lag
			op = &step
		}
		r.note(op)
		return snapshot.Apply(-1, op)
	}})
	sim.Protect("the reader", func() { r.data, r.err = reader(fsys, Dest) })

	s.read, s.seen, s.view = r, newView(&j.shape), digest{}
	show := func(f fileID, path, data string) {
		s.seen.add(f, 1)
		s.view.add(digestOf(path, data), 1)
	}
	if r.err != nil {
		r.data = nil
		show(fileID{kind: strayFile}, "", "the reader fails")
	}
	for _, name := range r.data {
		op := store.Op{Verb: store.Read, Path: path.Join("/", name)}
		r.note(&op)
		file := tree.Apply(-1, &op)
		if file.Err != 0 {
			show(fileID{kind: strayFile}, op.Path, "missing")
			continue
		}
		show(j.identifyRead(op.Path, file.Data), op.Path, file.Data)
	}
	r.entersScratch = slices.ContainsFunc(r.steps, func(op store.Op) bool { return j.inScratch(op.Path) || op.Verb == store.Scan })
	if j.cleanup && j.reader != nil && r.entersScratch && r.err == nil {
		// It may depend on scratch without reading a file there: ask it again without.
		for _, root := range j.Scratch {
			snapshot.Apply(-1, &store.Op{Verb: store.Remove, Flags: store.Recursive, Path: root})
		}
		used := maps.Clone(r.used)
		sim.Protect("the reader", func() {
			data, err := reader(fsys, Dest)
			r.used, r.usesScratch = used, err != nil || !slices.Equal(data, r.data)
		})
	}
	r.id = s.view
	for _, step := range r.steps {
		r.id.add(digestOf(step.Path, step.Verb.String()), 1)
	}
	for name := range r.used {
		tree.Walk(name, func(path, data string) {
			if f, listed := j.identify(path, data); path == name && j.inScratch(path) {
				r.usesScratch = true
			} else if path == name && needsUse(path, f, listed) {
				r.useful++
			}
		})
	}
}

// identifyRead places a file by its own directory alone, since a committer's
// reader may keep data wherever it likes.
func (j *Job) identifyRead(name, data string) fileID {
	if j.reader == nil {
		f, _ := j.identify(name, data)
		return f
	}
	dir := path.Base(path.Dir(name))
	if !strings.Contains(dir, "=") {
		dir = ""
	}
	return j.shape.recognise(dir, data)
}

func (r *reading) note(op *store.Op) {
	step := store.Op{Verb: store.Stat, Path: op.Path}
	switch op.Verb {
	case store.List:
		step.Verb, r.listed[op.Path] = store.List, true
	case store.Scan, store.ListUploads:
		step.Verb, r.scanned = store.Scan, append(r.scanned, op.Path)
	case store.Read, store.Open:
		r.used[op.Path] = true
	}
	r.steps = append(r.steps, step)
	for p := op.Path; !r.looked[p]; p = path.Dir(p) {
		r.looked[p] = true
	}
}

// upsetsReader reports whether a change at these paths, which may also create
// their ancestors, could alter what a reader that is code returns. That is the
// committer's own, or any reader where listings lag, which even an empty
// directory can mislead.
func (w *world) upsetsReader(tree *store.Tree, paths [2]string) bool {
	if w.reader == nil && !w.lags {
		return false
	}
	for _, p := range paths {
		if p == "" {
			continue
		}
		for missing := strings.Count(p, "/") - tree.Depth(p); missing > 1; missing-- {
			p = path.Dir(p)
		}
		if w.reader == nil && w.observed(p) || w.reader != nil && (w.lags || w.observation.read.dependsOn(p)) {
			return true
		}
	}
	return false
}

func (r *reading) dependsOn(p string) bool {
	return r.looked[p] || r.listed[path.Dir(p)] || slices.ContainsFunc(r.scanned, func(root string) bool { return store.Within(p, root) })
}

func (w *world) reread(s *sim.State) {
	if s.Effect.Visible = true; w.reader != nil {
		w.readInto(w.ownObservation(), w.reader, &s.Tree, "")
		s.Effect.Published = ^sim.ProcessSet(0)
		w.reportReads(s)
	}
}

// listAll is the built-in readers as code, for when a listing lags.
func (j *Job) listAll(fsys afero.Fs, dir string) (files []string, err error) {
	entries, err := afero.ReadDir(fsys, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		name := dir + "/" + e.Name()
		hidden := model.Hides(name[len(Dest)+1:])
		if e.IsDir() && (j.glob || !hidden) {
			more, err := j.listAll(fsys, name)
			if err != nil {
				return nil, err
			}
			files = append(files, more...)
		} else if !hidden {
			files = append(files, name)
		} else if j.glob {
			data, _ := afero.ReadFile(fsys, name)
			if f, _ := j.identify(name, string(data)); globs(name, string(data), f) {
				files = append(files, name)
			}
		}
	}
	return files, err
}

// readerLags returns the paths that a reader's listing could get wrong now.
func (w *world) readerLags(s *sim.State) []string {
	if s.Budget == 0 || w.lagged || !w.lags {
		return nil
	}
	return w.listable(s)
}

func (w *world) listable(s *sim.State) (paths []string) {
	if w.reader == nil {
		return slices.DeleteFunc(s.Tree.Lags(&store.Op{Verb: store.Scan, Path: Dest}), func(p string) bool {
			return !w.glob && model.Hides(strings.TrimPrefix(p, Dest+"/"))
		})
	}
	for _, step := range w.observation.read.steps {
		paths = append(paths, s.Tree.Lags(&step)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
