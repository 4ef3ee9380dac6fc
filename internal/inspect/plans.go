package inspect

import (
	"path"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/model"
)

// The names of plans.
const (
	CleanUp     = "clean-up"
	RollBack    = "roll-back"
	RollForward = "roll-forward"
)

// Plan is one way out. Outside scratch its commands delete only files that
// provably belong to an unfinished append; all else that is in the way is moved
// aside. Scratch goes last, so a plan that is cut short loses no evidence.
type Plan struct {
	Name string `json:"name"`
	// When is what the user must know to be true.
	When string `json:"when"`
	// Commands are for a POSIX shell. Each may run only if all before it succeeded.
	Commands []string `json:"commands"`
}

// The conditions of plans.
const (
	ifDead      = "the job is dead"
	ifKilled    = "the job was killed before it could abort, and nothing here has changed since"
	ifOverwrite = "the job was an overwrite (if it appended, give --append)"
	ifWhole     = "the destination really holds nothing but scratch"
	ifSucceeded = "the job's own log says that it succeeded"
	ifAllOrNone = "the job is dead, and published all of its files or none"
	ifRerun     = "the job is dead, and the later job was a rerun of it that succeeded"
)

func asideName(id string) string { return "_set-aside-" + id }

// plans returns the ways out that the evidence supports. Each planner writes
// its commands and returns its condition, or returns "" to offer nothing.
func (e *evidence) plans(v Verdict, sh shell) []Plan {
	plans := []Plan{}
	offer := func(name string, planner func(*script) string) {
		c := &script{shell: sh}
		if when := planner(c); when != "" && !c.unquotable {
			plans = append(plans, Plan{name, when, c.commands})
		}
	}
	if e.shallow {
		return plans
	}
	if v != Safe && !e.family.atomic() && e.dest.table == "" && e.dest.unlisted == "" {
		offer(RollForward, e.rollForward)
		offer(RollBack, e.rollBack)
	}
	offer(CleanUp, func(c *script) string {
		c.removeTree(e.path)
		return e.cleanUpCondition(v)
	})
	return plans
}

// cleanUpCondition says when scratch can just be deleted. Unless that is safe,
// scratch must hold nothing that is missing from the destination.
func (e *evidence) cleanUpCondition(v Verdict) string {
	switch {
	case v == Safe:
		return ifDead
	case e.vacant != "":
		return ""
	case e.family == log:
		return ifDead + "; readers keep the commits that they see now"
	case e.family == swap:
		return ifDead + " and you want the data that is visible now; scratch may hold what it replaced"
	case e.dest.table != "":
		return ""
	case e.superseded:
		return ifRerun
	case !e.holdsOutput() && e.family.deletesFirst():
		return ifAllOrNone
	case !e.holdsOutput():
		return ifDead + "; scratch holds no output"
	case e.stillStaging() && !e.touched && e.refilled == "" && !e.misplaced:
		return ifDead + ", and each partition that is staged still has all its old data"
	case len(e.waiting) == 0 && e.mayHaveSucceeded():
		return ifSucceeded
	}
	return ""
}

// mayHaveSucceeded reports whether all the output in scratch could be that of attempts that lost.
func (e *evidence) mayHaveSucceeded() bool {
	if e.pendingSets > 0 { // magic deletes the old marker first, and writes its own once all is visible
		return e.dest.marker != nil
	}
	return e.unpublished(e.output) == 0
}

// rollForward finishes a job commit that is known to have all of the job's output.
func (e *evidence) rollForward(c *script) string {
	id := e.soleID()
	if id == "" || len(e.waiting) == 0 || e.later != "" || e.contested || e.misplaced {
		return ""
	}
	if e.onlyScratch && e.mode == UnknownMode {
		return "" // the places may only look empty
	}
	when := ifKilled
	if e.family == hadoop {
		// Only job commit publishes v1's files, and a rerun would have deleted _temporary.
		if e.published == 0 || len(e.jobs) > 1 || len(e.appAttempts) > 1 {
			return ""
		}
	} else {
		when = e.makeRoom(c, id)
	}
	if when == "" || !e.moveIn(c) {
		return ""
	}
	if e.onlyScratch {
		when = ifWhole + ", and " + when
	}
	c.removeTree(e.path)
	if e.family == hadoop && e.dest.marker == nil {
		c.touch(e.dest.prefix + markerName)
	}
	return when
}

// makeRoom sets aside the files that a staged overwrite replaces. It returns the
// condition for moving the staged files in, or "" if they must stay.
func (e *evidence) makeRoom(c *script, id string) string {
	complete := e.innerMarker || e.published > 0 && !e.innerTemporary
	// At the top of Spark's staging lie files for custom locations, which only the driver knew.
	customLocation := e.family == staging && slices.ContainsFunc(e.waiting, func(m move) bool { return !strings.Contains(m.to, "/") })
	if !complete || customLocation || !e.notRerun {
		return ""
	}
	// An overwrite empties a place before it moves files in, so any beside them are a later job's.
	if e.oldBesideOwn && (e.family == staging || e.mode == Overwrite) {
		return ""
	}
	when := ifKilled
	if e.family == hive {
		// Hive stages an append and an overwrite alike, but only an append puts files beside old ones.
		switch {
		case len(e.dest.visible) == 0:
			return when + "; and if the statement gave no partition column a fixed value"
		case e.mode.keepsOldData() || e.oldBesideOwn || !e.oldInTheWay:
			return when
		case e.mode == UnknownMode && e.published == 0:
			return ""
		case e.mode == UnknownMode:
			when = ifOverwrite + ", and " + when
		}
	}
	staged := map[string]bool{}
	for _, m := range e.output {
		staged[path.Dir(m.to)] = true
	}
	var old []string
	for file := range e.dest.files() {
		if staged[path.Dir(file.Path[len(e.dest.prefix):])] && writeID(path.Base(file.Path)) != id {
			old = append(old, file.Path)
		}
	}
	if len(old) == 0 {
		return when
	}
	e.setAside(c, id, old)
	return when + "; the old files that it replaces go to " + asideName(id)
}

// moveIn publishes the waiting files, and reports false if one would replace another.
func (e *evidence) moveIn(c *script) bool {
	var moves [][2]string
	taken := make(map[string]bool, len(e.waiting))
	for _, m := range e.waiting {
		size, visible := e.dest.size(m.to)
		if taken[m.to] || visible && (size != m.from.Size || size < 0) {
			return false
		}
		taken[m.to] = true
		if !visible {
			moves = append(moves, [2]string{m.from.Path, e.dest.prefix + m.to})
		}
	}
	c.transfer(c.publish, moves)
	return true
}

// rollBack undoes an append or a first write. The files of an overwrite are all
// that is left where it wrote, so it is never rolled back.
func (e *evidence) rollBack(c *script) string {
	id := e.firstWriteID()
	if id == "" && e.published > 0 {
		id = e.soleID()
	}
	appended := e.mode.keepsOldData() || e.mode == UnknownMode && e.oldEverywhere
	if id == "" || e.family == staging || !appended || e.markerMayBeOwn() {
		return ""
	}
	when := ifDead + ", and you will run it again"
	if e.later != "" {
		when = ifDead + ", and has been or will be run again"
	}
	unfinished := slices.ContainsFunc(e.waiting, func(m move) bool {
		_, visible := e.dest.size(m.to)
		return !visible && !model.Hides(m.to)
	})
	if unfinished && e.family == hadoop && e.oldEverywhere {
		c.remove(e.dest.pathsWith(id))
	} else {
		e.setAside(c, id, e.dest.pathsWith(id))
		when = strings.Replace(when, ifDead, "the job failed", 1) + "; its visible files go to " + asideName(id)
	}
	c.removeTree(e.path)
	return when
}

// markerMayBeOwn reports whether _SUCCESS may stand for this job, whose scratch
// is then only what a late attempt or a failed cleanup left.
func (e *evidence) markerMayBeOwn() bool {
	marker := e.dest.marker
	switch {
	case marker == nil || e.family == hive || before(marker.Time, e.publishedTimes.newest):
		return false
	case e.manifest || e.family == magic: // these delete the old marker first
		return true
	}
	return before(e.publishedTimes.newest, marker.Time) || e.mayHaveSucceeded()
}

func (e *evidence) setAside(c *script, id string, files []string) {
	var moves [][2]string
	for _, file := range files {
		moves = append(moves, [2]string{file, e.dest.prefix + asideName(id) + "/" + file[len(e.dest.prefix):]})
	}
	c.transfer(c.move, moves)
}
