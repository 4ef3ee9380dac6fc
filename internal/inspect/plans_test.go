package inspect

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// outcome is the verdict on a listing, and the names of its first finding's plans.
func outcome(r *Report) string {
	return strings.Join(append([]string{string(r.DeletingScratch)}, r.Findings[0].planNames()...), " ")
}

func sample(t *testing.T, name string) string {
	text, err := os.ReadFile("testdata/" + name + ".txt")
	testenv.Must(t, err)
	return string(text)
}

// timed is paths in the form of hdfs dfs. Each name comes after its hour and a space.
func timed(lines ...string) string {
	var b strings.Builder
	for _, line := range lines {
		hour, name, _ := strings.Cut(line, " ")
		name = strings.TrimSuffix(paths(name), "\t1\n")
		mode := map[bool]string{true: "drwxr-xr-x", false: "-rw-r--r--"}[strings.HasSuffix(name, "/")]
		fmt.Fprintf(&b, "%s 3 a b 1 2026-01-02 %02s:00 /t/%s\n", mode, hour, name)
	}
	return b.String()
}

func TestVerdictsAndPlans(t *testing.T) {
	const hiveResult = ".hive-staging_hive_1/-ext-10000/"
	const later = "part-00000-33333333-3333-4333-8333-333333333333"
	for _, c := range []struct {
		name, listing string
		mode          Mode
		want          string
	}{
		{"an emptied partition, or a new one", sample(t, "partition-overwrite"), UnknownMode, "unknown"},
		{"a new partition", sample(t, "partition-overwrite"), Append, "safe clean-up"},
		{"an emptied partition", sample(t, "partition-overwrite"), Overwrite, "unsafe"},
		{"only scratch", sample(t, "s3-only-scratch"), UnknownMode, "unknown"},
		{"only scratch of a first write", sample(t, "s3-only-scratch"), FirstWrite, "safe clean-up"},
		{"only scratch, without files", "2026-01-02 03:04:05 0 t/_temporary/0/\n", UnknownMode, "unknown clean-up"},
		{"only staging, and the rest may be unlisted", paths("t/STAGE/_SUCCESS", "t/STAGE/p=1/NEW"), UnknownMode, "unsafe"},
		{"only staging, after an overwrite", paths("t/STAGE/_SUCCESS", "t/STAGE/p=1/NEW"), Overwrite, "unsafe roll-forward"},
		{"died in setup, in an empty directory", timed("1 _temporary/", "1 _temporary/0/"), UnknownMode, "safe clean-up"},
		{"the same, in a form that may begin in scratch", paths("_temporary/", "_temporary/0/"), FirstWrite, "safe clean-up"},
		{"not recursive", sample(t, "not-recursive"), Append, "unknown"},
		{"not recursive, from find", "t\nt/_SUCCESS\nt/_temporary\nt/day=1\n", Append, "unknown"},
		{"not recursive, with scratch out of sight", "gs://b/t/day=1/\ngs://b/t/day=2/\n", UnknownMode, "unknown"},
		{"stops short of the files", paths("_temporary/", "_temporary/0/", "a=1/", "a=1/b=1/"), Append, "unknown clean-up"},
		{"a rerun has succeeded", sample(t, "stale-staging"), UnknownMode, "unknown clean-up"},
		{"a rerun may have succeeded", paths("p=1/OLD", "STAGE/_SUCCESS", "STAGE/p=1/NEW"), UnknownMode, "unknown"},
		{"there was no rerun", timed("1 p=1/OLD", "2 STAGE/_SUCCESS", "2 STAGE/p=1/NEW"), UnknownMode, "unknown roll-forward"},
		{"a later job appended", timed("1 p=1/OLD", "3 p=1/"+later, "2 STAGE/_SUCCESS", "2 STAGE/p=1/NEW"), UnknownMode, "unknown"},
		{"a later job wrote one of two partitions", timed("3 p=1/"+later, "2 STAGE/_SUCCESS", "2 STAGE/p=1/NEW", "2 STAGE/p=2/NEW"), UnknownMode, "unsafe"},
		{"S3A dates directories now", timed("3 p=1/"+later, "9 STAGE/", "2 STAGE/_SUCCESS", "2 STAGE/p=1/NEW"), UnknownMode, "unknown clean-up"},
		{"a later job filled the empty place", timed("3 p=1/"+later, "2 TASK0/p=1/NEW"), UnknownMode, "unknown clean-up"},
		{"another job wrote while this one was staging", timed("2 STAGE/p=1/NEW", "3 p=1/"+later, "4 STAGE/_SUCCESS"), UnknownMode, "unknown"},
		{"another job filled the empty place meanwhile", timed("2 TASK0/p=1/NEW-a", "3 p=1/"+later, "4 TASK1/p=1/NEW-b"), UnknownMode, "unknown"},
		{"another job's files beside those that moved in", paths("p=0/NEW", "p=1/NEW-a", "p=1/"+later, "STAGE/_SUCCESS", "STAGE/p=1/NEW-b"), UnknownMode, "unsafe"},
		{"staged with markers off, old data gone", paths("p=0/OLD", "STAGE/p=1/NEW"), UnknownMode, "unknown"},
		{"died in setup", sample(t, "old-table-without-marker"), UnknownMode, "safe clean-up"},
		{"too old for a first write", sample(t, "old-table-without-marker"), FirstWrite, "safe clean-up"},
		{"died in setup, without times", paths("p=0/OLD", "_temporary/0/"), Append, "unknown clean-up"},
		{"a copy, with recent directories", timed("9 _temporary/", "9 _temporary/0/", "9 p=0/", "1 p=0/NEW"), UnknownMode, "unknown clean-up"},
		{"v2 nearly cleaned up", timed("9 _temporary/", "1 p=0/", "1 p=0/NEW"), UnknownMode, "unknown clean-up"},
		{"v2 between tasks", timed("1 _temporary/", "9 _temporary/0/", "2 p=0/", "2 p=0/NEW"), UnknownMode, "unknown clean-up"},
		{"v2's first write", recordedListing(t, "03"), FirstWrite, "unsafe roll-back clean-up"},
		{"v1 may have been overwriting", paths("NEW-a", "TASK1/NEW-b"), UnknownMode, "unsafe roll-forward"},
		{"v2 may have been overwriting", paths("NEW-a", "TRY1_1/NEW-b"), UnknownMode, "unsafe"},
		{"manifest may have been overwriting", paths("NEW-a", "_temporary/job_1/01/tasks/attempt_1/NEW-b"), UnknownMode, "unsafe"},
		{"magic may have been overwriting", paths("__magic_job-1/job-1/00/task_1.pendingset"), Overwrite, "unsafe"},
		{"an attempt outlived its job", timed("1 OLD", "2 NEW", "3 _SUCCESS", "4 TRY1_1/NEW"), UnknownMode, "unsafe clean-up"},
		{"the marker is an earlier job's", timed("1 OLD", "1 _SUCCESS", "2 NEW", "2 TRY1_1/NEW-b"), UnknownMode, "unsafe roll-back"},
		{"hive is overwriting", sample(t, "hive-overwrite"), UnknownMode, "unsafe roll-forward"},
		{"hive is appending", paths("p=1/OLD", "p=1/NEW-a", hiveResult+"_SUCCESS", hiveResult+"p=1/NEW-b"), UnknownMode, "unsafe roll-back"},
		{"hive may be doing either", timed("1 p=1/OLD", "2 "+hiveResult+"_SUCCESS", "2 "+hiveResult+"p=1/NEW"), UnknownMode, "unknown"},
		{"hive stages a fixed partition", timed("1 p=0/OLD", "2 "+hiveResult+"_SUCCESS", "2 "+hiveResult+"NEW"), Overwrite, "unsafe"},
		{"hive's tasks are under way", sample(t, "spark-hive-insert"), UnknownMode, "safe clean-up"},
		{"a warning comes first", sample(t, "warn-line-on-top"), Append, "safe clean-up"},
	} {
		r := diagnose(t, c.listing, Options{Mode: c.mode})
		if got := outcome(r); got != c.want {
			t.Errorf("%s: %s (%s); want %s", c.name, got, r.Findings[0].Deleting.Because, c.want)
		}
	}
}

func TestSeveralDeadJobs(t *testing.T) {
	const rival = ".spark-staging-" + oldID // its finding comes second
	for name, c := range map[string]struct{ listing, want string }{
		"the later of two rolls forward": {
			timed("2 STAGE/_SUCCESS", "2 STAGE/p=1/NEW", "3 "+rival+"/_SUCCESS", "3 "+rival+"/p=1/OLD", "1 p=0/a"), "; roll-forward",
		},
		"neither does without times": {
			paths("STAGE/_SUCCESS", "STAGE/p=0/NEW", "STAGE/p=1/NEW", rival+"/_SUCCESS", rival+"/p=1/OLD", "p=0/OLD"), "; ",
		},
		"both do in different partitions": {
			paths("STAGE/_SUCCESS", "STAGE/p=1/NEW", rival+"/_SUCCESS", rival+"/p=2/OLD", "p=0/a"), "roll-forward; roll-forward",
		},
		"a rerun died while staging": {
			timed("2 STAGE/_SUCCESS", "2 STAGE/p=1/NEW", "3 "+rival+"/TASK0/p=1/OLD", "1 p=0/a"), "roll-forward; ",
		},
		"a rerun died while publishing": {
			timed("2 STAGE/_SUCCESS", "2 STAGE/p=1/NEW", "3 p=1/OLD-a", "3 p=1/TRY1_0/OLD-b"), "; ",
		},
	} {
		var offered []string
		for _, f := range diagnose(t, c.listing, Options{}).Findings {
			offered = append(offered, strings.Join(f.planNames(), " "))
		}
		if got := strings.Join(offered, "; "); got != c.want {
			t.Errorf("%s: %q; want %q", name, got, c.want)
		}
	}
}

func TestUsesTheTimesOfADirectory(t *testing.T) {
	hoursAgo := func(n time.Duration) time.Time { return time.Now().Add(-n * time.Hour) }
	stage := ".spark-staging-" + newID
	for age, want := range map[time.Duration]string{3: "unknown roll-forward", 2: "unknown", 1: "unknown clean-up"} {
		dir := filepath.Join(t.TempDir(), "t")
		snapshot{
			"p=1": {isDir: true}, "p=1/part-00000-" + oldID: {time: hoursAgo(age)},
			stage: {isDir: true}, stage + "/p=1": {isDir: true}, stage + "/p=1/part-00000-" + newID: {time: hoursAgo(2)}, stage + "/_SUCCESS": {time: hoursAgo(2)},
		}.write(t, dir)
		r, err := Path(dir, nil, Options{})
		testenv.Must(t, err)
		if got := outcome(r); got != want {
			t.Errorf("with data from %d hours ago: %s; want %s", age, got, want)
		}
	}
}

func TestRollBackSetsAsideWhatMayBeWanted(t *testing.T) {
	for text, mode := range map[string]Mode{
		paths("OLD", "NEW-a", "TRY1_1/NEW-b"): UnknownMode, // no committed task proves that the job failed
		paths("NEW-a", "TASK1/NEW-b"):         FirstWrite,  // the user may be wrong
	} {
		var script bytes.Buffer
		testenv.Must(t, diagnose(t, text, Options{Mode: mode}).WriteScript(&script, RollBack))
		if strings.Contains(script.String(), "rm ./part") || !strings.Contains(script.String(), "mv ./part") {
			t.Errorf("for\n%s\ngot\n%s", text, &script)
		}
	}
}

func TestControlCharactersAreNeverRaw(t *testing.T) {
	const name = "a\x1b[2J\n\r\u009b\u202eb"
	dir := filepath.Join(t.TempDir(), name)
	testenv.Need(t, os.Mkdir(dir, 0o777) == nil, "control characters in file names")
	task := "_temporary/0/task_1_0001_m_000000/p=" + name
	snapshot{
		task: {isDir: true}, task + "/part-00001-" + newID: {data: "2"}, "p=" + name + "x": {isDir: true},
		"p=" + name + "x/part-00000-" + newID: {data: "1"},
	}.write(t, dir)
	r, err := Path(dir, nil, Options{})
	testenv.Must(t, err)
	var out bytes.Buffer
	testenv.Must(t, r.WriteText(&out))
	testenv.Must(t, r.WriteScript(&out, RollForward))
	for _, bad := range []string{dir + "/missing", dir + "/_temporary", dir + "/" + task + "/part-00001-" + newID} {
		_, err := Path(bad, nil, Options{})
		fmt.Fprintln(&out, err.Error())
	}
	if strings.Contains(out.String(), "J\n") || strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && report.Unprintable(r) }) {
		t.Errorf("%q", &out)
	}
	runScript(t, r, RollForward)
	if rows, _ := readSnapshot(t, dir).rows(); len(rows) != 2 {
		t.Errorf("rolling forward left %q", rows)
	}
}
