package page

import (
	"slices"
	"strconv"
	"unicode/utf8"
)

// Run is a sequence of states. Fill it with Add.
type Run struct {
	// ID names it in a link. The page makes it unique; the default is Title.
	ID    string `json:"id,omitempty"`
	Title string `json:"title"`
	// Caption is one line, such as the run's settings.
	Caption string `json:"caption,omitempty"`
	// Ending is shown at the last step, line for line.
	Ending string `json:"ending,omitempty"`
	// OpenAtEnd is for a run whose point is its last state. Others open at their
	// first partial or broken view.
	OpenAtEnd bool `json:"openAtEnd,omitempty"`
	// Readers are those whose views each step has, 8 at most. The first colours the scrubber.
	Readers []string `json:"readers"`
	// Cleanup heads the panel about cleaning up, as in "After deleting
	// _temporary". Without it there is no such panel.
	Cleanup string `json:"cleanup,omitempty"`
	// MarksScratch makes that panel show the tree less the files marked Scratch.
	MarksScratch bool `json:"marksScratch,omitempty"`
	// Frames are what Add has added.
	Frames []Frame `json:"frames"`

	files map[string]File
}

// Step is something that happened, and the state after it. A run's first step
// has Number 0 and no Lane: it is the state before anything happened.
type Step struct {
	// Number rises from step to step. The page says so if there are gaps; see Thin.
	Number int `json:"number"`
	// Lane is who took the step.
	Lane    string `json:"lane,omitempty"`
	Text    string `json:"text,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	// Fault names what went wrong, in a word, if anything did.
	Fault string `json:"fault,omitempty"`
	Phase string `json:"phase,omitempty"`
	// Views has one for each of the run's Readers.
	Views []View `json:"views"`
	// Cleaned is what cleaning up in this state leaves.
	Cleaned View `json:"cleaned,omitzero"`
	// Broken names the guarantees that the state breaks.
	Broken []string `json:"broken,omitempty"`
}

// View sums up a set of files.
type View struct {
	// Class is "old", "partial" or "new"; or, where the reader is an invariant,
	// Holds, Broken or Unchecked.
	Class string `json:"class"`
	// Note is a few words, such as "waits for _SUCCESS".
	Note string `json:"note,omitempty"`
}

// The classes of an invariant's view.
const (
	Holds     = "holds"
	Broken    = "broken"
	Unchecked = "unchecked" // the invariant does not apply to the state
)

// File is what the page says of one file.
type File struct {
	// Label says what it is. A file counts as changed when its label has.
	Label string `json:"label,omitempty"`
	// Seen has bit i set if reader i gets the file.
	Seen uint8 `json:"seen,omitempty"`
	// Scratch says that cleaning up deletes it.
	Scratch bool `json:"scratch,omitempty"`
}

// Frame is a step and how its tree differs from that of the frame before.
type Frame struct {
	Step
	Put  map[string]File `json:"put,omitempty"`
	Gone []string        `json:"gone,omitempty"`
	// Changed is false if the files differ only in who sees them.
	Changed bool `json:"changed,omitempty"`
}

// Add appends a step. files is the whole tree after it, by slash-separated
// path, with each empty directory as "dir/"; or nil if nothing has changed.
// Only the difference is written. The caller must not change files afterwards.
func (r *Run) Add(step Step, files map[string]File) {
	frame := Frame{Step: step}
	if files != nil {
		frame.Put = map[string]File{}
		for path, file := range files {
			if was, ok := r.files[path]; !ok || was != file {
				frame.Put[printable(path)] = file
				frame.Changed = frame.Changed || !ok || was.Label != file.Label
			}
		}
		for path := range r.files {
			if _, ok := files[path]; !ok {
				frame.Gone = append(frame.Gone, printable(path))
				frame.Changed = true
			}
		}
		slices.Sort(frame.Gone)
		r.files = files
	}
	r.Frames = append(r.Frames, frame)
}

// printable keeps apart names that JSON would make alike, since they are not UTF-8.
func printable(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	quoted := strconv.Quote(path)
	return quoted[1 : len(quoted)-1]
}

// MaxSteps is the longest run that Thin leaves whole.
const MaxSteps = 2500

// Thin says which of the states 0 to last to Add. Of a long run, those are about
// MaxSteps evenly spaced ones, the last, and those on either side of each step
// for which turns is true, such as one that changes the class of a view.
func Thin(last int, turns func(step int) bool) (keep []bool) {
	keep = make([]bool, last+1)
	stride := max((last+MaxSteps-1)/MaxSteps, 1)
	for i := range keep {
		keep[i] = i%stride == 0 || i == last
		if i > 0 && turns(i) {
			keep[i-1] = true
			keep[i] = true
		}
	}
	return keep
}
