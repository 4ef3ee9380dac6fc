package job

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// tally is what the oracle knows of the store. It is a sum over files, so a step
// costs only the files that it touches, and a step that leaves it as it was is
// invisible to every guarantee and rule.
type tally struct {
	sums
	view *view
	// cleanedView is view less the files in scratch. It is nil if they must be the same.
	cleanedView *view
	// read is how a reader that is code got the view. It is nil for any other.
	read *readerResult
}

// sums is the comparable part of a tally.
type sums struct {
	// viewID identifies the files in the view, and cleanedID all those outside scratch.
	viewID, cleanedID digest
	// unseen counts the files outside scratch that are not in the view and need a user.
	unseen  int
	markers int
	// oldCopies counts each old file, wherever it is.
	oldCopies [oldFiles]int
	// oldUnobserved counts those of them at paths that are not observed.
	oldUnobserved int
}

// digest identifies a multiset of files: it is the sum of their hashes.
type digest [2]uint64

func digestOf(path, data string) digest {
	h := xxh3.HashString128Seed(path, xxh3.HashString(data))
	return digest{h.Hi, h.Lo}
}

func (d *digest) add(o digest, n int) {
	d[0] += o[0] * uint64(n)
	d[1] += o[1] * uint64(n)
}

// newTally counts a whole tree. lag, if not empty, is a path that the reader's
// listings get wrong.
func (j *Job) newTally(tree *store.Tree, lag string) *tally {
	t := &tally{view: newView(&j.shape)}
	if j.tracksCleanup && j.ownReader == nil && slices.ContainsFunc(j.Scratch, j.couldTake) {
		t.cleanedView = newView(&j.shape)
	}
	tree.Walk("/", func(path, data string) { j.count(t, path, data, 1) })
	if j.ownReader != nil {
		j.runReader(t, j.ownReader, tree, lag)
	} else if lag != "" {
		j.runReader(t, j.listFiles, tree, lag)
	}
	return t
}

// count adds n copies of a file to the tally. It returns what the file is, and
// whether it is in the view.
func (j *Job) count(t *tally, path, data string, n int) (f fileID, seen bool) {
	f = j.identify(path, data)
	if f.kind == oldFile && j.tracksOldData {
		t.oldCopies[f.index] += n
		if !j.observed(path) {
			t.oldUnobserved += n
		}
	}
	if path == markerPath {
		t.markers += n
	}
	seen = j.ownReader == nil && j.takes(path, data, f)
	survivesCleanup := j.tracksCleanup && !j.inScratch(path)
	if !seen && !survivesCleanup {
		return f, false
	}
	id := digestOf(path, data)
	if seen {
		t.viewID.add(id, n)
		t.view.add(f, n)
	}
	if survivesCleanup {
		t.cleanedID.add(id, n)
		if seen && t.cleanedView != nil {
			t.cleanedView.add(f, n)
		} else if !seen && needsUser(path, f) {
			t.unseen += n
		}
	}
	return f, seen
}

// recount replaces the tally, after a change that was no step.
func (w *world) recount(s *sim.State, lag string) {
	w.tally = w.newTally(&s.Tree, lag)
	w.ownsTally = true
	s.Effect.Visible = true
	w.reportReaderReads(s)
}

// editTally returns the tally, after copying it if another state shares it.
func (w *world) editTally() *tally {
	if !w.ownsTally {
		c := *w.tally
		c.view = c.view.clone()
		if c.cleanedView != nil {
			c.cleanedView = c.cleanedView.clone()
		}
		w.tally = &c
		w.ownsTally = true
	}
	return w.tally
}

// Apply takes the files that the step can change out of the tally, performs it,
// and counts what is there then.
func (w *world) Apply(s *sim.State, p, owner int, op *store.Op) store.Result {
	w.last = lastTransition{}
	if !op.Verb.Mutates() {
		return s.Tree.Apply(owner, op)
	}
	touched := [2]string{op.Path, op.To}
	if op.FollowsHandle() {
		touched[0] = s.Tree.Resolve(owner, op)
	}
	roots := w.countedRoots(op, touched)
	sumsBefore := w.tally.sums
	viewBefore := w.viewID()
	affectsReader := w.readerDependsOn(&s.Tree, touched)
	affectsInvariant := w.invariantDependsOn(&s.Tree, touched)

	w.countBeneath(s, roots, -1)
	result := s.Tree.Apply(owner, op)
	foundMarker := w.countBeneath(s, roots, 1)

	if affectsReader && result.Changed {
		w.rerunReader(s)
	}
	if affectsInvariant && result.Changed {
		w.recheckInvariants(s)
	}
	if w.tally.markers != sumsBefore.markers && w.reader.Waits(false) {
		s.Effect.Published = everyProcess // the marker shows or hides all output at once
	}
	w.last.wroteMarker = foundMarker && result.Err == 0 && !result.False && op.Verb != store.Remove
	w.last.changedView[w.roles[p].job] = w.viewID() != viewBefore
	if w.tally.sums != sumsBefore || w.last.wroteMarker {
		s.Effect.Visible = true
	}
	return result
}

// countedRoots narrows the touched paths to disjoint ones beneath which the step
// can change a file that counts. It leaves "" for the others.
func (w *world) countedRoots(op *store.Op, roots [2]string) [2]string {
	switch op.Verb {
	case store.Mkdir, store.StartUpload, store.AbortUpload:
		return [2]string{}
	case store.Copy:
		roots[0] = ""
	}
	for i, root := range roots {
		if root == "" {
			continue
		}
		other := roots[1-i]
		nested := other != "" && store.Within(root, other)
		if nested || !w.tracksOldData && !w.observed(root) {
			roots[i] = ""
		}
	}
	return roots
}

// countBeneath adds n copies of each file beneath the roots, and reports whether
// the marker is among them.
func (w *world) countBeneath(s *sim.State, roots [2]string, n int) (foundMarker bool) {
	for _, root := range roots {
		if root == "" {
			continue
		}
		s.Tree.Walk(root, func(path, data string) {
			f, seen := w.count(w.editTally(), path, data, n)
			if seen && f.kind == outputFile {
				s.Effect.Published |= w.authors(f.attempt)
			}
			if path == markerPath {
				foundMarker = true
			}
		})
	}
	return foundMarker
}

// authors returns the process that wrote an attempt's files, or those that might have.
func (j *Job) authors(a attemptID) sim.ProcessSet {
	if j.shape.sameBytes {
		return j.taskSet(a.job, a.task)
	}
	return sim.Only(j.process(a))
}

// waiting reports whether the reader is waiting for the marker, which counts as
// seeing the old data.
func (w *world) waiting() bool { return w.reader.Waits(w.tally.markers > 0) }

func (w *world) viewID() digest {
	if w.waiting() {
		return w.initialTally.viewID
	}
	return w.tally.viewID
}

func (w *world) view() *view {
	if w.waiting() {
		return w.initialTally.view
	}
	return w.tally.view
}
