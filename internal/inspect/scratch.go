package inspect

import (
	"path"
	"strings"

	"github.com/commitcheck/commitcheck/internal/inspect/listing"
)

// scratch is one scratch directory, and what the names in it give away.
type scratch struct {
	path   string
	family family
	dest   *destination
	self   *listing.Entry // the directory's own entry, if the listing has one
	last   *listing.Entry // the last entry in the listing that is, or is beneath, the directory

	// output has the data files, committed or not.
	output []move
	// waiting has the files that job commit has yet to move, checksums too.
	waiting []move
	// pendingSets counts magic's committed tasks, whose files are uploads that no listing shows.
	pendingSets int
	// ids has every UUID in a name here. A visible file that carries one is this job's.
	ids map[string]bool
	// jobs has, for each job seen, the write id of each of its data files;
	// "" stands for a name that has none.
	jobs map[string]map[string]bool

	attempts    map[string]bool // true if the directory holds data
	tasks       map[string]bool // committed; true if the directory still holds data
	appAttempts map[string]bool
	manifest    bool // the layout is ManifestCommitter's
	commitBegun bool // swap and log

	// Spark's staging and Hive's run a whole Hadoop job inside scratch.
	innerTemporary bool // that job's _temporary is here
	innerMarker    bool // that job's _SUCCESS is here
	hiveResult     bool // Hive's -ext- directory is here

	entryTimes span // of all the entries
	fileTimes  span // of the files alone: object stores make up the times of directories
}

// move is a file in scratch and its path beneath the destination.
type move struct {
	from *listing.Entry
	to   string
}

func newScratch(dir string, f family) *scratch {
	s := &scratch{
		path: dir, family: f, ids: map[string]bool{}, jobs: map[string]map[string]bool{},
		attempts: map[string]bool{}, tasks: map[string]bool{}, appAttempts: map[string]bool{},
	}
	s.noteID(path.Base(dir))
	return s
}

func (s *scratch) destinationPrefix() string {
	prefix, name := path.Split(s.path)
	if s.family == swap {
		return prefix + swapTarget(name) + "/"
	}
	return prefix
}

func (s *scratch) noteID(name string) {
	if id := writeID(name); id != "" {
		s.ids[id] = true
	}
}

// position is what the path of an entry says about it.
type position struct {
	job string
	// target is the entry's path beneath the destination, if the layout gives it.
	target []string
	// committed says that job commit is to move the entry there.
	committed bool
}

// add takes the scratch directory itself, or an entry beneath it.
func (s *scratch) add(e *listing.Entry) {
	s.last = e
	s.entryTimes.add(e.Time)
	if e.Path == s.path {
		s.self = e
		return
	}
	rel := strings.Split(e.Path[len(s.path)+1:], "/")
	name := rel[len(rel)-1]
	s.noteID(name)
	isFile := e.Kind == listing.File || e.Kind == listing.Leaf && !looksLikeDirectory(name)
	isData := isFile && !isBookkeeping(name)
	if isFile {
		s.fileTimes.add(e.Time)
	}
	at := s.locate(rel, isData)
	if len(at.target) == 0 {
		at.target = partitionAndName(rel)
		at.committed = false
	}
	m := move{e, lastElements(e.Path, at.target)}
	if isData {
		s.output = append(s.output, m)
	}
	if at.committed && (isData || isFile && checksumOf(name) != "") {
		s.waiting = append(s.waiting, m)
	}
	id := sparkWriteID(name)
	if s.family.atomic() {
		if len(rel) < 3 {
			return // an attempt's file gets its name only in the stage
		}
		s.commitBegun = true
		if id != writeID(path.Base(s.path)) {
			id = "" // after an exchange, the stage holds the old data
		}
	}
	if (at.job != "" || isData) && s.jobs[at.job] == nil {
		s.jobs[at.job] = map[string]bool{}
	}
	if isData {
		s.jobs[at.job][id] = true
	}
}

// lastElements joins names, which are the last elements of p, without a copy.
func lastElements(p string, names []string) string {
	size := len(names) - 1
	for _, name := range names {
		size += len(name)
	}
	return p[len(p)-size:]
}

// partitionAndName returns the end of rel: a name, and the column=value directories that hold it.
func partitionAndName(rel []string) []string {
	start := len(rel) - 1
	for start > 0 && strings.Contains(rel[start-1], "=") {
		start--
	}
	return rel[start:]
}

// locate reads a path beneath the scratch directory.
func (s *scratch) locate(rel []string, isData bool) position {
	switch {
	case s.family == hadoop:
		return s.locateInTemporary(rel, isData)
	case s.family == staging:
		return s.locateInStage(rel, isData)
	case s.family == hive && strings.HasPrefix(rel[0], "-ext-"):
		s.hiveResult = true
		return s.locateInStage(rel[1:], isData)
	case s.family == magic:
		if name := rel[len(rel)-1]; strings.HasSuffix(name, ".pendingset") {
			s.tasks[name] = true
			s.pendingSets++
		} else if len(rel) > 2 && rel[1] == "tasks" {
			s.attempts[rel[2]] = true
		}
		return position{job: rel[0]}
	}
	return position{}
}

// locateInStage reads a path beneath a directory that a Hadoop job has as its destination.
func (s *scratch) locateInStage(rel []string, isData bool) position {
	switch {
	case len(rel) == 0:
		return position{}
	case rel[0] == temporaryName:
		s.innerTemporary = true
		at := s.locateInTemporary(rel[1:], isData)
		at.committed = false
		return at
	case rel[0] == markerName:
		s.innerMarker = true
	}
	return position{target: rel, committed: true}
}

// locateInTemporary reads a path beneath _temporary.
func (s *scratch) locateInTemporary(rel []string, isData bool) position {
	if len(rel) == 0 {
		return position{}
	}
	if !isNumber(rel[0]) { // <job>/<app attempt>/{tasks,manifests}
		s.manifest = s.manifest || len(rel) > 1 && isNumber(rel[1])
		s.noteID(rel[0])
		if len(rel) > 3 && rel[2] == "tasks" {
			s.attempts[rel[3]] = s.attempts[rel[3]] || isData
			return position{job: rel[0], target: rel[4:]}
		}
		if len(rel) > 3 && strings.HasSuffix(rel[3], "-manifest.json") {
			s.tasks[rel[3]] = true
		}
		return position{job: rel[0]}
	}
	s.appAttempts[rel[0]] = true
	switch {
	case len(rel) > 2 && rel[1] == temporaryName: // <app attempt>/_temporary/<attempt>
		s.attempts[rel[2]] = s.attempts[rel[2]] || isData
		return position{job: jobOf(rel[2]), target: rel[3:]}
	case len(rel) > 1 && rel[1] != temporaryName: // <app attempt>/<task>
		s.tasks[rel[1]] = s.tasks[rel[1]] || isData
		return position{job: jobOf(rel[1]), target: rel[2:], committed: true}
	}
	return position{}
}

func (s *scratch) holdsOutput() bool { return len(s.output)+s.pendingSets > 0 }

// ready reports whether all the output was staged, so that old data may be going.
// Hive itself writes no marker: it renames its result into place.
func (s *scratch) ready() bool { return s.innerMarker || s.hiveResult && !s.innerTemporary }

// stillStaging reports whether a job that stages its output seems not to have staged it all.
func (s *scratch) stillStaging() bool {
	return s.innerTemporary && !s.innerMarker || s.family == hive && !s.hiveResult
}

// mayBeReplacing reports whether a job that stages its output may have begun to delete old data.
func (s *scratch) mayBeReplacing() bool {
	switch {
	case s.ready():
		return true
	case s.family != staging && !s.hiveResult:
		return false
	case !s.innerTemporary:
		return true
	}
	// Markers and cleanup can both be off, so only a task that is still to be merged proves that staging is unfinished.
	return len(s.waiting) > 0 && !anyIs(s.tasks, true)
}

// identified reports whether every job here can be recognised in visible names:
// it has data files, and they all carry the same write id.
func (s *scratch) identified() bool {
	for _, ids := range s.jobs {
		if len(ids) != 1 || ids[""] {
			return false
		}
	}
	return len(s.jobs) > 0
}

// soleID returns the write id if all here is known to be one write's, or "".
func (s *scratch) soleID() string {
	if !s.identified() {
		return ""
	}
	only := ""
	for _, ids := range s.jobs {
		for id := range ids {
			if only != "" && id != only {
				return ""
			}
			only = id
		}
	}
	return only
}

func anyIs(m map[string]bool, want bool) bool {
	for _, value := range m {
		if value == want {
			return true
		}
	}
	return false
}
