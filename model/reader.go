package model

import "strings"

// MarkerName is the file by which a job announces its success.
const MarkerName = "_SUCCESS"

// Reader is a way to find the files of a destination.
type Reader string

// The readers. They are untyped, so they also fit a field that takes a string.
const (
	// Listing takes every file that [Hides] does not hide, as Spark does.
	Listing = "listing"
	// Marker is Listing, but takes nothing until [MarkerName] exists.
	Marker = "marker"
	// Glob takes every data file, hidden or not, and no other, as
	// DuckDB's **/*.parquet does.
	Glob = "glob"
)

// Sees reports whether r takes the file at the slash-separated path rel beneath
// the destination. The caller says whether it is a data file: one that a pattern
// such as *.parquet matches.
func (r Reader) Sees(rel string, isData bool) bool {
	if r == Glob {
		return isData
	}
	return !Hides(rel)
}

// Waits reports whether r takes nothing yet, whatever the destination holds.
func (r Reader) Waits(markerExists bool) bool {
	return r == Marker && !markerExists
}

// Hides reports whether a reader that lists a destination skips the
// slash-separated path rel beneath it, and so all that is beneath rel.
//
// The rule is Spark's (HadoopFSUtils.shouldFilterOutPathName and
// PartitioningAwareFileIndex.isDataPath). An element is hidden if it starts with
// ".", if it starts with "_" and is not a partition such as _day=1, or if it ends
// with "._COPYING_", as an unfinished hadoop fs -put does. Spark lists Parquet's
// _metadata and _common_metadata but does not read them as data, so they are
// hidden too, even as directories, which Spark would enter.
//
// Hadoop's FileInputFormat and Hive's FileUtils look only at the first
// character: they skip _day=1, and take a file that ends with "._COPYING_".
func Hides(rel string) bool {
	for name := range strings.SplitSeq(rel, "/") {
		if hidesName(name) {
			return true
		}
	}
	return false
}

func hidesName(name string) bool {
	return strings.HasPrefix(name, ".") ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=") ||
		strings.HasSuffix(name, "._COPYING_")
}
