package store

import "github.com/commitcheck/commitcheck/internal/feature"

// Profile selects the rules of a real store.
type Profile uint8

// The profiles. docs/stores.md gives their rules.
const (
	HDFS Profile = iota
	Local
	S3
	GCS
	S3Eventual
)

// Profiles lists every profile.
var Profiles = []Profile{HDFS, Local, S3, GCS, S3Eventual}

var profileNames = [...]string{"hdfs", "local", "s3", "gcs", "s3-eventual"}

func (p Profile) String() string { return profileNames[p] }

// Objects reports whether p is an object store.
func (p Profile) Objects() bool { return p >= S3 }

// Supports reports whether p has a feature. It panics if there is none of that name.
func (p Profile) Supports(name string) bool {
	switch name {
	case feature.HadoopVerbs:
		return p != Local
	case feature.AtomicFileRename:
		return !p.Objects() || p == GCS
	case feature.AtomicDirRename:
		return !p.Objects()
	case feature.Exchange, feature.Sync:
		return p == Local
	case feature.WholeObjects, feature.Uploads:
		return p.Objects()
	case feature.ConsistentListing:
		return p != S3Eventual
	}
	feature.MustBeKnown(name)
	return false
}
