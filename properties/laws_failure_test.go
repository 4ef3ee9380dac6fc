package properties_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// failFirst fails the first n steps of that kind and path.
func failFirst(t *rapid.T, store *faultfs.FS, n int, op, path string) {
	for i := range n {
		testenv.Must(t, store.Inject(faultfs.Fault{Kind: faultfs.Error, Op: op, Path: path, Nth: i + 1}))
	}
}

func exists(store *faultfs.FS, p string) bool {
	found, _ := hadoopfs.Wrap(store.Snapshot()).Exists(p)
	return found
}

func TestLawFileOutputsSettingsDecideWhatAFailedCleanupDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := rapid.Make[committer.FileOutput]().Draw(t, "settings")
		c.Algorithm, c.CommitAttempts = rapid.IntRange(0, 2).Draw(t, "algorithm"), rapid.IntRange(0, 3).Draw(t, "tries")
		tries := 1
		if c.Algorithm == 2 {
			tries = max(c.CommitAttempts, 1)
		}
		for failures := range 4 {
			store := faultfs.New(faultfs.HDFS)
			failFirst(t, store, failures, "delete", "/out/_temporary")
			job := jobOn(store, committer.New, "W")
			err := runDirectly(always(c), job, []output{{"a", "rows"}})
			cleaned := !c.SkipCleanup && (failures == 0 || !c.IgnoreCleanupFailures && failures < tries)
			succeeds := cleaned || c.SkipCleanup || c.IgnoreCleanupFailures
			same(t, fmt.Sprint("after ", failures, " failures: success, marker, _temporary, work directory"),
				[]bool{succeeds, succeeds && !c.NoMarker, !cleaned, !cleaned && c.Algorithm == 2 && !c.TaskCleanup},
				[]bool{err == nil, exists(store, "/out/_SUCCESS"), exists(store, "/out/_temporary"), exists(store, c.WorkDir(attemptOf(job, 0, 0)))})
		}
		c.Algorithm = rapid.SampledFrom([]int{-1, 3}).Draw(t, "no algorithm")
		if runDirectly(always(c), jobOn(faultfs.New(faultfs.HDFS), committer.New, "W")) == nil {
			t.Fatal("ran an algorithm that does not exist")
		}
	})
}

func TestLawManifestsSettingsDecideWhatAFailedCleanupDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := rapid.Make[committer.ManifestCommitter]().Draw(t, "settings")
		c.UUID = ""
		tries := 1
		if c.DeleteBaseFirst && !c.NoParallelDelete {
			tries = 2
		}
		for failures := range 3 {
			store := faultfs.New(faultfs.HDFS)
			failFirst(t, store, failures, "delete", "/out/_temporary")
			job := jobOn(store, committer.New, "W")
			err := runDirectly(always(c), job, []output{{"a", "rows"}})
			cleaned := !c.SkipCleanup && failures < tries
			same(t, fmt.Sprint("after ", failures, " failures: success, marker, _temporary, work directory"),
				[]bool{cleaned || c.SkipCleanup || c.IgnoreCleanupFailures, !c.NoMarker, !cleaned, !cleaned && (c.SkipCleanup || c.NoParallelDelete)},
				[]bool{err == nil, exists(store, "/out/_SUCCESS"), exists(store, "/out/_temporary"), exists(store, c.WorkDir(attemptOf(job, 0, 0)))})
		}
	})
}

func TestLawRecoveryTakesOverWhatTheLastDriversTasksCommitted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, want := faultfs.New(faultfs.HDFS), drawFiles(t, "rows")
		first := jobOn(store, committer.New, "W")
		second, successor := first, committer.FileOutput{Algorithm: rapid.IntRange(1, 2).Draw(t, "algorithm")}
		second.AppAttempt = 1
		_, err := runAttempt(committer.V1(), attemptOf(first, 0, 0), want.outputs()...)
		testenv.Must(t, err)
		testenv.Must(t, successor.SetupJob(second))
		inTheWay := len(want) > 0 && successor.Algorithm == 1 && rapid.Bool().Draw(t, "something is in the way")
		if inTheWay {
			_, err := runAttempt(committer.V1(), attemptOf(second, 0, 0), output{"stale", "stale"})
			testenv.Must(t, err)
		}
		fault := rapid.SampledFrom([]faultfs.Kind{"", faultfs.Error, faultfs.False}).Draw(t, "fault")
		if fault != "" {
			testenv.Must(t, store.Inject(faultfs.Fault{Kind: fault, Op: "delete", Path: "/out/_temporary/1/task*"}))
		}
		_, err = successor.RecoverTask(attemptOf(second, 0, 0))
		stopped := len(store.Unfired()) == 0 && (fault == faultfs.Error || fault == faultfs.False && inTheWay)
		if same(t, fmt.Sprint("failure, with ", err), stopped, err != nil); err == nil {
			testenv.Must(t, successor.CommitJob(second, nil))
			same(t, "the output", want, visible(store))
		}
	})
}

// traces returns the files and uploads that hold anything.
func traces(t *rapid.T, store *faultfs.FS) (paths []string) {
	for p, data := range store.Files() {
		if data != "" {
			paths = append(paths, p)
		}
	}
	if store.Supports(hadoopfs.Uploads) {
		uploads, err := store.Snapshot().ListUploads("/out")
		testenv.Must(t, err)
		for _, u := range uploads {
			paths = append(paths, "upload to "+u[0])
		}
	}
	return paths
}

// stagers are the committers that keep an attempt's files out of the destination.
func stagers() map[string]func() committer.Committer {
	all := map[string]func() committer.Committer{
		"spark-custom": func() committer.Committer { return &committer.SparkProtocol{CustomLocations: true} },
		"magic":        always(committer.MagicCommitter{KeepPendingUploads: true}),
	}
	for _, b := range committer.Builtins() {
		if b.Name != "null" && all[b.Name] == nil {
			all[b.Name] = b.New
		}
	}
	return all
}

func storeFor(name string) *faultfs.FS {
	if name == "magic" {
		return faultfs.New(faultfs.S3)
	}
	return faultfs.New(faultfs.HDFS)
}

func TestLawAnAttemptThatFailsWhileWritingAndAbortsLeavesNothing(t *testing.T) {
	for name, newCommitter := range stagers() {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			store, c := storeFor(name), newCommitter()
			job := jobOn(store, committer.New, "W")
			job.Partitioned = true
			testenv.Must(t, newCommitter().SetupJob(job))
			testenv.Must(t, store.Inject(faultfs.Fault{Kind: faultfs.Error, Nth: rapid.IntRange(1, 14).Draw(t, "step that fails")}))
			err := writeOutput(c, attemptOf(job, 0, 0), output{"p=0/a", "rows"}, output{"p=1/b", "rows"})
			same(t, fmt.Sprint("failure, with ", err), len(store.Unfired()) == 0, err != nil)
			if err == nil {
				job.FS = store.Snapshot() // without the fault
				store = job.FS.(*faultfs.FS)
			}
			testenv.Must(t, c.AbortTask(attemptOf(job, 0, 0)))
			same(t, "what is left", nil, traces(t, store))
		}))
	}
}

func TestLawMagicTakesBackItsUploadsWhenACommitFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, written := faultfs.New(faultfs.S3), files{"a": "rows", "b": "rows", "c/d": "rows"}
		fault, says := faultfs.Fault{Kind: faultfs.Error, Op: "create", Path: "**/*.pendingset"}, ".pendingset"
		if n := rapid.IntRange(0, 3).Draw(t, "upload that fails"); n > 0 {
			fault, says = faultfs.Fault{Kind: faultfs.Error, Op: "complete-upload", Nth: n}, fmt.Sprint("upload ", n, " of 3")
		}
		testenv.Must(t, store.Inject(fault))
		if err := runDirectly(stagers()["magic"], jobOn(store, committer.New, "W"), written.outputs()); !strings.Contains(fmt.Sprint(err), says) {
			t.Fatalf("got %v, want an error about %s", err, says)
		}
		same(t, "what is left", nil, traces(t, store))
	})
}

func TestLawHiveDeletesTemporaryFilesAndDuplicatesButNotCopies(t *testing.T) {
	keeps := map[string]bool{"000000_0": true, "000000_1": false, "000000_1_copy_1": true, "000001_0.gz": true, "notes": true, "_tmp.000002_0": false, "_task_tmp": false}
	rapid.Check(t, func(t *rapid.T) {
		store, want := faultfs.New(faultfs.HDFS), []string{"p=0/000000_0"}
		files{"tmp/p=0/000000_0": "rows", "tmp/_hidden/000000_0": "rows"}.put(t, store)
		for _, name := range slices.Sorted(maps.Keys(keeps))[1:] {
			if rapid.Bool().Draw(t, name) {
				if (files{"tmp/p=0/" + name: "rows"}).put(t, store); keeps[name] {
					want = append(want, "p=0/"+name)
				}
			}
		}
		testenv.Must(t, store.MkdirAll("/out/tmp/p=1", 0o777))
		job := jobOn(store, committer.New, "W")
		job.Partitioned = true
		kept, partitions, err := new(committer.HiveSink).RemoveDuplicates(job, "/out/tmp")
		testenv.Must(t, err)
		same(t, "kept", want, kept)
		same(t, "partitions", []string{"p=0"}, partitions)
		left := slices.Sorted(maps.Keys(store.Files()))
		same(t, "left", "/out/tmp/_hidden/000000_0 /out/tmp/"+strings.Join(want, " /out/tmp/"), strings.Join(left, " "))
	})
}

func TestLawHivesJobCloseLosesNoFileOnSuccessAndKeepsNoneOnFailure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, c, closed := faultfs.New(faultfs.HDFS), new(committer.HiveSink), 0
		job := jobOn(store, committer.New, "W")
		job.Partitioned = true
		for _, success := range rapid.SliceOfN(rapid.Bool(), 1, 3).Draw(t, "sinks that share the directories") {
			written := []output{{"p=0/a", "rows"}, {"p=1/a", "rows"}}[:rapid.IntRange(0, 2).Draw(t, "files")]
			_, err := runAttempt(committer.Hive(), attemptOf(job, 0, 0), written...)
			testenv.Must(t, err)
			_, err = c.JobClose(job, success)
			if testenv.Must(t, err); success {
				closed += len(written)
			}
			same(t, "files stored", closed, len(traces(t, store)))
			testenv.Must(t, store.RemoveAll(c.Dirs(job).Tmp+".moved"))
		}
		for _, stranger := range []string{"/p=0/_hidden", "/p=0/dir/a"} {
			testenv.Must(t, hadoopfs.Wrap(store).WriteFile(c.Dirs(job).Spec+stranger, []byte("not rows"), false))
		}
		testenv.Must(t, c.MoveTask(job, []string{"p=0", "p=1"}))
		same(t, "files stored and visible", []int{closed, closed}, []int{len(traces(t, store)), len(visible(store))})
	})
}

func TestLawManifestOutlastsOneFailureAndNoticesAChangedFile(t *testing.T) {
	kinds := rapid.SampledFrom([]faultfs.Kind{"", faultfs.Error, faultfs.False})
	rapid.Check(t, func(t *rapid.T) {
		store, c := faultfs.New(faultfs.HDFS), committer.ManifestCommitter{DeleteTargets: true, ValidateOutput: true}
		job := jobOn(store, committer.Append, "W")
		testenv.Must(t, c.SetupJob(job))
		// The first save of the task's manifest fails, and its file can never be deleted.
		failFirst(t, store, 1, "rename", "**/manifests/*.tmp")
		for n := range 5 {
			testenv.Must(t, store.Inject(faultfs.Fault{Kind: faultfs.False, Op: "delete", Path: "**/manifests/*.tmp", Nth: n + 1}))
		}
		_, err := runAttempt(c, attemptOf(job, 0, 0), output{"p/a", "rows"})
		testenv.Must(t, err)

		first, second := kinds.Draw(t, "first mkdirs"), kinds.Draw(t, "second mkdirs")
		since := rapid.SampledFrom([]string{"", "p", "p/a", "changed"}).Draw(t, "written since task commit")
		switch since {
		case "p", "p/a":
			files{since: "old"}.put(t, store)
		case "changed":
			files{strings.TrimPrefix(c.WorkDir(attemptOf(job, 0, 0)), "/out/") + "/p/a": "other rows"}.put(t, store)
		}
		for i, kind := range []faultfs.Kind{first, second} {
			if kind != "" {
				testenv.Must(t, store.Inject(faultfs.Fault{Kind: kind, Op: "mkdirs", Path: "/out/p", Nth: i + 1}))
			}
		}
		succeeds := map[string]bool{
			"":    first == "" || second == "",
			"p":   second == "",
			"p/a": first != "", // as in Hadoop, a directory that mkdirs vouched for is taken to be empty
		}[since]
		err = c.CommitJob(job, nil)
		if same(t, fmt.Sprint("success, with ", err), succeeds, err == nil); succeeds {
			same(t, "the output", files{"p/a": "rows"}, visible(store))
		}
	})
}

// contested is a store on which two tries to make /out/p fail, while another
// job writes during the second.
type contested struct {
	*faultfs.FS
	tries     int
	answer    error
	meanwhile func()
}

func (c *contested) HadoopMkdirs(dir string) (bool, error) {
	if dir != "/out/p" {
		return c.FS.HadoopMkdirs(dir)
	}
	if c.tries++; c.tries == 2 {
		c.meanwhile()
	}
	return false, c.answer
}

func TestLawManifestMovesNoFileUntilItHasEveryDirectory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, written := faultfs.New(faultfs.HDFS), files{"a": "rows", "p/a": "rows"}
		others := rapid.SampledFrom([]files{{}, {"p": "other"}, {"p/b": "other"}, {"p/a": "other"}}).Draw(t, "the other job's")
		answer := rapid.SampledFrom([]error{nil, fs.ErrPermission}).Draw(t, "error")
		job := jobOn(&contested{store, 0, answer, func() { others.put(t, store) }}, committer.Append, "W")
		err := runDirectly(always(committer.ManifestCommitter{DeleteTargets: true}), job, written.outputs())
		hasDirectory := answer == nil && len(others) > 0 && others["p"] == ""
		same(t, fmt.Sprint("a file moved, and success, with ", err),
			[]bool{hasDirectory, hasDirectory && others["p/a"] == ""}, []bool{exists(store, "/out/a"), err == nil})
	})
}
