package inspect

import (
	"path"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/inspect/listing"
	"github.com/commitcheck/commitcheck/model"
)

// evidence is what a scratch directory and its destination show together. A
// "place" is a directory of the destination that the job has output for,
// whether in scratch or published.
type evidence struct {
	*scratch
	completeness
	mode Mode

	// places has true for each place with output in scratch, and false for the job's others.
	places map[string]bool

	published      int  // the job's visible data files
	touched        bool // one of those, or of their checksums, is visible
	publishedTimes span
	// misplaced says that the staged paths lack partition columns that the table has.
	misplaced bool

	vacant string // the first place with output in scratch and nothing visible, or ""
	later  string // the first place with a file that another job wrote after this one began, or ""
	// refilled is the first place with output in scratch and nothing visible from before the job, or "".
	refilled string
	// superseded says that every place looks as a rerun would leave it.
	superseded bool
	// notRerun says that some place has no other job's files, or that all have only older ones.
	notRerun bool
	// contested says that another dead job, not known to be earlier, was committing to one of the places.
	contested bool

	oldEverywhere bool // every place has files from before the job
	oldBesideOwn  bool // some place has those and the job's own
	oldInTheWay   bool // some place with output in scratch has those
}

func gatherEvidence(s *scratch, c completeness, mode Mode) *evidence {
	e := &evidence{scratch: s, completeness: c, mode: mode, places: map[string]bool{}}
	for id := range s.ids {
		for _, file := range s.dest.byID[id] {
			e.touched = true
			dir, name := path.Split(file.Path[len(s.dest.prefix):])
			if checksumOf(name) == "" {
				e.published++
				e.publishedTimes.add(file.Time)
				e.places[dir] = false
			}
		}
	}
	if s.family == hive && len(s.output) > 0 {
		e.misplaced = !e.alignWithTable()
	}
	if !s.family.atomic() { // swap and log publish the destination as a whole
		for _, m := range s.output {
			dir, _ := path.Split(m.to)
			e.places[dir] = true
		}
	}
	e.surveyPlaces()
	if s.holdsOutput() && len(s.dest.visible) == 0 && e.vacant == "" {
		e.vacant = s.dest.placeName("")
	}
	return e
}

// occupants says whose files are visible in a place.
type occupants struct {
	own   bool
	later bool // written after the job's first file
	after bool // written after its last
	old   bool // any other job's, so also those whose time is unknown
	// undated says that some of the old ones are not clearly older than the job's last file.
	undated bool
}

// lifetime is the range of the times of the job's files.
func (e *evidence) lifetime() span {
	life := e.fileTimes
	life.add(e.publishedTimes.oldest)
	life.add(e.publishedTimes.newest)
	return life
}

func (e *evidence) occupantsOf(place string) (o occupants) {
	life := e.lifetime()
	for id, times := range e.dest.writes[place] {
		if e.ids[id] {
			o.own = true
			continue
		}
		o.later = o.later || before(life.oldest, times.newest)
		o.after = o.after || before(life.newest, times.newest)
		o.old = o.old || !before(life.oldest, times.oldest)
		o.undated = o.undated || !before(times.newest, life.newest)
	}
	return o
}

func (e *evidence) surveyPlaces() {
	first := func(current *string, place string) {
		if name := e.dest.placeName(place); *current == "" || name < *current {
			*current = name
		}
	}
	rerunKeepsOld := e.family != staging && e.mode != Overwrite
	e.superseded = len(e.places) > 0 && !e.touched && !e.misplaced
	e.oldEverywhere = true
	allOlder := true
	for place, hasOutput := range e.places {
		o := e.occupantsOf(place)
		if o.later {
			first(&e.later, place)
		}
		if hasOutput && !o.own && !o.old {
			if o.later {
				first(&e.refilled, place)
			} else {
				first(&e.vacant, place)
			}
		}
		e.superseded = e.superseded && o.after && (rerunKeepsOld || !o.old)
		e.notRerun = e.notRerun || !o.old && !o.later
		e.oldEverywhere = e.oldEverywhere && o.old
		e.oldBesideOwn = e.oldBesideOwn || o.old && o.own
		e.oldInTheWay = e.oldInTheWay || o.old && hasOutput
		allOlder = allOlder && !o.undated
	}
	e.notRerun = e.notRerun || allOlder
}

// alignWithTable reports whether Hive's staged paths are paths beneath the table.
// They leave out the partition values that the statement fixed. A file that has
// been published gives those, and they are then put in.
func (e *evidence) alignWithTable() bool {
	staged, _ := path.Split(e.output[0].to)
	fixed := map[string]bool{}
	for dir := range e.places { // so far, only those with published files
		names := strings.SplitAfter(dir, "/")
		fixed[strings.Join(names[:max(0, len(names)-1-strings.Count(staged, "/"))], "")] = true
	}
	if len(fixed) > 1 {
		return false
	}
	for prefix := range fixed {
		staged = prefix + staged
		for _, moves := range [][]move{e.output, e.waiting} {
			for i := range moves {
				moves[i].to = prefix + moves[i].to
			}
		}
	}
	return e.dest.hasColumns(columnsOf(staged))
}

// unpublished counts the data files among moves that are not visible. A rename
// on an object store copies first, so a file can be in both places.
func (e *evidence) unpublished(moves []move) (n int) {
	for _, m := range moves {
		if _, visible := e.dest.size(m.to); !visible && !model.Hides(m.to) {
			n++
		}
	}
	return n
}

// allPredatesJob reports whether the times prove that the job published nothing.
// _temporary last changed when setup made its one child, so that is when the job
// began. Copies and object stores give every directory a recent time, so one of
// the destination's must be old too.
func (e *evidence) allPredatesJob() bool {
	d := e.dest
	if !e.directoryTimes || e.family != hadoop || e.manifest || e.self == nil || len(e.appAttempts) != 1 || !e.appAttempts["0"] {
		return false
	}
	if anyIs(e.attempts, false) || anyIs(e.tasks, false) || d.dirTimes.newest == 0 {
		return false
	}
	return e.entryTimes.oldest-max(d.newest.Time, d.dirTimes.newest) > longBefore
}

// firstWriteID returns the id of the visible files if they must be the job's,
// because it was the first write and one write made them all. Otherwise it returns "".
func (e *evidence) firstWriteID() string {
	d := e.dest
	if e.mode != FirstWrite || e.family != hadoop || d.marker != nil || len(d.visible) == 0 || len(e.ids) > 0 {
		return ""
	}
	id := writeID(path.Base(d.visible[0].Path))
	others := slices.ContainsFunc(d.visible, func(file *listing.Entry) bool { return writeID(path.Base(file.Path)) != id })
	duringJob := !before(d.newest.Time, e.entryTimes.oldest) && !before(e.entryTimes.newest, d.newest.Time)
	if others || !duringJob {
		return ""
	}
	return id
}
