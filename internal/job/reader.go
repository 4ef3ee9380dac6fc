package job

import (
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/readset"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// readerResult is one run of a reader that is code: a committer's own, or any
// reader while a listing lags. It is never changed afterwards.
type readerResult struct {
	reads readset.Set
	// files and err are what it returned.
	files []string
	err   error
	// used are the paths that it needs: those that it opened or returned.
	used []string
	// usedUnseen counts the files in sums.unseen that it needs.
	usedUnseen int
	// entersScratch says that it looks there, and needsScratch that deleting
	// scratch would change what it gets.
	entersScratch, needsScratch bool
}

// runReader runs a reader on the tree, and makes its answer the tally's view.
func (j *Job) runReader(t *tally, reader committer.Reader, tree *store.Tree, lag string) {
	r := new(readerResult)
	options := readset.Options{Who: "the reader", MaxSteps: j.MaxSteps, Lag: lag}
	r.reads.Run(tree, options, func(fs afero.Fs) { r.files, r.err = reader(fs, Dest) })

	t.read = r
	t.view = newView(&j.shape)
	t.viewID = digest{}
	show := func(f fileID, path, data string) {
		t.view.add(f, 1)
		t.viewID.add(digestOf(path, data), 1)
	}
	if r.err != nil {
		r.files = nil
		show(fileID{kind: strayFile}, "", "the reader fails")
	}
	for _, name := range r.files {
		op := store.Op{Verb: store.Read, Path: path.Join("/", name)}
		r.reads.Add(&op)
		if file := tree.Apply(-1, &op); file.Err == 0 {
			show(j.identifyInView(op.Path, file.Data), op.Path, file.Data)
		} else {
			show(fileID{kind: strayFile}, op.Path, "missing")
		}
	}

	r.used = slices.Clone(r.reads.Opened())
	r.entersScratch = slices.ContainsFunc(r.reads.Steps(), func(op store.Op) bool { return j.inScratch(op.Path) || op.Verb == store.Scan })
	if j.tracksCleanup && j.ownReader != nil && r.entersScratch && r.err == nil {
		// It may depend on scratch without opening a file there, so ask it again without.
		cleaned := tree.Snapshot()
		for _, root := range j.Scratch {
			cleaned.Apply(-1, &store.Op{Verb: store.Remove, Flags: store.Recursive, Path: root})
		}
		r.reads.Run(&cleaned, options, func(fs afero.Fs) {
			files, err := reader(fs, Dest)
			r.needsScratch = err != nil || !slices.Equal(files, r.files)
		})
	}
	for _, name := range r.used {
		file := tree.Apply(-1, &store.Op{Verb: store.Read, Path: name})
		switch {
		case file.Err != 0: // missing, or a directory
		case j.inScratch(name):
			r.needsScratch = true
		case needsUser(name, j.identify(name, file.Data)):
			r.usedUnseen++
		}
	}
}

// identifyInView is identify, but a committer's reader may keep data wherever it
// likes, so under one only a file's own directory names its partition.
func (j *Job) identifyInView(name, data string) fileID {
	if j.ownReader == nil {
		return j.identify(name, data)
	}
	dir := path.Base(path.Dir(name))
	if !strings.Contains(dir, "=") {
		dir = ""
	}
	return j.shape.recognise(dir, data)
}

// readerDependsOn reports whether a change at these paths could alter what a
// reader that is code returns. Where listings lag every reader is one, and even
// an empty directory can mislead it.
func (w *world) readerDependsOn(tree *store.Tree, paths [2]string) bool {
	switch {
	case w.ownReader != nil && w.listingsLag:
		return true
	case w.ownReader != nil:
		return dependsOn(&w.tally.read.reads, tree, paths)
	case w.listingsLag:
		return slices.ContainsFunc(paths[:], func(p string) bool { return p != "" && w.observed(outermostChange(tree, p)) })
	}
	return false
}

func dependsOn(reads *readset.Set, tree *store.Tree, paths [2]string) bool {
	return reads.DependsOn(tree, paths[0]) || reads.DependsOn(tree, paths[1])
}

// rerunReader follows a change that readerDependsOn.
func (w *world) rerunReader(s *sim.State) {
	s.Effect.Visible = true
	if w.ownReader != nil {
		w.runReader(w.editTally(), w.ownReader, &s.Tree, "")
		s.Effect.Published = everyProcess
		w.reportReaderReads(s)
	}
}

func (w *world) reportReaderReads(s *sim.State) {
	if w.ownReader != nil {
		s.Effect.Reads = append(s.Effect.Reads, w.tally.read.reads.Steps()...)
	}
}
