package publisher

import "github.com/commitcheck/commitcheck/model"

// View is what the reader gets of one state of the directory. It keeps only
// counts, so a step costs the same in a large directory as in a small one.
type View[C any] struct {
	oracle  *Oracle[C]
	markers int
	visible int
	// shared has, for each reference, how many of the visible files are in it.
	shared []int
	// files counts hidden files too, and oldFiles those of them that are old.
	files, oldFiles int
}

// View returns the view of a directory that holds these files, or none if nil.
func (o *Oracle[C]) View(files Files[C]) *View[C] {
	v := &View[C]{oracle: o, shared: make([]int, len(o.references))}
	for rel, content := range files {
		v.Add(rel, content, 1)
	}
	return v
}

// Add notes that a file, hidden or not, has come (n is 1) or gone (n is -1).
// A file that changes goes with its old content and comes with its new.
func (v *View[C]) Add(rel string, content C, n int) {
	v.files += n
	if v.oracle.has(0, rel, content) {
		v.oldFiles += n
	}
	if rel == model.MarkerName {
		v.markers += n
	}
	if !v.oracle.Sees(rel) {
		return
	}
	v.visible += n
	for i := range v.shared {
		if v.oracle.has(i, rel, content) {
			v.shared[i] += n
		}
	}
}

// Waits reports whether the reader takes nothing yet, for want of a marker.
func (v *View[C]) Waits() bool { return v.oracle.reader.Waits(v.markers > 0) }

// Class says whether the view is old, new or partial. One that is both old and
// new counts as old, and so does that of a reader that waits.
func (v *View[C]) Class() model.Class {
	if v.Waits() {
		return model.Old
	}
	return v.Data()
}

// Includes reports whether the view is that of some reference which includes all
// these writers. It is false of every partial view.
func (v *View[C]) Includes(writers Writers) bool {
	for i, ref := range v.oracle.references {
		if writers&^ref.Writers == 0 && v.matches(i) {
			return true
		}
	}
	return false
}

// Cleaned classifies a directory on which a cleanup has run: old if it holds
// exactly its old files, hidden ones included; new if it holds the whole output of
// some writers, with or without a marker; and otherwise partial.
func (v *View[C]) Cleaned() model.Class {
	if v.files == v.oldFiles && v.files == len(v.oracle.references[0].Files) {
		return model.Old
	}
	if v.Data() == model.New {
		return model.New
	}
	return model.Partial
}

// Data is Class for a reader that does not wait for the marker.
func (v *View[C]) Data() model.Class {
	for i := range v.shared {
		if v.hasDataOf(i) {
			return classOfReference(i)
		}
	}
	return model.Partial
}

func (v *View[C]) matches(reference int) bool {
	if v.Waits() {
		return reference == 0 || !v.oracle.references[reference].hasMarker
	}
	return v.hasDataOf(reference)
}

func (v *View[C]) hasDataOf(reference int) bool {
	want := v.oracle.references[reference].visible
	return v.visible == want && v.shared[reference] == want
}
