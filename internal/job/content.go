package job

import (
	"strconv"
	"strings"

	"github.com/commitcheck/commitcheck/committer"
)

// Committers rename files, so each file's content says who wrote it. For instance,
// "rows j1 t0 a1 f0." is file 0 of attempt 1 of task 0 of the first job. The full
// stop shows that it is whole.
const (
	contentPrefix = "rows"
	contentFields = "jtaf"
)

// oldFiles is how many files a destination that is not new starts with.
const oldFiles = 2

// fileKind is what a file's content shows it to be.
type fileKind uint8

const (
	strayFile  fileKind = iota // nothing that a job was meant to write
	tornFile                   // half-written
	oldFile                    // there before the job
	outputFile                 // a whole file of some attempt
)

// fileID is a file as recognised by its content.
type fileID struct {
	kind fileKind
	// attempt wrote it, if it is output.
	attempt attemptID
	// index numbers it among the attempt's files, or among the old ones.
	index int
	// misplaced says that it lies in the wrong directory.
	misplaced bool
}

func oldContent(i int) string { return [oldFiles]string{"rows old 0.", "rows old 1."}[i] }

func (s *shape) content(a attemptID, file int) []byte {
	if s.sameBytes {
		a.number = 0
	}
	b := append(make([]byte, 0, 32), contentPrefix...)
	for i, n := range [...]int{a.job + 1, a.task, a.number, file} {
		b = append(b, ' ', contentFields[i])
		b = strconv.AppendInt(b, int64(n), 10)
	}
	return append(b, '.')
}

func (s *shape) partition(task, file int) string {
	if s.partitions == 0 {
		return ""
	}
	return "p=" + strconv.Itoa((task+file)%s.partitions)
}

// oldPartition puts one old file where the job writes, and one where it does not.
func (s *shape) oldPartition(i int) string {
	if s.partitions == 0 {
		return ""
	}
	return "p=" + strconv.Itoa(i*s.partitions)
}

// file names one of an attempt's files as Spark would.
func (j *Job) file(t committer.Task, r role, file int) committer.File {
	task := strconv.Itoa(r.task)
	padding := "00000"[min(len(task), 5):]
	name := "part-" + padding + task + "-" + t.WriteID + "-f" + strconv.Itoa(file)
	if j.Setup.Names == "distinct" {
		name += "-a" + strconv.Itoa(j.number(r))
	}
	return committer.File{Partition: j.shape.partition(r.task, file), Name: name, Bucket: r.task*j.Setup.Files + file}
}

// recognise says what a file is. dir is its directory as the reader understands it.
func (s *shape) recognise(dir, data string) fileID {
	for i := range s.replaced {
		if data == oldContent(i) {
			return fileID{kind: oldFile, index: i, misplaced: dir != s.oldPartition(i)}
		}
	}
	a, index, whole := parseContent(data)
	if whole && a.job >= 0 && a.job < s.jobs && a.task < s.tasks && a.number < s.attempts && index < s.filesOf(a.task) {
		return fileID{kind: outputFile, attempt: a, index: index, misplaced: dir != s.partition(a.task, index)}
	}
	if IsData(data) || strings.HasPrefix(contentPrefix, data) {
		return fileID{kind: tornFile}
	}
	return fileID{kind: strayFile}
}

// IsData reports whether a file's content is, or starts as, that of old data or output.
func IsData(content string) bool { return strings.HasPrefix(content, contentPrefix+" ") }

// parseContent is the inverse of shape.content.
func parseContent(data string) (a attemptID, file int, whole bool) {
	rest, ok := strings.CutPrefix(data, contentPrefix)
	var n [len(contentFields)]int
	for i := 0; ok && i < len(n); i++ {
		n[i], rest, ok = cutField(rest, contentFields[i])
	}
	return attemptID{n[0] - 1, n[1], n[2]}, n[3], ok && rest == "."
}

// cutField takes a space, the letter and a number without leading zeros off the front of s.
func cutField(s string, letter byte) (n int, rest string, ok bool) {
	const maxDigits = 9 // so that n cannot overflow
	if len(s) < 3 || s[0] != ' ' || s[1] != letter {
		return 0, s, false
	}
	s = s[2:]
	digits := 0
	for digits < min(len(s), maxDigits) && '0' <= s[digits] && s[digits] <= '9' {
		n = 10*n + int(s[digits]-'0')
		digits++
	}
	return n, s[digits:], digits == 1 || digits > 1 && s[0] != '0'
}
