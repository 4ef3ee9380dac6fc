package job

import (
	"strings"

	"github.com/commitcheck/commitcheck/internal/store"
	"github.com/commitcheck/commitcheck/model"
)

// Dest is where every simulated job writes.
const Dest = "/out"

const markerPath = Dest + "/" + model.MarkerName

// sees reports whether the reader takes the file at path, unless it is waiting.
func sees(reader model.Reader, path string, isData bool) bool {
	rel, inDest := strings.CutPrefix(path, Dest+"/")
	// A simulated job's names have no suffix, so a pattern matches all that is not hidden.
	return inDest && reader.Sees(rel, isData || reader == model.Glob && !model.Hides(rel))
}

// isListed reports whether a listing of the destination shows path.
func isListed(path string) bool { return sees(model.Listing, path, false) }

// isDataFile reports whether **/*.parquet would match a file. Simulated files have
// no suffix, so it goes by their content, and by the name of an empty one.
func isDataFile(path, data string, f fileID) bool {
	_, name := store.Split(path)
	if strings.HasSuffix(name, ".parquet") {
		return true
	}
	return f.kind != strayFile && (data != "" || strings.HasPrefix(name, "part-"))
}

// takes reports whether the setup's reader takes a file, unless it is waiting.
func (j *Job) takes(path, data string, f fileID) bool {
	return sees(j.reader, path, isDataFile(path, data, f))
}

// couldTake reports whether the setup's reader would take a data file at or beneath path.
func (j *Job) couldTake(path string) bool {
	return store.Within(Dest, path) || sees(j.reader, path, true)
}

func (j *Job) inScratch(path string) bool {
	for _, root := range j.Scratch {
		if store.Within(path, root) {
			return true
		}
	}
	return false
}

// identify says what a file is. Its directory beneath Dest is its partition.
func (j *Job) identify(path, data string) fileID {
	rel := strings.TrimPrefix(path, Dest+"/")
	dir := rel[:max(strings.LastIndexByte(rel, '/'), 0)]
	return j.shape.recognise(dir, data)
}

// needsUser reports whether the file is an orphan unless a reader uses it. The
// marker and old data never are.
func needsUser(path string, f fileID) bool {
	return path != markerPath && (f.kind != oldFile || !isListed(path))
}

// observed reports whether a file at or beneath path could count in a tally,
// other than by being old data.
func (j *Job) observed(path string) bool {
	switch {
	case path == markerPath, j.tracksCleanup && !j.inScratch(path):
		return true
	case j.ownReader != nil && !j.tracksOldData: // its read set says what it observes
		return store.Within(Dest, path)
	}
	return j.couldTake(path)
}
