package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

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
func Observe(s *sim.State) (p Observation) {
	w := s.World.(*world)
	readers := w.Readers()
	views, lists := make([]*view, len(readers)), make([]*reading, len(readers))
	for i, name := range readers {
		switch {
		case i == 0 && w.observation.read != nil: // this one may have had a stale listing
			views[i], lists[i] = w.observation.seen, w.observation.read
		case name == "listing" && w.Traits.Reader != nil:
			own, seen := *w.Job, new(observation)
			own.reader = w.Traits.Reader
			own.readInto(seen, own.reader, &s.Tree, "")
			views[i], lists[i] = seen.seen, seen.read
		default:
			views[i] = newView(&w.shape)
		}
	}
	waits := func(i int) bool { return readers[i] == "marker" && w.observation.markers == 0 }

	var misplaced uint8
	leaves := s.Tree.Leaves()
	p.Files = make([]ObservedFile, 0, len(leaves))
	for path, data := range leaves {
		file := ObservedFile{Path: path, Scratch: w.inScratch(path)}
		if !strings.HasSuffix(path, "/") {
			f, listed := w.identify(path, data)
			file.Label = w.shortLabel(path, f)
			for i, name := range readers {
				sees := listed || name == "glob" && globs(path, data, f)
				if lists[i] != nil {
					sees = slices.Contains(lists[i].data, path)
				} else if sees {
					views[i].add(f, 1)
					misplaced |= bit(f.misplaced) << i
				}
				file.Seen |= bit(sees && !waits(i)) << i
			}
		}
		p.Files = append(p.Files, file)
	}
	for _, path := range s.Tree.Uploads() {
		p.Files = append(p.Files, ObservedFile{Path: path + " (pending upload)"})
	}

	for i, name := range readers {
		view := ReaderView{Class: views[i].class()}
		switch {
		case waits(i):
			view = ReaderView{model.Old, "waits for " + model.MarkerName}
		case lists[i] != nil && lists[i].err != nil:
			view.Note = fmt.Sprintf("fails: %v", lists[i].err)
		case i == 0 && w.lagged:
			view.Note = "from a stale listing"
		case misplaced>>i&1 != 0:
			view.Note = "with files out of place"
		case name == "listing" && w.Traits.Reader != nil:
			view.Note = "the committer's own reader"
		}
		p.Views = append(p.Views, view)
	}
	return p
}

// shortLabel is "" for a file that is not data.
func (j *Job) shortLabel(path string, f fileID) string {
	switch {
	case f.kind == outputFile && j.shape.sameBytes:
		return fmt.Sprintf("by task %d", f.attempt.task)
	case f.kind == outputFile:
		return "by " + j.name(j.process(f.attempt))
	case f.kind == oldFile:
		return "old data"
	case f.kind == tornFile && path != markerPath:
		return "half-written"
	}
	return ""
}
