package inspect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

// appendListing lists an append that is safe to clean up, with each path between before and after.
func appendListing(before, after string) string {
	return before + "part-00000-" + oldID + after + "\n" + before + "_temporary/0/task_1_0001_m_000000/part-00000-" + newID + after + "\n"
}

func TestCommandsNameTheRightStore(t *testing.T) {
	var (
		relative = appendListing("db/o t/", "\t1")
		bare     = appendListing("/db/t/", "")
		hdfs     = appendListing("-rw-r--r-- 3 a b 1 2026-01-02 03:04 /db/t/", "")
		s3       = appendListing("2026-01-02 03:04:05 1 db/t/", "")
		home     = strings.ReplaceAll(hdfs, " /db", " db")
	)
	const warning = "WARN util.NativeCodeLoader: Unable to load native-hadoop library\n"
	for _, c := range []struct{ listing, base, want string }{
		{relative, "", "rm -r './db/o t/_temporary'"},
		{relative, "/mnt/", "rm -r '/mnt/db/o t/_temporary'"},
		{relative, "/", "rm -r '/db/o t/_temporary'"},
		{relative, "/mydb", "rm -r '/mydb/db/o t/_temporary'"},
		{relative, "/mnt/db", `error: give --base "/mnt/", or "/mnt/db/." if`},
		{relative, "/mnt/db/o t/", `error: give --base "/mnt/"`},
		{relative, "/mnt/db/.", "rm -r '/mnt/db/db/o t/_temporary'"},
		{relative, "gs://db", "gsutil rm -r 'gs://db/db/o t/_temporary'"},
		{relative, "hdfs:///", "hdfs dfs -rm -r 'hdfs:///db/o t/_temporary'"},
		{relative, "hdfs://", "error: names no bucket or host"},
		{bare, "", `hdfs dfs -rm -r "${FILESYSTEM:?}"/db/t/_temporary`},
		{bare, "hdfs://nn:8020", "hdfs dfs -rm -r hdfs://nn:8020/db/t/_temporary"},
		{bare, "hdfs://nn/db/t", "hdfs dfs -rm -r hdfs://nn/db/t/_temporary"},
		{bare, "hdfs://", "hdfs dfs -rm -r hdfs:///db/t/_temporary"},
		{bare, "dbfs:/db", "hdfs dfs -rm -r dbfs:/db/t/_temporary"},
		{bare, "/", "rm -r /db/t/_temporary"},
		{bare, "/mnt", "error: does not fit"},
		{"$ hdfs dfs -find /db/t\n/db/t\n" + bare, "", "hdfs dfs -rm -r /db/t/_temporary"},
		{"/db/t\n" + bare, "", "rm -r /db/t/_temporary"},
		{hdfs, "", "hdfs dfs -rm -r /db/t/_temporary"},
		{hdfs, "s3a://b/db", "hdfs dfs -rm -r s3a://b/db/t/_temporary"},
		{home, "", "hdfs dfs -rm -r ./db/t/_temporary"},
		{home, "hdfs://nn", `error: give --base "hdfs://nn/user/NAME"`},
		{home, "hdfs://nn/user/etl", "hdfs dfs -rm -r hdfs://nn/user/etl/db/t/_temporary"},
		{warning + s3, "s3://b", "aws s3 rm --recursive s3://b/db/t/_temporary/"},
		{s3, "", `aws s3 rm --recursive "s3://${BUCKET:?}/"db/t/_temporary/`},
		{s3, "s3://b", "aws s3 rm --recursive s3://b/db/t/_temporary/"},
		{s3, "s3://db/", "aws s3 rm --recursive s3://db/db/t/_temporary/"},
		{s3, "s3://b/db/t/", "aws s3 rm --recursive s3://b/db/t/_temporary/"},
		{s3, "s3a://b/db", "hdfs dfs -rm -r s3a://b/db/t/_temporary"},
		{s3, "/mnt/b", "rm -r /mnt/b/db/t/_temporary"},
		{s3, "s3://b/other", `error: give --base "s3://b/"`},
		{s3, "s3://", "error: names no bucket"},
		{s3, "b", "error: names no bucket"},
		{appendListing("gs://b/t/", ""), "gs://b/t", "gsutil rm -r gs://b/t/_temporary"},
		{appendListing("file:/t/", ""), "", "hdfs dfs -rm -r file:/t/_temporary"},
	} {
		r, err := Path("-", strings.NewReader(c.listing), Options{Base: c.base})
		if message, refused := strings.CutPrefix(c.want, "error: "); refused || err != nil {
			if !refused || err == nil || !strings.Contains(err.Error(), message) {
				t.Errorf("--base %q: %v; want %s\n%s", c.base, err, c.want, c.listing)
			}
		} else if got := strings.Join(r.Findings[0].Plans[0].Commands, "\n"); got != c.want {
			t.Errorf("--base %q: %s; want %s", c.base, got, c.want)
		}
	}
}

func TestBarePathsOnThisMachineGetLocalCommands(t *testing.T) {
	dir := t.TempDir()
	testenv.Need(t, strings.HasPrefix(dir, "/"), "POSIX paths")
	testenv.Must(t, os.MkdirAll(filepath.Join(dir, "_temporary/0/task_1_0001_m_000000/part-00000-"+newID), 0o777))
	if got := diagnose(t, appendListing(dir+"/", ""), Options{}).Findings[0].Plans[0].Commands[0]; !strings.HasPrefix(got, "rm -r ") {
		t.Error(got)
	}
}

func TestScriptSaysWhereToRunIt(t *testing.T) {
	var script strings.Builder
	testenv.Must(t, diagnose(t, appendListing("", "\t1"), Options{}).WriteScript(&script, CleanUp))
	if !strings.Contains(script.String(), "\n# The listing's paths are relative") {
		t.Error(script.String())
	}
}

func TestFollowsLinksBeforeDotDot(t *testing.T) {
	testenv.Need(t, filepath.Separator == '/', "POSIX paths")
	root := t.TempDir()
	for _, dir := range []string{"real/sub", "real/out/_temporary/0", "out/_temporary/0"} {
		testenv.Must(t, os.MkdirAll(filepath.Join(root, dir), 0o777))
	}
	testenv.Must(t, os.Symlink("real/sub", root+"/link"))
	t.Chdir(root + "/link")
	for _, dir := range []string{root + "/link/../out", "../out"} {
		r, err := Path(dir, nil, Options{})
		testenv.Must(t, err)
		if got := r.Findings[0].Scratch; !strings.HasSuffix(got, "/real/out/_temporary") {
			t.Errorf("%s: %s", dir, got)
		}
	}
}

func TestNoPlanNamesWhatTheToolWouldExpand(t *testing.T) {
	for _, before := range []string{"-rw-r--r-- 3 a b 1 2026-01-02 03:04 /t*/", "gs://b/t[1]/"} {
		if r := diagnose(t, appendListing(before, ""), Options{}); outcome(r) != "safe" {
			t.Errorf("%s: %s", before, outcome(r))
		}
	}
}
