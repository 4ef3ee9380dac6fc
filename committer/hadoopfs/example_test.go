package hadoopfs_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"path"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/faultfs"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
)

// byMessage is a committer for unpartitioned output. Each task tells the driver
// where its files are, and job commit moves them in.
type byMessage struct{ committer.Null }

func workDir(t committer.Task) string { return path.Join(t.Dest, "_temporary", t.Attempt.String()) }

func (byMessage) CreateFile(t committer.Task, f committer.File) (io.WriteCloser, error) {
	return hadoopfs.Wrap(t.FS).Create(path.Join(workDir(t), f.Name), false)
}

func (byMessage) NeedsTaskCommit(committer.Task) (bool, error) { return true, nil }

func (byMessage) CommitTask(t committer.Task) (committer.Message, error) {
	return committer.Message(workDir(t)), nil
}

func (byMessage) CommitJob(j committer.Job, workDirs []committer.Message) error {
	store := hadoopfs.Wrap(j.FS)
	for _, dir := range workDirs {
		files, err := store.ListIfExists(string(dir))
		if err != nil {
			return err
		}
		for _, f := range files {
			if err := store.RenameOrFail(path.Join(string(dir), f.Name()), path.Join(j.Dest, f.Name())); err != nil {
				return err
			}
		}
	}
	return store.Discard(path.Join(j.Dest, "_temporary"))
}

// A committer written with Hadoop's verbs, and two of its verdicts on HDFS.
func Example() {
	newCommitter := func() committer.Committer { return byMessage{} }
	report, err := properties.Explore(context.Background(), newCommitter, properties.Setup{})
	if err != nil {
		log.Fatal(err)
	}
	for _, g := range []model.Guarantee{model.ExactlyOnce, model.AllOrNothing} {
		fmt.Println(g, report.Verdict(g))
	}
	// Output:
	// exactly-once holds
	// all-or-nothing broken
}

// HDFS answers the rename of a missing file with false, and no error.
func ExampleFS_Rename() {
	store := hadoopfs.Wrap(faultfs.New(faultfs.HDFS))
	fmt.Println(store.Rename("/missing", "/out"))
	fmt.Println(store.RenameOrFail("/missing", "/out"))
	// Output:
	// false <nil>
	// rename /missing to /out: the store returned false
}
