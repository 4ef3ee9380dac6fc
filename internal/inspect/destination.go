package inspect

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/internal/inspect/listing"
	"github.com/commitcheck/commitcheck/model"
)

const (
	markerName    = model.MarkerName
	logRecordName = "commit.json"
)

// destination is what lies in and beneath a directory, scratch apart.
type destination struct {
	prefix    string // ends in a slash, or is empty
	visible   []*listing.Entry
	checksums []*listing.Entry            // Hadoop's .name.crc files, beside visible ones
	byID      map[string][]*listing.Entry // both of those, by the write id in their names
	sizes     map[string]int64            // see size
	// writes has the times of the visible files, by directory beneath the destination and then by write id.
	writes   map[string]map[string]*span
	newest   *listing.Entry // of those files
	dirs     []string       // the visible directories beneath the destination
	dirTimes span
	marker   *listing.Entry
	unlisted string // a link that may hide visible files
	table    string // the table format whose log is here
}

var tableLogs = map[string]string{"_delta_log": "Delta Lake", ".hoodie": "Hudi", "_spark_metadata": "Spark's streaming file sink"}

func newDestination(prefix string) *destination {
	return &destination{prefix: prefix, writes: map[string]map[string]*span{}, byID: map[string][]*listing.Entry{}}
}

// wholeListing takes the deepest directory that holds all of l as the destination.
func wholeListing(l *listing.Listing) *destination {
	d := newDestination(commonPrefix(l.Entries))
	for i := range l.Entries {
		if e := &l.Entries[i]; strings.HasPrefix(e.Path, d.prefix) {
			d.add(e)
		}
	}
	return d
}

func commonPrefix(entries []listing.Entry) string {
	prefix, _ := path.Split(entries[0].Path)
	if entries[0].Kind == listing.Dir {
		prefix = entries[0].Path + "/"
	}
	for _, e := range entries {
		for !strings.HasPrefix(e.Path, prefix) && (e.Kind != listing.Dir || e.Path+"/" != prefix) {
			prefix, _ = path.Split(prefix[:len(prefix)-1])
		}
	}
	return prefix
}

func (d *destination) name() string {
	if d.prefix == "" {
		return "."
	}
	return d.prefix
}

func (d *destination) add(e *listing.Entry) {
	rel := e.Path[len(d.prefix):]
	top, _, _ := strings.Cut(rel, "/")
	if table, ok := tableLogs[top]; ok {
		d.table = table
	}
	if inLog, ok := strings.CutPrefix(rel, "_log/"); ok {
		// What the log committer has moved beside a record is visible to its reader.
		if _, rest, _ := strings.Cut(inLog, "/"); rest == logRecordName {
			d.table = "log"
		} else if data, ok := strings.CutPrefix(rest, "data/"); ok {
			rel = data
		}
	} else if strings.HasPrefix(rel, "_data/@") {
		d.table = "log"
	}
	dir, name := path.Split(rel)
	id := writeID(name)
	switch {
	case model.Hides(dir):
		return
	case e.Kind == listing.Dir || e.Kind == listing.Leaf && looksLikePartition(name) && !strings.Contains(name, "."):
		if !model.Hides(name) {
			d.dirs = append(d.dirs, rel)
			d.dirTimes.add(e.Time)
		}
		return
	case rel == markerName:
		d.marker = e
		return
	case checksumOf(name) != "":
		d.checksums = append(d.checksums, e)
	case model.Hides(name):
		return
	case e.Kind == listing.Unlisted:
		d.unlisted = e.Path
		return
	default:
		d.addVisible(e, dir, id)
	}
	if id != "" {
		d.byID[id] = append(d.byID[id], e)
	}
}

func (d *destination) addVisible(e *listing.Entry, dir, id string) {
	d.visible = append(d.visible, e)
	if d.newest == nil || e.Time > d.newest.Time {
		d.newest = e
	}
	if d.writes[dir] == nil {
		d.writes[dir] = map[string]*span{}
	}
	times := d.writes[dir][id]
	if times == nil {
		times = &span{}
		d.writes[dir][id] = times
	}
	times.add(e.Time)
}

// placeName returns the path of a directory beneath the destination, for people.
func (d *destination) placeName(dir string) string {
	return cmp.Or(strings.TrimSuffix(d.prefix+dir, "/"), d.name())
}

// hasColumns reports whether all that is visible fits a table with these partition columns.
func (d *destination) hasColumns(columns string) bool {
	for dir := range d.writes {
		if columnsOf(dir) != columns {
			return false
		}
	}
	return !slices.ContainsFunc(d.dirs, func(dir string) bool { return !strings.HasPrefix(columns, columnsOf(dir)) })
}

// checksumOf returns the visible name that a checksum file belongs to, or "".
func checksumOf(name string) string {
	file, dotted := strings.CutPrefix(name, ".")
	file, isChecksum := strings.CutSuffix(file, ".crc")
	if !dotted || !isChecksum || model.Hides(file) {
		return ""
	}
	return file
}

// writeID returns the last UUID in name, which is where Spark puts its write id.
func writeID(name string) string {
	const size = 36
	for end := len(name); end >= size; end-- {
		s := name[end-size : end]
		if s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-' && strings.Count(s, "-") == 4 &&
			strings.Trim(s, "0123456789abcdefABCDEF-") == "" {
			return s
		}
	}
	return ""
}

// pathsWith returns the visible files, and their checksums, that carry id.
func (d *destination) pathsWith(id string) (paths []string) {
	for _, e := range d.byID[id] {
		paths = append(paths, e.Path)
	}
	return paths
}

// files yields the visible files and their checksums.
func (d *destination) files() iter.Seq[*listing.Entry] {
	return slices.Values(slices.Concat(d.visible, d.checksums))
}

// size looks up one of files by its path beneath the destination.
func (d *destination) size(rel string) (int64, bool) {
	if d.sizes == nil {
		d.sizes = make(map[string]int64, len(d.visible)+len(d.checksums))
		for e := range d.files() {
			d.sizes[e.Path[len(d.prefix):]] = e.Size
		}
	}
	size, ok := d.sizes[rel]
	return size, ok
}

// orphanChecksum returns a missing file whose checksum remains, or "".
func (d *destination) orphanChecksum() string {
	for _, e := range d.checksums {
		dir, name := path.Split(e.Path[len(d.prefix):])
		if _, ok := d.size(dir + checksumOf(name)); !ok {
			return d.prefix + dir + checksumOf(name)
		}
	}
	return ""
}

// newerThanMarker returns a visible file that was written after _SUCCESS, or "".
func (d *destination) newerThanMarker() string {
	if d.marker == nil || d.newest == nil || d.newest.Time <= d.marker.Time {
		return ""
	}
	return d.newest.Path
}
