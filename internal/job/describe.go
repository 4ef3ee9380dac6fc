package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// Summary sums up what the reader sees in one state.
type Summary struct {
	Phase    model.Phase
	Class    model.Class
	NewFiles int
	// Restored says that deleting scratch gives back the tree from before the
	// job. It needs cleanable among the job's properties.
	Restored bool
}

// Summarize returns the Summary of a Job's state, in constant time.
func Summarize(s *sim.State) Summary {
	w := s.World.(*world)
	return Summary{w.machine.phase(), w.view().class(), w.view().newFiles(), w.tally.cleanedID == w.initialTreeID}
}

// Seen returns the paths of the files that the reader gets in a Job's state.
func Seen(s *sim.State) []string { return s.World.(*world).seenPaths(s) }

func (w *world) seenPaths(s *sim.State) (paths []string) {
	switch {
	case w.waiting():
	case w.tally.read != nil:
		paths = slices.Sorted(slices.Values(w.tally.read.files))
	default:
		s.Tree.Walk(Dest, func(path, data string) {
			if w.takes(path, data, w.identify(path, data)) {
				paths = append(paths, path)
			}
		})
	}
	return paths
}

// Observation is one state in full, as every reader sees it and not only the job's own.
type Observation struct {
	// Views has one for each of Job.Readers.
	Views []ReaderView
	// Files includes empty directories, as "dir/", and pending uploads.
	Files []ObservedFile
}

// ReaderView sums up what one reader gets.
type ReaderView struct {
	Class model.Class
	Note  string
}

// ObservedFile is a file, what its content shows it to be, and who sees it.
type ObservedFile struct {
	Path, Label string
	// Seen has bit i set if reader i gets it.
	Seen    uint8
	Scratch bool
}

// Readers returns the names of all readers, the setup's first.
func (j *Job) Readers() []string {
	others := slices.DeleteFunc(settings.Choices("reader"), func(name string) bool { return name == j.Setup.Reader })
	return append([]string{j.Setup.Reader}, others...)
}

// Observe returns the Observation of a Job's state. It looks at every file.
func Observe(s *sim.State) (o Observation) {
	w := s.World.(*world)
	var ids []fileID // of o.Files
	var contents []string
	for path, data := range s.Tree.Leaves() {
		f := w.identify(path, data)
		o.Files = append(o.Files, ObservedFile{Path: path, Label: w.shortLabel(path, f), Scratch: w.inScratch(path)})
		ids = append(ids, f)
		contents = append(contents, data)
	}
	for i, name := range w.Readers() {
		reader := model.Reader(name)
		if reader.Waits(w.tally.markers > 0) {
			o.Views = append(o.Views, ReaderView{model.Old, "waits for " + model.MarkerName})
			continue
		}
		if code := w.tallyByCode(s, reader); code != nil {
			for k := range o.Files {
				o.Files[k].Seen |= bit(slices.Contains(code.read.files, o.Files[k].Path)) << i
			}
			o.Views = append(o.Views, ReaderView{code.view.class(), w.noteOn(code)})
			continue
		}
		v := newView(&w.shape)
		note := ""
		for k, f := range ids {
			path := o.Files[k].Path
			if isEmptyDir(path) || !sees(reader, path, isDataFile(path, contents[k], f)) {
				continue
			}
			o.Files[k].Seen |= 1 << i
			v.add(f, 1)
			if f.misplaced {
				note = "with files out of place"
			}
		}
		o.Views = append(o.Views, ReaderView{v.class(), note})
	}
	for _, path := range s.Tree.Uploads() {
		o.Files = append(o.Files, ObservedFile{Path: path + pendingUpload})
	}
	return o
}

func isEmptyDir(leaf string) bool { return strings.HasSuffix(leaf, "/") }

// tallyByCode returns what the reader gets if that comes from running code, or else nil.
func (w *world) tallyByCode(s *sim.State, reader model.Reader) *tally {
	if reader == w.reader && w.tally.read != nil { // it may have had a stale listing
		return w.tally
	}
	if reader != model.Listing || w.Traits.Reader == nil {
		return nil
	}
	listing := *w.Job
	listing.ownReader = w.Traits.Reader
	t := new(tally)
	listing.runReader(t, listing.ownReader, &s.Tree, "")
	return t
}

// noteOn words how code came by a view.
func (w *world) noteOn(t *tally) string {
	switch {
	case t.read.err != nil:
		return fmt.Sprintf("fails: %v", t.read.err)
	case t == w.tally && w.lagged:
		return "from a stale listing"
	}
	return "the committer's own reader"
}

// shortLabel is "" for a leaf that is not data.
func (j *Job) shortLabel(path string, f fileID) string {
	switch {
	case f.kind == outputFile && j.shape.sameBytes:
		return fmt.Sprintf("by task %d", f.attempt.task)
	case f.kind == outputFile:
		return "by " + j.name(j.process(f.attempt))
	case f.kind == oldFile:
		return "old data"
	case f.kind == tornFile && path != markerPath && !isEmptyDir(path):
		return "half-written"
	}
	return ""
}
