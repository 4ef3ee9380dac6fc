package committer_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

var (
	stores = []faultfs.Store{faultfs.HDFS, faultfs.Local, faultfs.S3, faultfs.GCS, faultfs.S3Eventual}
	modes  = []committer.Mode{committer.New, committer.Append, committer.Overwrite}
)

func eachShape(f func(mode committer.Mode, partitioned bool)) {
	for _, mode := range modes {
		f(mode, false)
		f(mode, true)
	}
}

func TestBuiltinsPublishTheirOutputAndNothingElse(t *testing.T) {
	var refusals []string
	for _, b := range committer.Builtins() {
		for _, kind := range stores {
			eachShape(func(mode committer.Mode, partitioned bool) {
				store := faultfs.New(kind)
				j := newJob(store, mode, "w")
				j.Partitioned = partitioned
				what := fmt.Sprint(b.Name, " ", kind, " ", mode)
				if _, err := b.New().Traits(j); err != nil {
					if b.New().SetupJob(j) == nil || b.New().AbortJob(j) != nil && b.Name != "magic" || len(stored(store)) > 0 {
						t.Errorf("%s: Traits refuses, but the job starts or writes", what)
					}
					if !partitioned {
						refusals = append(refusals, what)
					}
					return
				}
				old := addOldData(t, j)
				testenv.Must(t, runJob(b.New, j))
				equal(t, what+": view", whole(j, old), view(t, b.New(), j))
				equal(t, what+": files on the store", whole(j, old), stored(store))
			})
		}
	}
	equal(t, "refusals", []string{
		"magic hdfs new", "magic hdfs append", "magic hdfs overwrite", "magic local new", "magic local append", "magic local overwrite",
		"swap hdfs append", "swap hdfs overwrite", "swap local append",
		"swap s3 new", "swap s3 append", "swap s3 overwrite", "swap gcs new", "swap gcs append", "swap gcs overwrite",
		"swap s3-eventual new", "swap s3-eventual append", "swap s3-eventual overwrite",
	}, refusals)
}

func TestBuiltinsOnARealDisk(t *testing.T) {
	for _, b := range committer.Builtins() {
		eachShape(func(mode committer.Mode, partitioned bool) {
			j := newJob(afero.NewOsFs(), mode, `50% of "a/b"=数`)
			j.ID.Tracker = "1"
			j.Partitioned = partitioned
			j.Dest = filepath.ToSlash(t.TempDir()) + "/new parent/输出 100%"
			if runtime.GOOS == "windows" {
				j.WriteID = "w"
			}
			if _, err := b.New().Traits(j); err != nil {
				if runtime.GOOS == "linux" && b.Name != "magic" && (b.Name != "swap" || mode != committer.Append) {
					t.Errorf("%s refuses %s: %v", b.Name, mode, err)
				}
				return
			}
			old := addOldData(t, j)
			testenv.Must(t, runJob(b.New, j))
			equal(t, fmt.Sprint(b.Name, " ", mode), whole(j, old), view(t, b.New(), j))
		})
	}
}

func TestAbortLeavesOldDataAlone(t *testing.T) {
	for _, b := range committer.Builtins() {
		for _, kind := range stores {
			store := faultfs.New(kind)
			j := newJob(store, committer.Append, "w")
			if b.Name == "swap" {
				j.Mode = committer.Overwrite
			}
			if _, err := b.New().Traits(j); err != nil || b.Name == "v2" || b.Name == "null" {
				continue
			}
			old := addOldData(t, j)
			_, err := runTasks(b.New, j, 2)
			testenv.Must(t, err)
			testenv.Must(t, b.New().AbortJob(j))
			equal(t, fmt.Sprint(b.Name, " on ", kind), old, stored(store))
			if uploads, _ := store.ListUploads("/"); len(uploads) > 0 {
				t.Errorf("%s leaves uploads %v", b.Name, uploads)
			}
		}
	}
}

func TestFilesCannotLeaveTheDestination(t *testing.T) {
	for _, b := range committer.Builtins() {
		kind := faultfs.HDFS
		if b.Name == "magic" {
			kind = faultfs.S3
		}
		for _, f := range []committer.File{{Partition: "..", Name: "x"}, {Partition: "/etc", Name: "x"}, {Partition: "p=0", Name: "../../x"}, {Partition: "p=0"}} {
			if b.Name == "hive" && f.Partition == "p=0" {
				continue // it names its own files
			}
			j := newJob(faultfs.New(kind), committer.New, "w")
			j.Partitioned = true
			if _, err := b.New().CreateFile(attempt(j, 0, 0), f); err == nil {
				t.Errorf("%s creates %+v", b.Name, f)
			}
		}
	}
}

func TestFileOutputDefaultsToTheSafeAlgorithm(t *testing.T) {
	j := newJob(faultfs.New(faultfs.HDFS), committer.New, "w")
	_, err := runTasks(func() committer.Committer { return committer.FileOutput{} }, j, 2)
	testenv.Must(t, err)
	equal(t, "view before job commit", []string{}, view(t, committer.FileOutput{}, j))
	if _, err := (committer.FileOutput{Algorithm: 3}).Traits(j); err == nil {
		t.Error("algorithm 3 was accepted")
	}
}

func TestManifestSettings(t *testing.T) {
	run := func(c committer.ManifestCommitter, faults ...faultfs.Fault) (map[string]string, error) {
		store := faultfs.New(faultfs.HDFS)
		testenv.Must(t, hadoopfs.Wrap(store).WriteFile("/out/p=0", []byte("a file where a directory must go"), false))
		testenv.Must(t, store.Inject(faults...))
		j := newJob(store, committer.Append, "w")
		j.Partitioned = true
		err := runJob(func() committer.Committer { return c }, j)
		equal(t, "unfired faults", []faultfs.Fault{}, store.Unfired())
		return store.Files(), err
	}
	cleanupFails := faultfs.Fault{Kind: faultfs.Error, Op: "delete", Path: "/out/_temporary"}
	for name, c := range map[string]struct {
		settings committer.ManifestCommitter
		faults   []faultfs.Fault
		fails    bool
	}{
		"a save is retried":       {faults: []faultfs.Fault{{Kind: faultfs.False, Op: "rename"}}},
		"mkdirs is retried":       {faults: []faultfs.Fault{{Kind: faultfs.False, Op: "mkdirs", Path: "/out/p=1"}}},
		"cleanup fails":           {faults: []faultfs.Fault{cleanupFails}, fails: true},
		"cleanup failure ignored": {settings: committer.ManifestCommitter{IgnoreCleanupFailures: true}, faults: []faultfs.Fault{cleanupFails}},
		"base first falls back":   {settings: committer.ManifestCommitter{DeleteBaseFirst: true}, faults: []faultfs.Fault{cleanupFails}},
		"validation passes":       {settings: committer.ManifestCommitter{ValidateOutput: true}},
		"validation looks": {settings: committer.ManifestCommitter{ValidateOutput: true},
			faults: []faultfs.Fault{{Kind: faultfs.Error, Op: "stat", Path: "/out/p=0/*"}}, fails: true},
	} {
		files, err := run(c.settings, c.faults...)
		if (err != nil) != c.fails || files["/out/p=0/part-0-w-a0"] != "w0" {
			t.Errorf("%s: error %v, files %v", name, err, files)
		}
	}
	files, err := run(committer.ManifestCommitter{NoMarker: true, SkipCleanup: true, UUID: "uuid"})
	testenv.Must(t, err)
	if _, marked := files["/out/_SUCCESS"]; marked || files["/out/_temporary/uuid/00/manifests/task_w_0001_m_000000-manifest.json"] == "" {
		t.Errorf("without marker and cleanup: %v", files)
	}
}

func TestSparkCustomLocationsMoveAfterTheMarker(t *testing.T) {
	for _, dynamic := range []bool{false, true} {
		spark := func() committer.Committer {
			return &committer.SparkProtocol{CustomLocations: true, DynamicOverwrite: dynamic}
		}
		store := faultfs.New(faultfs.HDFS)
		j := newJob(store, committer.Overwrite, "w")
		j.Partitioned = true
		old := addOldData(t, j)
		broken := store.Snapshot()
		testenv.Must(t, runJob(spark, j))
		equal(t, "files", whole(j, old), stored(store))

		j.FS = broken
		testenv.Must(t, broken.Inject(faultfs.Fault{Kind: faultfs.False, Op: "rename", Path: "/out/p=0/*"}))
		if runJob(spark, j) == nil {
			t.Error("a rename's false was ignored")
		}
		if _, marked := broken.Files()["/out/_SUCCESS"]; !marked || len(stored(broken)) > 0 {
			t.Errorf("want a marker and no data, got %v", broken.Files())
		}
	}
}

func TestSparkAbortsATaskWhoseCommitFails(t *testing.T) {
	store, c := faultfs.New(faultfs.HDFS), committer.Spark()
	task := attempt(newJob(store, committer.New, "w"), 0, 0)
	testenv.Must(t, startTask(c, task))
	testenv.Must(t, store.Inject(faultfs.Fault{Kind: faultfs.False, Op: "rename"}))
	if _, err := c.CommitTask(task); err == nil {
		t.Error("the commit succeeded")
	}
	equal(t, "tree", map[string]string{"/out/_temporary/0/_temporary/": ""}, store.Files())
}

func TestSparkDynamicOverwriteKeepsOtherPartitions(t *testing.T) {
	spark := func() committer.Committer { return &committer.SparkProtocol{DynamicOverwrite: true} }
	for mode, want := range map[committer.Mode][]string{
		committer.Overwrite: {"other", "w0", "w1"},
		committer.Append:    {"old", "old", "other", "w0", "w1"},
	} {
		j := newJob(faultfs.New(faultfs.HDFS), mode, "w")
		if _, err := spark().Traits(j); (err != nil) != (mode == committer.Overwrite) {
			t.Errorf("unpartitioned %s: %v", mode, err)
		}
		j.Partitioned = true
		addOldData(t, j)
		testenv.Must(t, hadoopfs.Wrap(j.FS).WriteFile("/out/p=9/x", []byte("other"), false))
		testenv.Must(t, runJob(spark, j))
		equal(t, string(mode), want, view(t, spark(), j))
	}
}

func TestHiveKeepsTheLargestFileOfEachBucket(t *testing.T) {
	for _, kind := range []faultfs.Store{faultfs.HDFS, faultfs.Local, faultfs.S3} {
		store := faultfs.New(kind)
		j := newJob(store, committer.Append, "w")
		j.Partitioned = true
		testenv.Must(t, store.MkdirAll("/out/a=1/b=1", 0o777))
		testenv.Must(t, afero.WriteFile(store, "/out/a=1/b=1/000000_1", []byte("old"), 0o666))
		hive := &committer.HiveSink{}
		testenv.Must(t, hive.SetupJob(j))
		testenv.Must(t, store.MkdirAll(hive.Dirs(j).Tmp+"/a=9", 0o777))
		for number, contents := range [][2]string{{"a", "tie 0"}, {"largest", "tie 1"}, {"ab", "x"}} {
			task, c := attempt(j, 0, number), committer.Hive()
			testenv.Must(t, writeFile(c, task, committer.File{Partition: "a=1/b=1", Bucket: 0}, contents[0]))
			testenv.Must(t, writeFile(c, task, committer.File{Partition: "a=2/b=1", Bucket: 1}, contents[1]))
			_, err := c.CommitTask(task)
			testenv.Must(t, err)
		}
		testenv.Must(t, hive.CommitJob(j, nil))
		equal(t, "partitions", []string{"a=1/b=1", "a=2/b=1"}, hive.Partitions())
		equal(t, kind.String(), map[string]string{
			"/out/a=1/b=1/000000_1": "old", "/out/a=1/b=1/000000_1_copy_1": "largest", "/out/a=2/b=1/000001_0": "tie 0",
		}, store.Files())
	}
}

// lateAttempt runs a function just after the first listing of a directory whose name has _tmp.
type lateAttempt struct {
	*faultfs.FS
	run func()
}

func (l *lateAttempt) List(dir string) ([]fs.FileInfo, error) {
	entries, err := l.FS.List(dir)
	if run := l.run; run != nil && strings.Contains(dir, "_tmp.") {
		l.run = nil
		run()
	}
	return entries, err
}

func TestHiveShutsOutAnAttemptThatCommitsAfterDuplicateRemoval(t *testing.T) {
	for _, kind := range []faultfs.Store{faultfs.HDFS, faultfs.Local, faultfs.S3} {
		store := &lateAttempt{FS: faultfs.New(kind)}
		j := newJob(store, committer.New, "w")
		_, err := runTasks(committer.Hive, j, 2)
		testenv.Must(t, err)
		store.run = func() { _, _ = runTask(committer.Hive(), attempt(j, 0, 1)) }
		testenv.Must(t, committer.Hive().CommitJob(j, nil))
		if store.run != nil {
			t.Error("the late attempt never ran")
		}
		equal(t, kind.String(), whole(j, nil), view(t, committer.Hive(), j))
	}
}

func TestMagicTakesTheLastTaskCommitAndAbortsTheRest(t *testing.T) {
	store := faultfs.New(faultfs.S3)
	j := newJob(store, committer.New, "w")
	_, err := runTasks(committer.Magic, j, 2)
	testenv.Must(t, err)
	_, err = runTask(committer.Magic(), attempt(j, 0, 1))
	testenv.Must(t, err)
	equal(t, "view before job commit", []string{}, view(t, committer.Magic(), j))
	failing, keeping := store.Snapshot(), store.Snapshot()

	testenv.Must(t, committer.Magic().CommitJob(j, nil))
	files, _ := visibleFiles(store, "/out")
	equal(t, "files", []string{"/out/part-0-w-a1", "/out/part-1-w-a0"}, files)

	j.FS = keeping
	testenv.Must(t, committer.MagicCommitter{KeepPendingUploads: true}.CommitJob(j, nil))

	j.FS = failing
	testenv.Must(t, failing.Inject(faultfs.Fault{Kind: faultfs.Error, Path: "/out/part-1-*"}))
	if err := committer.Magic().CommitJob(j, nil); err == nil || errors.Is(err, committer.ErrOutcomeUnknown) {
		t.Errorf("a failed upload gave %v", err)
	}
	equal(t, "files after a failed commit", []string{}, stored(failing))

	for s, want := range map[*faultfs.FS]int{store: 0, keeping: 1, failing: 0} {
		uploads, err := s.ListUploads("/")
		testenv.Must(t, err)
		equal(t, "pending uploads", want, len(uploads))
	}
}
