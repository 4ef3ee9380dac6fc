package listing

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/commitcheck/commitcheck/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestForms(t *testing.T) {
	const minute = 1767323040 // 2026-01-02 03:04
	for text, want := range map[string]Listing{
		"drwxr-xr-x   - a b 0 2026-01-02 03:04 /o\n-rw-rw-rw-   1       7 2026-01-02 03:04 /o/a  b": {
			Form: HDFS, Entries: []Entry{{"/o", Dir, 0, minute}, {"/o/a  b", File, 7, minute}},
		},
		"2026-01-02 03:04:00   0 o_$folder$\n2026-01-02 03:04:01\t7\to/数据 1": {
			Form: S3, Entries: []Entry{{"o", Dir, 0, minute}, {"o/数据 1", File, 7, minute + 1}},
		},
		"gs://b/o/:\ngs://b/o/a b\n\ngs://b/o/p=1/:\ngs://b/o/p=1/\n": {
			Form: GCS, Root: "gs://b/o",
			Entries: []Entry{{"gs://b/o", Dir, -1, 0}, {"gs://b/o/a b", Leaf, -1, 0}, {"gs://b/o/p=1", Dir, -1, 0}, {"gs://b/o/p=1", Dir, -1, 0}},
		},
		"   2276224  2026-01-02T03:04:00Z  gs://b/a\n  2.17 MiB  2026-01-02T03:04:01Z  gs://b/c\nTOTAL: 2 objects, 4552448 bytes (4.34 MiB)\n": {
			Form: GCS, Entries: []Entry{{"gs://b/a", File, 2276224, minute}, {"gs://b/c", File, -1, minute + 1}},
		},
		"gs://b/o/:\ngs://b/o/p=1_$folder$\n":  {Form: GCS, Root: "gs://b/o", Entries: []Entry{{"gs://b/o", Dir, -1, 0}, {"gs://b/o/p=1", Dir, -1, 0}}},
		".\n./p=1\n./p=1/a b\n":                {Form: Find, Root: ".", Entries: []Entry{{".", Dir, -1, 0}, {"p=1", Dir, -1, 0}, {"p=1/a b", Leaf, -1, 0}}},
		"o\no/a $ find b\n":                    {Form: Find, Root: "o", Entries: []Entry{{"o", Dir, -1, 0}, {"o/a $ find b", Leaf, -1, 0}}},
		"# path\tbytes\np/\t0\n#a\t7\n":        {Form: Sizes, Entries: []Entry{{"p", Dir, 0, 0}, {"#a", File, 7, 0}}},
		"gs://b/a\t7\n":                        {Form: Sizes, Entries: []Entry{{"gs://b/a", File, 7, 0}}},
		"\xff\xfea\x00\t\x007\x00\r\x00\n\x00": {Form: Sizes, Entries: []Entry{{"a", File, 7, 0}}},
	} {
		got, err := Parse(strings.NewReader(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestSkipsPromptsAndLogLines(t *testing.T) {
	for _, clean := range []string{
		"-rw-r--r--   3 a b 7 2026-01-02 03:04 /o/a\n", "2026-01-02 03:04:00   7 o/a\n", "gs://b/o/:\ngs://b/o/a\n", "/o\n/o/a\n", "o/a\t7\n",
	} {
		want, err := Parse(strings.NewReader(clean))
		testenv.Must(t, err)
		for _, around := range [][2]string{
			{"$ hdfs dfs -ls -R /o", "$"},
			{"[etl@edge1 ~]$ kinit etl\n[etl@edge1 ~]$ hadoop fs -ls -R /o | tee o.txt", "[etl@edge1 ~]$ "},
			{"(venv) etl@edge1:~/jobs$ aws --profile p s3 ls --recursive s3://b/o/", "(venv) etl@edge1:~/jobs$"},
			{"\x1b[01;32metl@edge1\x1b[00m:~$ find /o", ""},
			{"me@mac jobs % gsutil -m ls -r gs://b/o", "me@mac jobs %"},
			{"➜  jobs git:(main) gcloud storage ls -r gs://b/o", ""},
			{`PS C:\Users\me> aws s3 ls s3://b/o --recursive`, `PS C:\Users\me>`},
			{"bash-4.2# /opt/hadoop/bin/hdfs dfs -ls -R /o", "bash-4.2#"},
			{"hdfs dfs -ls -R /o", ""},
			{"sudo -u hdfs hdfs dfs -ls -R /o", "-bash-4.2$"},
			{"Last login: Mon Jan  4 10:00:00 2027\nmac:jobs me$ kinit", "mac:jobs me$\nConnection to edge1 closed."},
			{"me@cloudshell:~ (project)$ gsutil ls -r gs://b/o", "me@cloudshell:~ (project)$"},
			{"/data # find /o", "\x1b[01;32metl@edge1\x1b[00m:~$ \n➜  jobs git:(main)"},
			{"[2026-01-02, 03:04:05 UTC] {bash.py:1} INFO - Output:\n+ hdfs dfs -ls -R /o", `C:\Users\me>`},
			{"/usr/lib/urllib3/__init__.py:34: NotOpenSSLWarning: old\n  warnings.warn(", "I0102 03:04:05.1 7 a.cc:1] done"},
			{"```text\n$ ps ax | grep spark", "```"},
			{"2026-01-02 03:04:05,123 WARN util.NativeCodeLoader: Unable to load native-hadoop library", "2026-01-02 03:04:06,001 INFO impl.MetricsSystemImpl: Stopping"},
			{"26/01/02 03:04:05 INFO s3a.S3AFileSystem: ready", "2026-01-02T03:04:05.123Z [main] DEBUG done"},
			{"SLF4J: Class path contains multiple SLF4J bindings.\nlog4j:WARN No appenders could be found", ""},
			{"WARNING: HADOOP_PREFIX has been replaced by HADOOP_HOME.\nPicked up JAVA_TOOL_OPTIONS: -Xmx1g", ""},
			{"Jan 02, 2026 3:04:05 AM com.google.cloud.hadoop.fs.gcs.Fs configure\nINFO: GHFS version 3", ""},
			{"ERROR StatusLogger No log4j2 configuration\norg.apache.hadoop.ipc.RemoteException(Standby): no\n\tat org.apache.Foo.bar(Foo.java:1)", ""},
		} {
			text := around[0] + "\n" + clean + around[1]
			got, err := Parse(strings.NewReader(text))
			if err != nil {
				t.Errorf("%q: %v", text, err)
			} else if got.Form != want.Form || !cmp.Equal(got.Entries, want.Entries) {
				t.Errorf("%q: %+v", text, got)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"\n# nothing\n":                                "empty",
		"hello world":                                  "looks like a path",
		"module example.com/m\ngo 1.26\n":              "does not start in the directory of line 1",
		"a\t1\nb/c\n":                                  "line 2",
		"out\nfind: 'out/p': denied\n":                 "line 2",
		"out:\n_SUCCESS\n":                             "line 1",
		"_temporary/,0\npart-0,12\n":                   "a tab must",
		"PK\x03\x04\x00/":                              "line 1",
		"    PRE _temporary/\n":                        "not recursive",
		"o/\n" + strings.Repeat("a", 1e5):              "line 2 is longer",
		"-rw-r--r-- 1 a b 0 Jan  2 03:04 out/_SUCCESS": "line 1",
		"ls: Permission denied: user=a\n-rw-r--r-- 3 a b 7 2026-01-02 03:04 /o/a":                                              "line 1",
		"w-r--r-- 3 a b 7 2026-01-02 03:04 /o/a\n-rw-r--r-- 3 a b 7 2026-01-02 03:04 /o/b":                                     "line 1",
		"gs://b/o/a\nERROR: the connection was lost\n":                                                                         "line 2",
		"$ hdfs dfs -ls -R /o | grep _temporary\n/o/_temporary/0\n":                                                            "leaves names out",
		"$ find o -maxdepth 2\no\no/a\n":                                                                                       "leaves names out",
		"$ find o -type d\no\no/a\n":                                                                                           "leaves names out",
		"# find o | grep _temporary\no/_temporary\n":                                                                           "leaves names out",
		"o/a\t1\n$ find p | head\np/a\t1\n":                                                                                    "leaves names out",
		".\n./_temporary\n./_temporary/0\nlogout\n":                                                                            "line 4",
		"gs://b/o/_temporary/:\ngs://b/o/_temporary/0/\n\ngs://b/o/p=1/:\ngs://b/o/p=1/a\n":                                    "not recursive",
		"Found 1 items\nd--------- - a b 0 2026-01-02 03:04 /o/a\nFound 1 items\nd--------- - a b 0 2026-01-02 03:04 /o/a/0\n": "not recursive",
		"gs://b/o/a#1767323040000000\n":                                                                                        "line 1",
		"7  2026-01-02T03:04:00Z  gs://b/a  etag=CAE=\n":                                                                       "line 1",
		"Found 1 items\ndrwxr-xr-x - a b 0 2026-01-02 03:04 /o/_temporary\n":                                                   "not recursive",
	} {
		if _, err := Parse(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: %v; want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("drwxr-xr-x   - a b 0 2026-01-02 03:04 /o\n")
	f.Add("2026-01-02 03:04:00 1.5 KiB o/a\n")
	f.Add("./a/\t0\n")
	f.Fuzz(func(t *testing.T, text string) {
		l, err := Parse(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, e := range l.Entries {
			if e.Path == "" || strings.HasSuffix(e.Path, "/") {
				t.Errorf("path %q", e.Path)
			}
		}
	})
}
