package properties_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
)

// The laws are properties over what the simulator holds fixed: names, sizes,
// the old tree, settings and sequences of jobs.

func same[T any](t rapid.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// files maps paths beneath the destination to their data.
type files map[string]string

func (f files) put(t rapid.TB, store *faultfs.FS) {
	for _, o := range f.outputs() {
		testenv.Must(t, hadoopfs.Wrap(store).WriteFile("/out/"+o.path, []byte(o.data), true))
	}
}

func (f files) outputs() (all []output) {
	for _, p := range slices.Sorted(maps.Keys(f)) {
		all = append(all, output{p, f[p]})
	}
	return all
}

// clash reports whether two paths cannot both be files.
func clash(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

// overlay adds the files of top, in place of any that are in their way.
func (f files) overlay(top files) {
	for p, data := range top {
		maps.DeleteFunc(f, func(q, _ string) bool { return clash(p, q) })
		f[p] = data
	}
}

// drawFiles draws a small tree with so few names that two of them often clash.
func drawFiles(t *rapid.T, label string) files {
	tree := files{}
	for _, p := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "a/a", "a/b", "b/a", "a/a/a", "a/b/a", "b/a/a"}), 0, 4).Draw(t, label) {
		tree.overlay(files{p: label + " " + p})
	}
	return tree
}

func visible(store *faultfs.FS) files {
	seen := files{}
	for p, data := range store.Files() {
		if rel, ok := strings.CutPrefix(p, "/out/"); ok && !strings.HasSuffix(p, "/") && !model.Hides(rel) {
			seen[rel] = data
		}
	}
	return seen
}

// hiddenNames returns the hidden entries at the top of the destination.
func hiddenNames(store *faultfs.FS) (names []string) {
	entries, _ := store.List("/out")
	for _, e := range entries {
		if model.Hides(e.Name()) {
			names = append(names, e.Name())
		}
	}
	return names
}

func always(c committer.Committer) func() committer.Committer {
	return func() committer.Committer { return c }
}

func TestLawAMergeReplacesWhatIsInItsWayAndNothingElse(t *testing.T) {
	for name, c := range map[string]committer.Committer{
		"default": committer.FileOutput{}, "v2": committer.V2(), "manifest": committer.ManifestCommitter{DeleteTargets: true, ValidateOutput: true},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			store, want, written := faultfs.New(faultfs.HDFS), drawFiles(t, "old"), drawFiles(t, "new")
			want.put(t, store)
			all := written.outputs()
			cut := rapid.IntRange(0, len(all)).Draw(t, "files of task 0")
			testenv.Must(t, runDirectly(always(c), jobOn(store, committer.Append, "W"), all[:cut], all[cut:]))
			want.overlay(written)
			same(t, "the output", want, visible(store))
			same(t, "hidden", []string{"_SUCCESS"}, hiddenNames(store))
		}))
	}
}

func TestLawManifestFailsRatherThanReplaceOrMisplaceAFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, old, written := faultfs.New(faultfs.HDFS), drawFiles(t, "old"), drawFiles(t, "new")
		old.put(t, store)
		taken := false
		for p := range written {
			found, _ := hadoopfs.Wrap(store).Exists("/out/" + p)
			taken = taken || found
		}
		err := runDirectly(always(committer.ManifestCommitter{ValidateOutput: true}), jobOn(store, committer.Append, "W"), written.outputs())
		same(t, fmt.Sprint("failure, with ", err), taken, err != nil)
	})
}

func TestLawNoFileLeavesItsPartition(t *testing.T) {
	element := rapid.SampledFrom([]string{"a", "a", "p=1 %数", "", ".", "..", "a/b", "/a"})
	for _, b := range committer.Builtins() {
		t.Run(b.Name, rapid.MakeCheck(func(t *rapid.T) {
			store := storeFor(b.Name)
			f := committer.File{Partition: element.Draw(t, "partition"), Name: element.Draw(t, "name")}
			job := jobOn(store, committer.New, "W")
			job.Partitioned = rapid.Bool().Draw(t, "partitioned")
			want := !slices.Contains([]string{".", "..", "/a"}, f.Partition)
			if b.Name == "hive" { // it names the file itself
				want = want && job.Partitioned == (f.Partition != "")
			} else {
				want = want && (f.Name == "a" || f.Name == "p=1 %数")
			}
			c, task := b.New(), attemptOf(job, 0, 0)
			testenv.Must(t, c.SetupJob(job))
			testenv.Must(t, c.SetupTask(task))
			_, err := c.CreateFile(task, f)
			same(t, fmt.Sprint("accepted, with ", err), want, err == nil)
		}))
	}
}

func TestLawIDsPrintAsHadoopsAndParseBack(t *testing.T) {
	number := rapid.OneOf(rapid.IntRange(0, 1<<31-1), rapid.SampledFrom([]int{0, 9, 10, 100, 999, 1000, 99999, 100000}))
	rapid.Check(t, func(t *rapid.T) {
		job := committer.JobID{Tracker: rapid.StringMatching(`[a-z0-9]{1,14}`).Draw(t, "tracker"), Number: number.Draw(t, "job")}
		kind := rapid.SampledFrom([]string{"m", "r"}).Draw(t, "kind")
		id := committer.AttemptID{Task: committer.TaskID{Job: job, Reduce: kind == "r", Number: number.Draw(t, "task")}, Number: number.Draw(t, "attempt")}
		fields := strings.Split(fmt.Sprintf("%s_%04d_%s_%06d_%d", job.Tracker, job.Number, kind, id.Task.Number, id.Number), "_")
		for _, c := range []struct {
			id     fmt.Stringer
			fields []string
			parse  func(string) (fmt.Stringer, error)
		}{
			{job, append([]string{"job"}, fields[:2]...), func(s string) (fmt.Stringer, error) { return committer.ParseJobID(s) }},
			{id.Task, append([]string{"task"}, fields[:4]...), func(s string) (fmt.Stringer, error) { return committer.ParseTaskID(s) }},
			{id, append([]string{"attempt"}, fields...), func(s string) (fmt.Stringer, error) { return committer.ParseAttemptID(s) }},
		} {
			same(t, "printed", strings.Join(c.fields, "_"), c.id.String())
			parsed, err := c.parse(c.id.String())
			testenv.Must(t, err)
			same(t, "parsed", c.id, parsed)
			for i := range c.fields {
				for _, spoilt := range [][]string{c.fields[:i], slices.Concat(c.fields[:i], []string{""}, c.fields[i+1:]), slices.Concat(c.fields, []string{"1"})} {
					if _, err := c.parse(strings.Join(spoilt, "_")); err == nil {
						t.Fatalf("%q was taken for an id", spoilt)
					}
				}
			}
		}
	})
}

func TestLawHiveKeepsTheLargestAttemptOfEachBucketBesideOldData(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, want := faultfs.New(rapid.SampledFrom([]faultfs.Store{faultfs.HDFS, faultfs.S3}).Draw(t, "store")), files{}
		partitioned := rapid.Bool().Draw(t, "partitioned")
		for write := range rapid.IntRange(1, 3).Draw(t, "jobs") {
			job, driver := jobOn(store, committer.Append, fmt.Sprint("W", write)), &committer.HiveSink{}
			job.Partitioned = partitioned
			testenv.Must(t, driver.SetupJob(job))
			var partitions []string
			for task := range rapid.IntRange(0, 3).Draw(t, "tasks") {
				dir, best := "", output{}
				if partitioned {
					dir = fmt.Sprint("p=", task/2, "/q=0")
					partitions = append(partitions, dir)
				}
				for n, size := range rapid.SliceOfN(rapid.IntRange(1, 3), 1, 3).Draw(t, "sizes") {
					o := output{path.Join(dir, fmt.Sprintf("%06d_%d", 10*task, n)), strings.Repeat(fmt.Sprint(write, n), size)}
					runs := 1
					if store.Name() == "hdfs" { // S3A throws where Hive expects a false
						runs = rapid.IntRange(1, 2).Draw(t, "runs under this id")
					}
					for range runs {
						_, err := runAttempt(committer.Hive(), attemptOf(job, task, n), o)
						testenv.Must(t, err)
					}
					if len(o.data) > len(best.data) {
						best = o
					}
				}
				free := best.path
				for n := 1; want[free] != ""; n++ {
					free = fmt.Sprint(best.path, "_copy_", n)
				}
				want[free] = best.data
			}
			testenv.Must(t, driver.CommitJob(job, nil))
			same(t, "the table", want, visible(store))
			same(t, "the partitions fed back", slices.Compact(partitions), driver.Partitions())
			same(t, "hidden", nil, hiddenNames(store))
		}
	})
}

func TestLawSparkReplacesOnlyThePartitionsThatItWrites(t *testing.T) {
	partitions := rapid.SliceOfNDistinct(rapid.StringMatching(`p=[0-3]/q=[0-9]`), 0, 12, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		store, want, written := faultfs.New(faultfs.HDFS), files{}, files{}
		for _, p := range partitions.Draw(t, "old") {
			want[p+"/old"] = "old"
		}
		want.put(t, store)
		job := jobOn(store, rapid.SampledFrom([]committer.Mode{committer.Overwrite, committer.Append}).Draw(t, "mode"), "W")
		for _, p := range partitions.Draw(t, "new") {
			if written[p+"/a"], written[p+"/b"] = "a", "b"; job.Mode == committer.Overwrite {
				delete(want, p+"/old")
			}
		}
		settings := committer.SparkProtocol{DynamicOverwrite: true, CustomLocations: rapid.Bool().Draw(t, "custom")}
		job.Partitioned = true
		all := written.outputs()
		cut := rapid.IntRange(0, len(all)).Draw(t, "files of task 0")
		failures := rapid.IntRange(0, 1).Draw(t, "deletes that fail")
		failFirst(t, store, failures, "delete", "/out/p=*/*")
		err := runDirectly(func() committer.Committer { return new(settings) }, job, all[:cut], all[cut:])
		if err != nil && len(store.Unfired()) < failures {
			return // it may fail, but not succeed with other output
		}
		testenv.Must(t, err)
		want.overlay(written)
		same(t, "the table", want, visible(store))
	})
}

func TestLawAnAttemptCommitsWhatItWroteAndAsksToOnlyIfItMust(t *testing.T) {
	for name, newCommitter := range stagers() {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			store, c := storeFor(name), newCommitter()
			job, written := jobOn(store, committer.New, "W"), []output{{"a", "rows"}}[:rapid.IntRange(0, 1).Draw(t, "files")]
			testenv.Must(t, newCommitter().SetupJob(job))
			testenv.Must(t, writeOutput(c, attemptOf(job, 0, 0), written...))
			if rapid.Bool().Draw(t, "the driver asks") {
				needs, err := c.NeedsTaskCommit(attemptOf(job, 0, 0))
				testenv.Must(t, err)
				same(t, "needs a commit", len(written) > 0 || name == "manifest" || name == "magic", needs)
			}
			message, err := c.CommitTask(attemptOf(job, 0, 0))
			testenv.Must(t, err)
			testenv.Must(t, newCommitter().CommitJob(job, []committer.Message{message}))
			paths, err := committer.ReadLog(store, "/out") // a plain listing, where there is no log
			testenv.Must(t, err)
			same(t, "files", len(written), len(paths))
		}))
	}
}

func TestLawOnlyHiveAndMagicLetAnAttemptWriteOverItsNamesake(t *testing.T) {
	for name, newCommitter := range stagers() {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			job, o := jobOn(storeFor(name), committer.New, "W"), output{rapid.SampledFrom([]string{"a", "p=0/a"}).Draw(t, "path"), "rows"}
			job.Partitioned = o.path != "a"
			testenv.Must(t, newCommitter().SetupJob(job))
			testenv.Must(t, writeOutput(newCommitter(), attemptOf(job, 0, 0), o))
			twin := newCommitter()
			_ = twin.SetupTask(attemptOf(job, 0, 0)) // manifest objects even here
			err := writeOutput(setUp{twin}, attemptOf(job, 0, 0), o)
			same(t, fmt.Sprint("accepted, with ", err), name == "hive" || name == "magic", err == nil)
		}))
	}
}

// setUp is a committer whose task has been set up already.
type setUp struct{ committer.Committer }

func (setUp) SetupTask(committer.Task) error { return nil }

func TestLawAJSONMarkerIsGoneWhileTheJobRunsAndThenCountsItsFiles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		noMarker, name := rapid.Bool().Draw(t, "no marker"), rapid.SampledFrom([]string{"manifest", "magic"}).Draw(t, "committer")
		c := map[string]committer.Committer{"manifest": committer.ManifestCommitter{NoMarker: noMarker}, "magic": committer.MagicCommitter{NoMarker: noMarker}}[name]
		store, written := storeFor(name), drawFiles(t, "rows")
		job, old := jobOn(store, committer.Append, "W"), rapid.SampledFrom([]string{"_SUCCESS", "_SUCCESS/data"}).Draw(t, "old")
		files{old: "{}"}.put(t, store)
		err := c.SetupJob(job)
		if same(t, "the old file stays", noMarker || old != "_SUCCESS", exists(store, "/out/"+old)); old != "_SUCCESS" {
			return
		}
		testenv.Must(t, err)
		_, err = runAttempt(c, attemptOf(job, 0, 0), written.outputs()...)
		testenv.Must(t, err)
		files{"_SUCCESS": `{"files": -1}`}.put(t, store) // another job's
		testenv.Must(t, c.CommitJob(job, nil))
		var marker struct{ Files int }
		testenv.Must(t, json.Unmarshal([]byte(store.Files()["/out/_SUCCESS"]), &marker))
		same(t, "the count", map[bool]int{true: -1, false: len(written)}[noMarker], marker.Files)
	})
}

// The order decides what a crash leaves. It is that of a Scala set.
func TestLawSparkReplacesAFewPartitionsInTaskOrderAndMoreInAnOrderOfItsOwn(t *testing.T) {
	replaced := func(t *rapid.T, partitions []string) (order []string) {
		store, tasks := faultfs.New(faultfs.HDFS), make([][]output, len(partitions))
		for i, p := range partitions {
			tasks[i] = []output{{p + "/a", "rows"}}
		}
		store.SetTrace(true)
		testenv.Must(t, runDirectly(func() committer.Committer { return &committer.SparkProtocol{DynamicOverwrite: true} }, jobOn(store, committer.Overwrite, "W"), tasks...))
		for _, step := range store.Trace() {
			if path.Dir(step.To) == "/out" {
				order = append(order, path.Base(step.To))
			}
		}
		return order
	}
	rapid.Check(t, func(t *rapid.T) {
		partitions := rapid.SliceOfNDistinct(rapid.StringMatching(`p=[0-9]{2}`), 3, 10, rapid.ID).Draw(t, "partitions")
		want := partitions
		if len(partitions) > 4 {
			want = replaced(t, slices.Sorted(slices.Values(partitions)))
		}
		same(t, "the order", want, replaced(t, partitions))
	})
}
