package inspect

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/internal/report"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	oldID = "f4635178-ac7f-451d-947e-7fe578b4f527"
	newID = "257c4e38-09b3-4d49-883d-62deea733f82"
)

func diagnose(t testing.TB, text string, o Options) *Report {
	t.Helper()
	r, err := Path("-", strings.NewReader(text), o)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return r
}

func recordedListing(t testing.TB, number string) string {
	names, _ := filepath.Glob("testdata/" + number + "_*")
	text, err := os.ReadFile(names[0])
	testenv.Must(t, err)
	return string(text)
}

// summary is a finding in a line: committer, partial, marker, deleting, plans.
func summary(f Finding) string {
	committer, _, _ := strings.Cut(f.Committer, " (")
	words := []string{committer, string(f.Partial.Is), string(f.Marker.Is), string(f.Deleting.Is)}
	for _, p := range f.Plans {
		words = append(words, p.Name)
	}
	return strings.Join(words, " ")
}

// inEachForm rewrites a listing of paths and sizes as each tool prints it.
func inEachForm(text string) map[string]string {
	forms := map[string]string{"sizes": text, "find": "/w/_db/my out\n", "windows": "\ufeff# saved\r\n\r\n" + strings.ReplaceAll(text, "\n", "  \r\n")}
	for line := range strings.Lines(text) {
		name, size, _ := strings.Cut(strings.TrimSpace(line), "\t")
		mode := "-rw-r--r--   3"
		if strings.HasSuffix(name, "/") {
			mode = "drwxr-xr-x+  -"
		}
		forms["s3"] += fmt.Sprintf("2026-01-02 03:04:05 %10s my out/%s\n", size, name)
		forms["s3 --human-readable"] += fmt.Sprintf("2026-01-02 03:04:05 %4s Bytes out/%s\n", size, name)
		forms["hdfs"] += fmt.Sprintf("%s etl domain users %10s 2026-01-02 03:04 hdfs://nn:8020/my out/%s\n", mode, size, strings.TrimSuffix(name, "/"))
		forms["gsutil"] += "gs://b/my out/" + strings.Replace(name+"\n", "/\n", "/:\n", 1)
		forms["gsutil -l"] += fmt.Sprintf("%10s  2026-01-02T03:04:05Z  gs://b/my out/%s\n", size, name)
		forms["find"] += "/w/_db/my out/" + strings.TrimSuffix(name, "/") + "\n"
	}
	forms["s3 --human-readable"] += "\nTotal Objects: 3\n   Total Size: 2.9 MiB\n"
	return forms
}

func TestRecordedListings(t *testing.T) {
	for number, want := range map[string]string{
		"01": "v1 no untrustworthy safe clean-up",
		"03": "v2, probably unknown absent unknown clean-up",
		"04": "spark yes untrustworthy unsafe roll-forward",
		"05": "v1 yes untrustworthy unsafe roll-forward roll-back",
		"06": "unknown unlikely plausible nothing-to-delete",
		"07": "unknown yes untrustworthy nothing-to-delete",
	} {
		for form, text := range inEachForm(recordedListing(t, number)) {
			r := diagnose(t, text, Options{})
			if got := summary(r.Findings[0]); got != want || r.DeletingScratch != r.Findings[0].Deleting.Is {
				t.Errorf("%s as %s: %s; want %s", number, form, got, want)
			}
		}
	}
}

// paths expands STAGE, OLD, NEW, TASK and TRY, and gives each path a size.
func paths(names ...string) string {
	return strings.NewReplacer("STAGE", ".spark-staging-"+newID, "OLD", "part-00000-"+oldID, "NEW", "part-00001-"+newID,
		"TASK", "_temporary/0/task_1_0001_m_00000", "TRY", "_temporary/0/_temporary/attempt_1_0001_m_00000").Replace(strings.Join(names, "\t1\n") + "\t1\n")
}

func TestEvidence(t *testing.T) {
	other := strings.Replace(newID, "2", "3", 1)
	for name, c := range map[string]struct {
		listing string
		want    Verdict
	}{
		"nothing visible":               {paths("TASK0/part-0"), Unknown},
		"another write's files":         {paths("OLD", "TRY0_0/NEW"), Safe},
		"no write id":                   {paths("part-0", "TASK1/part-1"), Unknown},
		"no write id in scratch":        {paths("OLD", "TASK1/part-1"), Unknown},
		"an id for each file":           {paths("OLD", "TRY0_0/NEW", "TRY1_0/part-00002-"+other), Unknown},
		"an id that is not Spark's":     {paths(oldID+".parquet", "TRY0_0/"+newID+".parquet"), Unknown},
		"a second job without files":    {paths("OLD", "TASK0/NEW", "_temporary/0/_temporary/attempt_2_0001_m_000000_0/"), Unknown},
		"an emptied task":               {paths("OLD", "TASK0/NEW", "TASK1/"), Unknown},
		"a marker without data":         {paths("_SUCCESS", "TASK0/NEW"), Unknown},
		"only a checksum has moved":     {paths("OLD", ".NEW.crc", "TASK0/NEW"), Unsafe},
		"a column that starts with _":   {paths("_day=1/NEW-a", "TASK0/_day=2/NEW-b"), Unsafe},
		"scratch in a partition":        {paths("p=0/OLD", "p=1/NEW-a", "p=1/TASK0/NEW-b"), Unsafe},
		"a neighbour with our prefix":   {paths("out/OLD", "out/TASK0/NEW", "out2/NEW"), Safe},
		"the worst of two":              {paths("a/OLD", "a/TASK0/NEW", "b/part-0", "b/TASK0/part-1"), Unknown},
		"a file called _temporary":      {paths("_temporary", "OLD"), NothingToDelete},
		"staging, tasks still running":  {paths("p=0/OLD", "STAGE/TASK0/p=0/NEW"), Safe},
		"staged, old data may be going": {paths("p=0/OLD", "STAGE/_SUCCESS", "STAGE/p=0/NEW"), Unknown},
		"staged, with markers off":      {paths("p=0/OLD", "STAGE/p=0/NEW"), Unknown},
		"staged, old data gone":         {paths("p=0/OLD", "STAGE/_SUCCESS", "STAGE/p=1/NEW"), Unsafe},
		"hive about to replace a table": {paths(".hive-staging_hive_1/-ext-10000/000000_0"), Unsafe},
	} {
		if r := diagnose(t, c.listing, Options{}); r.DeletingScratch != c.want {
			t.Errorf("%s: %v; want %s", name, r.Findings[0].Deleting, c.want)
		}
	}
}

func TestInspectSeesWhatSparkReads(t *testing.T) {
	for listing, want := range map[string]Verdict{
		paths("_SUCCESS", "_day=1/OLD"):                          "unlikely",
		paths("_SUCCESS", "_day=1/.OLD.crc"):                     "yes",
		paths("_SUCCESS", "_day/OLD"):                            "no",
		paths("_SUCCESS", "OLD._COPYING_", ".OLD._COPYING_.crc"): "no",
	} {
		if got := diagnose(t, listing, Options{}).Findings[0].Partial; got.Is != want {
			t.Errorf("partial output is %v; want %s in\n%s", got, want, listing)
		}
	}
}

func TestMarkerOlderThanData(t *testing.T) {
	r := diagnose(t, "2026-01-02 03:04:05 0 out/_SUCCESS\n2026-01-02 04:00:00 9 out/part-0\n", Options{})
	if got := summary(r.Findings[0]); got != "unknown unknown untrustworthy nothing-to-delete" {
		t.Error(got)
	}
}

func TestRefusesWhatWouldLookEmpty(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "_temporary")
	testenv.Must(t, os.MkdirAll(dir+"/0", 0o777))
	for _, c := range [][2]string{
		{dir, ""},
		{"-", "out/_temporary\nout/_temporary/0\n"},
		{"-", "gs://b/out/_temporary/:\n\ngs://b/out/_temporary/0/:\n"},
		{"-", ".\n./0\n./0/task_1_0001_m_000000\n./0/task_1_0001_m_000000/part-0\n"},
		{"-", "0/_temporary/attempt_1_0001_m_000000_0/\t0\n"},
		{"-", "-ext-10000/p=1/000000_0\t1\n"},
		{"-", "drwxr-xr-x - a b 0 2026-01-02 03:04 /out/_temporary/0\n"},
	} {
		if _, err := Path(c[0], strings.NewReader(c[1]), Options{}); err == nil || !strings.Contains(err.Error(), "inside of") {
			t.Errorf("%q: %v", c, err)
		}
	}
}

func TestDirectory(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{"linked/_temporary/0", "elsewhere", "swapped", ".swapped.swap@w/run"} {
		testenv.Must(t, os.MkdirAll(filepath.Join(root, dir), 0o777))
	}
	testenv.Need(t, os.Symlink("../elsewhere", root+"/linked/p=1") == nil, "symbolic links")
	for dir, want := range map[string]string{"linked": "v1 or v2 unknown absent unknown", "swapped": "swap no absent safe"} {
		r, err := Path(filepath.Join(root, dir), nil, Options{})
		testenv.Must(t, err)
		if got := summary(r.Findings[0]); !strings.HasPrefix(got, want) {
			t.Errorf("%s: %s; want %s", dir, got, want)
		}
	}
}

func TestLongPlanIsNotShownInPart(t *testing.T) {
	var text bytes.Buffer
	testenv.Must(t, diagnose(t, large(1000), Options{}).WriteText(&text))
	if !strings.Contains(text.String(), "--script roll-back") || strings.Contains(text.String(), " -rm") {
		t.Error(text.String())
	}
}

func TestQuote(t *testing.T) {
	_, err := exec.LookPath("sh")
	testenv.Need(t, err == nil, "a POSIX shell")
	names := []string{"", "a b", `'"\`, "$(x)`y`;*~#!", "line\nbreak", "-\x1b[2J\xff\t%s\\n'\u009b1", "数据=100%"}
	script := `printf '%s\0'`
	for _, name := range names {
		word, ok := quote(name)
		if !ok || strings.ContainsFunc(word, report.Unprintable) {
			t.Errorf("%q is quoted as %q, %v", name, word, ok)
		}
		script += " " + word
	}
	out, err := exec.Command("sh", "-c", script).Output()
	testenv.Must(t, err)
	if got := strings.Split(string(out), "\x00"); !slices.Equal(got[:len(got)-1], names) {
		t.Errorf("%q gave %q", script, got)
	}
	if word, ok := quote("a\n"); ok {
		t.Errorf("%s would lose its newline", word)
	}
}

func FuzzDiagnose(f *testing.F) {
	f.Add(recordedListing(f, "04"))
	f.Add(recordedListing(f, "05"))
	f.Add("t/a=1/part-0-" + newID + "\t1\nt/.hive-staging/-ext-1/b=2/part-1-" + newID + "\t1\n")
	f.Add("$ gsutil ls -r gs://b\ngs://b/t/:\n1  2026-01-02T03:04:05Z  gs://b/t/_temporary/0/a\n")
	f.Add("out\nout/_temporary\nout//_temporary//0//x\n.o.swap@1/r/stage/a\n")
	f.Add("2026-01-02 03:04:05 1 /__magic/00/tasks/\n2026-01-02 03:04:05 1 _log/0/data/a\n")
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := Path("-", strings.NewReader(text), Options{}); err == nil {
			testenv.Must(t, r.WriteText(io.Discard))
			testenv.Must(t, report.JSON(io.Discard, r))
		}
	})
}

// large lists a v1 job that died halfway through publishing its files.
func large(lines int) string {
	var b strings.Builder
	for i := range lines {
		dir, id := "", []string{oldID, newID, newID}[i%3]
		if i%3 == 2 {
			dir = fmt.Sprintf("_temporary/0/task_202601020304057887320178363796162_0000_m_%06d/", i/30)
		}
		fmt.Fprintf(&b, "-rw-r--r--   3 etl hadoop   12345678 2026-01-02 03:04 /warehouse/db/events/%sday=%d/part-%05d-%s.c000.snappy.parquet\n", dir, i%100, i, id)
	}
	return b.String()
}

func BenchmarkMillionLines(b *testing.B) {
	text := large(1_000_000)
	for b.Loop() {
		testenv.Must(b, diagnose(b, text, Options{}).WriteText(io.Discard))
	}
}
