package job

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// observation is what the judge knows of the store. It is a sum over files, so a step
// costs only the files that it touches, and a step that leaves it as it was is
// invisible to every check.
type observation struct {
	sums
	seen *view
	// cleaned is seen less the files in scratch. It is nil if they must be the same.
	cleaned *view
	// read is what the committer's own reader did, if it has one.
	read *reading
}

type sums struct {
	// view identifies the files seen, and tree those outside scratch.
	view, tree digest
	// useless counts files outside scratch that are not seen, old data or the marker.
	useless int
	markers int
	stored  [oldFiles]int // copies of each old file, wherever they are
	stowed  int           // those of them at paths that are not observed
}

type digest [2]uint64

func digestOf(path, data string) digest {
	h := xxh3.HashString128Seed(path, xxh3.HashString(data))
	return digest{h.Hi, h.Lo}
}

func (d *digest) add(o digest, n int) {
	d[0] += o[0] * uint64(n)
	d[1] += o[1] * uint64(n)
}

func (j *Job) wants(g model.Guarantee) bool { return j.wanted&Property(g) != 0 }

// observe takes in a whole tree. lag, if not empty, is a path that listings get wrong.
func (j *Job) observe(tree *store.Tree, lag string) *observation {
	s := &observation{seen: newView(&j.shape)}
	if j.cleanup && (j.glob || !j.scratchIsHidden()) && j.reader == nil {
		s.cleaned = newView(&j.shape)
	}
	tree.Walk("/", func(path, data string) { j.tally(s, path, data, 1) })
	if j.reader != nil {
		j.readInto(s, j.reader, tree, lag)
	} else if lag != "" {
		j.readInto(s, j.listAll, tree, lag)
	}
	return s
}

func (j *Job) scratchIsHidden() bool {
	for _, root := range j.Scratch {
		if isListed(root) || store.Within(Dest, root) {
			return false
		}
	}
	return true
}

func (j *Job) inScratch(path string) bool {
	for _, root := range j.Scratch {
		if store.Within(path, root) {
			return true
		}
	}
	return false
}

// identify says what a file is, and whether it is where a listing shows it.
func (j *Job) identify(path, data string) (f fileID, listed bool) {
	rel := strings.TrimPrefix(path, Dest+"/")
	return j.shape.recognise(rel[:max(strings.LastIndexByte(rel, '/'), 0)], data), isListed(path)
}

// isListed reports whether a listing of the destination shows path.
func isListed(path string) bool {
	rel, inDest := strings.CutPrefix(path, Dest+"/")
	return inDest && !model.Hides(rel)
}

// globs reports whether a reader of **/*.parquet takes a file that a listing
// does not. An empty one gives no clue but its name.
func globs(path, data string, f fileID) bool {
	return store.Within(path, Dest) && f.kind != strayFile && (data != "" || strings.Contains(path[strings.LastIndexByte(path, '/'):], "/part-"))
}

// tally adds n copies of a file to the sight, and returns it if it is seen.
func (j *Job) tally(s *observation, path, data string, n int) (f fileID, seen bool) {
	f, listed := j.identify(path, data)
	seen = j.reader == nil && (listed || j.glob && globs(path, data, f))
	kept := j.cleanup && !j.inScratch(path)
	if f.kind == oldFile && j.guardsOld {
		s.stored[f.index] += n
		if !j.observed(path) {
			s.stowed += n
		}
	}
	if path == markerPath {
		s.markers += n
	}
	if !seen && !kept {
		return f, false
	}
	id := digestOf(path, data)
	if seen {
		s.view.add(id, n)
		s.seen.add(f, n)
	}
	if kept {
		s.tree.add(id, n)
		if seen && s.cleaned != nil {
			s.cleaned.add(f, n)
		} else if !seen && needsUse(path, f, listed) {
			s.useless += n
		}
	}
	return f, seen
}

// needsUse reports whether the file is litter unless a reader uses it.
func needsUse(path string, f fileID, listed bool) bool {
	return path != markerPath && (f.kind != oldFile || !listed)
}

// observed reports whether a file at or beneath path could count in a sight,
// other than by being old data.
func (j *Job) observed(path string) bool {
	if j.cleanup && !j.inScratch(path) || path == markerPath {
		return true
	}
	rel, inDest := strings.CutPrefix(path, Dest+"/")
	return store.Within(Dest, path) || inDest && (j.reader == nil || j.guardsOld) && (j.glob || !model.Hides(rel))
}

func (w *world) setObservation(s *sim.State, to *observation) {
	w.observation, w.ownsObservation, s.Effect.Visible = to, true, true
	w.reportReads(s)
}

func (w *world) reportReads(s *sim.State) {
	if w.reader != nil {
		s.Effect.Reads = append(s.Effect.Reads, w.observation.read.steps...)
	}
}

func (w *world) ownObservation() *observation {
	if !w.ownsObservation {
		c := *w.observation
		c.seen = c.seen.clone()
		if c.cleaned != nil {
			c.cleaned = c.cleaned.clone()
		}
		w.observation, w.ownsObservation = &c, true
	}
	return w.observation
}

// Apply takes the files that the step can change out of the sight, performs
// it, and puts back what is there then.
func (w *world) Apply(s *sim.State, p, owner int, op *store.Op) store.Result {
	w.changed, w.marked = [maxJobs]bool{}, false
	if !op.Verb.Mutates() {
		return s.Tree.Apply(owner, op)
	}
	touched := [2]string{op.Path, op.To}
	if op.FollowsHandle() {
		touched[0] = s.Tree.Resolve(owner, op)
	}
	roots := w.rootsOfFiles(op, touched)
	before, view, upsets := w.observation.sums, w.viewID(), w.upsetsReader(&s.Tree, touched)
	w.tallyBeneath(s, roots, -1)
	result := s.Tree.Apply(owner, op)
	w.tallyBeneath(s, roots, 1)
	w.marked = w.marked && result.Err == 0 && !result.False && op.Verb != store.Remove

	if upsets && result.Changed {
		w.reread(s)
	}
	if w.waits && w.observation.markers != before.markers {
		s.Effect.Published = ^sim.ProcessSet(0)
	}
	s.Effect.Visible = s.Effect.Visible || w.observation.sums != before || w.marked
	w.changed[w.role(p).job] = w.viewID() != view
	return result
}

// rootsOfFiles narrows the touched paths to disjoint ones beneath which the
// step can change a file that counts.
func (w *world) rootsOfFiles(op *store.Op, roots [2]string) [2]string {
	switch op.Verb {
	case store.Mkdir, store.StartUpload, store.AbortUpload:
		return [2]string{}
	case store.Copy:
		roots[0] = ""
	}
	for i, root := range roots {
		if other := roots[1-i]; root != "" && (other != "" && store.Within(root, other) || !w.guardsOld && !w.observed(root)) {
			roots[i] = ""
		}
	}
	return roots
}

func (w *world) tallyBeneath(s *sim.State, roots [2]string, n int) {
	for _, root := range roots {
		if root == "" {
			continue
		}
		s.Tree.Walk(root, func(path, data string) {
			if f, seen := w.tally(w.ownObservation(), path, data, n); seen && f.kind == outputFile {
				s.Effect.Published |= w.author(f.attempt)
			}
			w.marked = w.marked || n > 0 && path == markerPath
		})
	}
}

// author returns the process that wrote an attempt's files, or those that might have.
func (j *Job) author(a attemptID) sim.ProcessSet {
	if j.shape.sameBytes {
		return j.taskSet(a.job, a.task)
	}
	return sim.Only(j.process(a))
}

// waiting reports whether the reader is waiting for the marker, which counts as
// seeing the old data.
func (w *world) waiting() bool { return w.waits && w.observation.markers == 0 }

func (w *world) viewID() digest {
	if w.waiting() {
		return w.first.view
	}
	return w.observation.view
}

func (w *world) view() *view {
	if w.waiting() {
		return w.first.seen
	}
	return w.observation.seen
}
