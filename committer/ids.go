package committer

import (
	"fmt"
	"strconv"
	"strings"
)

// JobID is Hadoop's job id, such as job_20190801032358_0020. Spark puts a time
// in Tracker, and its stage or RDD in Number.
type JobID struct {
	Tracker string
	Number  int
}

// TaskID is Hadoop's task id, such as task_20190801032358_0020_m_000093.
type TaskID struct {
	Job    JobID
	Reduce bool
	Number int
}

// AttemptID is Hadoop's task attempt id, such as
// attempt_20190801032358_0020_m_000093_7683.
type AttemptID struct {
	Task   TaskID
	Number int
}

// idSize is room for a usual id, so that printing one allocates only its string.
const idSize = 64

func (j JobID) String() string {
	return string(j.appendTo(append(make([]byte, 0, idSize), "job_"...)))
}

func (t TaskID) String() string {
	return string(t.appendTo(append(make([]byte, 0, idSize), "task_"...)))
}

func (a AttemptID) String() string {
	b := a.Task.appendTo(append(make([]byte, 0, idSize), "attempt_"...))
	return string(appendPadded(append(b, '_'), a.Number, 1))
}

func (j JobID) appendTo(b []byte) []byte {
	return appendPadded(append(append(b, j.Tracker...), '_'), j.Number, 4)
}

func (t TaskID) appendTo(b []byte) []byte {
	kind := "_m_"
	if t.Reduce {
		kind = "_r_"
	}
	return appendPadded(append(t.Job.appendTo(b), kind...), t.Number, 6)
}

// appendPadded appends n with at least width digits.
func appendPadded(b []byte, n, width int) []byte {
	limit := 1
	for range width - 1 {
		limit *= 10
		if 0 <= n && n < limit {
			b = append(b, '0')
		}
	}
	return strconv.AppendInt(b, int64(n), 10)
}

// ParseJobID reads what JobID.String prints.
func ParseJobID(s string) (JobID, error) {
	id, err := parseID(s, "job_20190801032358_0020")
	return id.Task.Job, err
}

// ParseTaskID reads what TaskID.String prints.
func ParseTaskID(s string) (TaskID, error) {
	id, err := parseID(s, "task_20190801032358_0020_m_000093")
	return id.Task, err
}

// ParseAttemptID reads what AttemptID.String prints.
func ParseAttemptID(s string) (AttemptID, error) {
	return parseID(s, "attempt_20190801032358_0020_m_000093_7683")
}

// parseID reads an id with the prefix and the number of fields of example.
func parseID(s, example string) (AttemptID, error) {
	fields := strings.Split(s, "_")
	want := strings.Split(example, "_")
	ok := len(fields) == len(want) && fields[0] == want[0] && fields[1] != ""
	number := func(i int) int {
		if i >= len(fields) {
			return 0
		}
		n, err := strconv.ParseUint(fields[i], 10, 31) // a Java int
		ok = ok && err == nil
		return int(n)
	}
	id := AttemptID{TaskID{Job: JobID{Number: number(2)}, Number: number(4)}, number(5)}
	if len(fields) > 3 {
		id.Task.Reduce = fields[3] == "r"
		ok = ok && (id.Task.Reduce || fields[3] == "m")
	}
	if !ok {
		return AttemptID{}, fmt.Errorf("%q is not an id like %s", s, example)
	}
	id.Task.Job.Tracker = fields[1]
	return id, nil
}
