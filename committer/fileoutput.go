package committer

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// FileOutput is Hadoop's FileOutputCommitter, operation for operation. Each
// field names its key under mapreduce.fileoutputcommitter.
type FileOutput struct {
	// Algorithm (algorithm.version) is 1, which publishes at job commit, or 2,
	// which publishes at task commit. Zero means 1.
	Algorithm int
	// NoMarker (marksuccessfuljobs=false) writes no _SUCCESS.
	NoMarker bool
	// SkipCleanup (cleanup.skipped) leaves _temporary after job commit.
	SkipCleanup bool
	// IgnoreCleanupFailures (cleanup-failures.ignored) lets job commit succeed
	// when deleting _temporary fails.
	IgnoreCleanupFailures bool
	// CommitAttempts (failures.attempts) is how often algorithm 2 tries job
	// commit. Zero means once.
	CommitAttempts int
	// TaskCleanup (task.cleanup.enabled) makes algorithm 2 delete an attempt's
	// directory once it has committed.
	TaskCleanup bool
}

// V1 returns FileOutputCommitter with algorithm 1.
func V1() Committer { return FileOutput{Algorithm: 1} }

// V2 returns FileOutputCommitter with algorithm 2.
func V2() Committer { return FileOutput{Algorithm: 2} }

func (c FileOutput) v2() bool { return c.Algorithm == 2 }

func (c FileOutput) validate() error {
	if c.Algorithm < 0 || c.Algorithm > 2 {
		return fmt.Errorf("FileOutputCommitter has algorithms 1 and 2, not %d", c.Algorithm)
	}
	return nil
}

// appAttemptDir holds no job id, so all jobs in one destination share it.
func appAttemptDir(dest string, appAttempt int) string {
	return path.Join(dest, temporaryName, strconv.Itoa(appAttempt))
}

// WorkDir is where an attempt writes.
func (FileOutput) WorkDir(t Task) string {
	return appAttemptDir(t.Dest, t.AppAttempt) + "/" + temporaryName + "/" + t.Attempt.String()
}

func committedTaskDir(t Task, appAttempt int) string {
	return appAttemptDir(t.Dest, appAttempt) + "/" + t.Attempt.Task.String()
}

// Traits declares recovery, and for algorithm 2 a repeatable job commit.
func (c FileOutput) Traits(Job) (Traits, error) {
	return Traits{Recovers: true, RepeatableCommit: c.v2()}, c.validate()
}

// SetupJob creates the application attempt's directory, and ignores a false.
func (c FileOutput) SetupJob(j Job) error {
	if err := c.validate(); err != nil {
		return err
	}
	_, err := j.store().Mkdirs(appAttemptDir(j.Dest, j.AppAttempt))
	return err
}

// SetupTask touches nothing: the work directory appears with its first file.
func (c FileOutput) SetupTask(Task) error { return c.validate() }

// CreateFile creates the file in the attempt's work directory.
func (c FileOutput) CreateFile(t Task, f File) (io.WriteCloser, error) {
	return createUnder(t, c.WorkDir(t), f, false)
}

// NeedsTaskCommit reports whether the work directory exists.
func (c FileOutput) NeedsTaskCommit(t Task) (bool, error) { return t.store().Exists(c.WorkDir(t)) }

// CommitTask renames the work directory to the task's own (algorithm 1), or
// merges it into the destination (algorithm 2).
func (c FileOutput) CommitTask(t Task) (Message, error) {
	store := t.store()
	work := c.WorkDir(t)
	info, err := store.Stat(work)
	if info == nil {
		return nil, err
	}
	if c.v2() {
		if err := c.merge(store, work, info.IsDir(), t.Dest); err != nil || !c.TaskCleanup {
			return nil, err
		}
		return nil, store.Discard(work)
	}
	committed := committedTaskDir(t, t.AppAttempt)
	taken, err := store.Exists(committed)
	if taken {
		err = store.DeleteOrFail(committed)
	}
	if err != nil {
		return nil, err
	}
	return nil, store.RenameOrFail(work, committed)
}

// AbortTask deletes the work directory.
func (c FileOutput) AbortTask(t Task) error { return t.store().Discard(c.WorkDir(t)) }

// RecoverTask takes over what the task committed in the previous application
// attempt. It looks no further back, and finding nothing is not an error.
func (c FileOutput) RecoverTask(t Task) (Message, error) {
	if t.AppAttempt < 1 {
		return nil, errors.New("the first application attempt has nothing to recover")
	}
	store := t.store()
	previous := committedTaskDir(t, t.AppAttempt-1)
	info, err := store.Stat(previous)
	if info == nil {
		return nil, err
	}
	if c.v2() { // left by algorithm 1, before an upgrade
		return nil, c.merge(store, previous, info.IsDir(), t.Dest)
	}
	committed := committedTaskDir(t, t.AppAttempt)
	if err := deleteIfExists(store, committed); err != nil {
		return nil, err
	}
	if _, err := store.Mkdirs(path.Dir(committed)); err != nil {
		return nil, err
	}
	return nil, store.RenameOrFail(previous, committed)
}

// deleteIfExists deletes p, and after a false looks whether p is still there.
func deleteIfExists(store hadoopfs.FS, p string) error {
	if deleted, err := store.Delete(p, true); deleted || err != nil {
		return err
	}
	remains, err := store.Exists(p)
	if remains {
		return fmt.Errorf("delete %s: %w", p, hadoopfs.ErrFalse)
	}
	return err
}

// CommitJob merges every committed task that it finds into the destination
// (algorithm 1), deletes _temporary and writes the marker.
func (c FileOutput) CommitJob(j Job, _ []Message) error {
	err := c.commitJobOnce(j)
	for try := 1; err != nil && c.v2() && try < c.CommitAttempts; try++ {
		err = c.commitJobOnce(j)
	}
	return err
}

func (c FileOutput) commitJobOnce(j Job) error {
	store := j.store()
	if !c.v2() {
		if err := c.mergeTasks(store, j); err != nil {
			return err
		}
	}
	if !c.SkipCleanup {
		if err := c.AbortJob(j); err != nil && !c.IgnoreCleanupFailures {
			return err
		}
	}
	if c.NoMarker {
		return nil
	}
	return store.WriteFile(path.Join(j.Dest, markerName), nil, true)
}

func (c FileOutput) mergeTasks(store hadoopfs.FS, j Job) error {
	dir := appAttemptDir(j.Dest, j.AppAttempt)
	tasks, err := store.List(dir)
	if err != nil {
		return err
	}
	for _, task := range tasks {
		if task.Name() == temporaryName {
			continue
		}
		if err := c.merge(store, dir+"/"+task.Name(), task.IsDir(), j.Dest); err != nil {
			return err
		}
	}
	return nil
}

// merge is Hadoop's mergePaths: it moves src to dst depth first, deletes what
// is in the way, and undoes nothing on an error.
func (c FileOutput) merge(store hadoopfs.FS, src string, srcIsDir bool, dst string) error {
	existing, err := store.Stat(dst)
	if err != nil {
		return err
	}
	if existing == nil || !existing.IsDir() || !srcIsDir {
		if existing != nil {
			if err := store.DeleteOrFail(dst); err != nil {
				return err
			}
		}
		if !srcIsDir || !c.v2() {
			return store.RenameOrFail(src, dst)
		}
		// Tasks merge side by side, and two renames to one name would nest.
		if _, err := store.Mkdirs(dst); err != nil {
			return err
		}
	}
	children, err := store.List(src)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := c.merge(store, src+"/"+child.Name(), child.IsDir(), path.Join(dst, child.Name())); err != nil {
			return err
		}
	}
	return nil
}

// AbortJob deletes _temporary. What has been published stays.
func (FileOutput) AbortJob(j Job) error { return j.store().Discard(path.Join(j.Dest, temporaryName)) }
