package inspect

import "strings"

const temporaryName = "_temporary"

// family is a group of committers that name their scratch directory alike.
type family int

const (
	notScratch family = iota
	hadoop            // v1, v2 and manifest
	staging           // Spark's dynamic partition overwrite
	hive
	magic
	swap // lies beside its destination
	log
)

// atomic reports whether the family publishes in one step.
func (f family) atomic() bool { return f == swap || f == log }

// deletesFirst reports whether an overwrite with this family deletes the old data before the job begins.
func (f family) deletesFirst() bool { return f == hadoop || f == magic }

func familyOf(name string) family {
	switch {
	case name == temporaryName:
		return hadoop
	case strings.HasPrefix(name, ".spark-staging-"):
		return staging
	case strings.HasPrefix(name, ".hive-staging"):
		return hive
	case name == "__magic" || strings.HasPrefix(name, "__magic_job-"):
		return magic
	case swapTarget(name) != "":
		return swap
	case strings.HasPrefix(name, "_staging@"):
		return log
	}
	return notScratch
}

// swapTarget returns NAME if name is .NAME.swap@ID, and otherwise "".
func swapTarget(name string) string {
	if strings.HasPrefix(name, ".") {
		if i := strings.LastIndex(name, ".swap@"); i > 1 {
			return name[1:i]
		}
	}
	return ""
}

// jobOf returns the tracker and job number in a task or attempt id.
func jobOf(id string) string {
	_, id, _ = strings.Cut(id, "_")
	job, _, _ := strings.Cut(id, "_m_")
	job, _, _ = strings.Cut(job, "_r_")
	return "job_" + job
}

func isNumber(s string) bool { return strings.Trim(s, "0123456789") == "" }

// looksLikeDirectory tells an empty directory in scratch from a file, by name.
func looksLikeDirectory(name string) bool {
	for _, prefix := range []string{"task_", "attempt_", "job", "app-attempt-"} {
		if strings.HasPrefix(name, prefix) && !strings.Contains(name, ".") {
			return true
		}
	}
	return isNumber(name) || strings.Contains(name, "-ext-") || looksLikePartition(name) ||
		name == temporaryName || name == "tasks" || name == "manifests" || name == "__base" || name == "draft" || name == "stage" || name == "fenced"
}

func looksLikePartition(name string) bool { return strings.Contains(name, "=") && writeID(name) == "" }

// columnsOf takes the values out of a directory's path: a=1/b=2/ gives a/b/.
func columnsOf(dir string) string {
	var columns strings.Builder
	for name := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		column, _, _ := strings.Cut(name, "=")
		columns.WriteString(column + "/")
	}
	return columns.String()
}

func isBookkeeping(name string) bool {
	return strings.HasPrefix(name, markerName) || strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".crc") ||
		strings.Contains(name, "-manifest.json") || strings.HasSuffix(name, ".pendingset") || name == logRecordName
}

// sparkWriteID returns the id in a name of Spark's form, part-<task>-<id>...
// Other writers put a UUID in names too, but may draw a new one for each file.
func sparkWriteID(name string) string {
	rest, ok := strings.CutPrefix(name, "part-")
	task, rest, _ := strings.Cut(rest, "-")
	if id := writeID(name); ok && isNumber(task) && strings.HasPrefix(rest, id) {
		return id
	}
	return ""
}
