package scenarios

import (
	"cmp"
	"strings"
)

// The stores, for [Setup] and properties.Crash. These constants and those below
// are untyped, so the fields also take string variables. Package model has the readers'.
const (
	HDFS       = "hdfs"
	Local      = "local"
	S3         = "s3"
	GCS        = "gcs"
	S3Eventual = "s3-eventual"
)

// The write modes, for Setup.Dest.
const (
	New       = "new"
	Append    = "append"
	Overwrite = "overwrite"
)

// The faults. [Faults] joins several.
const (
	Kill       = "kill"
	Error      = "error"
	LostAck    = "lost-ack"
	Late       = "late"
	LostReport = "lost-report"
	Zombie     = "zombie"
	Restart    = "restart"
	Power      = "power"
	AllFaults  = "all"
)

// Faults returns the value of Setup.Faults that turns on just these faults, which may be none.
func Faults(faults ...string) string { return cmp.Or(strings.Join(faults, ","), "none") }
