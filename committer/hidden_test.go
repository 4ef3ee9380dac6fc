package committer_test

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/internal/testenv"
)

// commitToDay runs a job of one file in the partition _day=1, which readers see
// although its name starts as a hidden one does. The file holds the write's id.
func commitToDay(c committer.Committer, j committer.Job) error {
	task := attempt(j, 0, 0)
	if err := errors.Join(c.SetupJob(j), c.SetupTask(task)); err != nil {
		return err
	}
	if err := writeFile(c, task, committer.File{Partition: "_day=1", Name: "part-" + j.WriteID}, j.WriteID); err != nil {
		return err
	}
	message, err := c.CommitTask(task)
	if err != nil {
		return err
	}
	return c.CommitJob(j, []committer.Message{message})
}

func TestLogTakesAnUnderscorePartitionForData(t *testing.T) {
	for _, store := range []*faultfs.FS{faultfs.New(faultfs.Local), faultfs.New(faultfs.HDFS), faultfs.New(faultfs.S3)} {
		testenv.Must(t, hadoopfs.Wrap(store).WriteFile("/out/_day=1/part-0", []byte("before the log"), false))
		testenv.Must(t, hadoopfs.Wrap(store).WriteFile("/out/_notes/a", []byte("hidden"), false))
		if err := commitToDay(committer.Log(), newJob(store, committer.New, "new")); !errors.Is(err, fs.ErrExist) {
			t.Errorf("mode new gave %v", err)
		}

		j := newJob(store, committer.Append, "id=1") // the = must not make the scratch a partition
		_, err := runTasks(committer.Log, j, 1)
		testenv.Must(t, err)
		equal(t, "during a job", []string{"before the log"}, view(t, committer.Log(), j))

		j = rerunOf(j)
		testenv.Must(t, commitToDay(committer.Log(), j))
		equal(t, "after an append", []string{"before the log", "id=1"}, view(t, committer.Log(), j))

		j = newJob(store, committer.Overwrite, "overwrite")
		testenv.Must(t, commitToDay(committer.Log(), j))
		equal(t, "after an overwrite", []string{"overwrite"}, view(t, committer.Log(), j))
		equal(t, "what is stored", []string{"hidden", "overwrite"}, stored(store))
	}
}

func TestBeginPublishesAnUnderscorePartition(t *testing.T) {
	for _, useLog := range []bool{false, true} {
		store := faultfs.New(faultfs.Local)
		testenv.Must(t, hadoopfs.Wrap(store).WriteFile("/out/_day=1/old", []byte("old"), false))
		w := begin(t, "/out", "id=1", committer.Options{Mode: committer.Overwrite, Log: useLog, FS: store})
		testenv.Must(t, w.WriteFile("_day=1/new", []byte("new")))
		j := newJob(store, committer.Overwrite, "reader")
		equal(t, "before the commit", []string{"old"}, view(t, committer.Log(), j))
		testenv.Must(t, w.Commit())
		equal(t, "after it", []string{"new"}, view(t, committer.Log(), j))
		equal(t, "what is stored", []string{"new"}, stored(store))
	}
}

func TestOnlyHiveSkipsAnUnderscorePartition(t *testing.T) {
	for _, b := range committer.Builtins() {
		store := faultfs.New(faultfs.HDFS)
		if b.Name == "magic" {
			store = faultfs.New(faultfs.S3)
		}
		j := newJob(store, committer.New, "w")
		j.Partitioned = true
		testenv.Must(t, commitToDay(b.New(), j))
		want := []string{"w"}
		if b.Name == "hive" {
			want = nil
		}
		j.Partitioned = false // view would expect the partition p
		equal(t, b.Name, want, view(t, b.New(), j))
	}
}
