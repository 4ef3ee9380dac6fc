package bugs

import (
	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// unfencedHive is HIVE-17113: attempts can still commit into the directory
// between the removal of its duplicates and its move.
type unfencedHive struct{ committer.HiveSink }

func (c *unfencedHive) CommitJob(j committer.Job, _ []committer.Message) error {
	dirs := c.Dirs(j)
	_, partitions, err := c.RemoveDuplicates(j, dirs.Tmp)
	if err != nil {
		return err
	}
	if err := hadoopfs.Wrap(j.FS).RenameOrFail(dirs.Tmp, dirs.Spec); err != nil {
		return err
	}
	return c.MoveTask(j, partitions)
}
