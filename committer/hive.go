package committer

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// HiveSink is how Hive commits to a native, non-transactional table: tasks
// rename their files into a shared directory with nobody's permission, and the
// client removes duplicates (JobClose) and publishes the rest (MoveTask).
//
// A file is named for its bucket and attempt, as in 000005_1; File.Name is not
// used. There is no marker. The methods beyond Committer's are its parts, for a
// variant to put together in another way.
type HiveSink struct {
	Null

	files      []string // the attempt's, by their final names beneath the destination
	partitions []string
}

// Hive returns Hive's FileSinkOperator and MoveTask.
func Hive() Committer { return &HiveSink{} }

// HiveDirs are the directories that a Hive job's files pass through, in order.
type HiveDirs struct {
	Staging string // holds the others
	TaskTmp string // being written
	Tmp     string // committed by an attempt
	Spec    string // ready for MoveTask
}

// Dirs returns the job's directories.
func (*HiveSink) Dirs(j Job) HiveDirs {
	staging := path.Join(j.Dest, ".hive-staging_hive_"+string(j.ID.appendTo(nil))+"-"+strconv.Itoa(j.AppAttempt+1))
	return HiveDirs{staging, staging + "/_task_tmp.-ext-10000", staging + "/_tmp.-ext-10000", staging + "/-ext-10000"}
}

// Partitions returns the dynamic partitions that CommitJob found written.
func (c *HiveSink) Partitions() []string { return slices.Clone(c.partitions) }

// Traits declares that attempts ask no permission, and that an overwrite of a
// partitioned table replaces only the partitions written.
func (c *HiveSink) Traits(j Job) (Traits, error) {
	traits := Traits{Scratch: []string{c.Dirs(j).Staging}, Replaces: ReplacesAll, Uncoordinated: true}
	if j.Partitioned {
		traits.Replaces = ReplacesPartitions
	}
	return traits, nil
}

// SetupJob creates the directory that attempts commit into.
func (c *HiveSink) SetupJob(j Job) error { return j.store().MkdirsOrFail(c.Dirs(j).Tmp) }

// SetupTask forgets any earlier attempt.
func (c *HiveSink) SetupTask(Task) error {
	c.files = nil
	return nil
}

// CreateFile creates the file of f's bucket.
func (c *HiveSink) CreateFile(t Task, f File) (io.WriteCloser, error) {
	if t.Partitioned != (f.Partition != "") {
		return nil, fmt.Errorf("partition %q in a job with Partitioned=%t", f.Partition, t.Partitioned)
	}
	f.Name = string(appendPadded(nil, f.Bucket, 6)) + "_" + strconv.Itoa(t.Attempt.Number)
	rel, err := f.relative()
	if err != nil {
		return nil, err
	}
	c.files = append(c.files, rel)
	return t.store().Create(c.writing(t.Job, rel), true)
}

func (c *HiveSink) writing(j Job, rel string) string {
	return path.Join(c.Dirs(j).TaskTmp, path.Dir(rel), "_tmp."+path.Base(rel))
}

// NeedsTaskCommit reports whether the attempt created a file.
func (c *HiveSink) NeedsTaskCommit(Task) (bool, error) { return len(c.files) > 0, nil }

// CommitTask is closeOp: it renames each file into the Tmp directory.
func (c *HiveSink) CommitTask(t Task) (Message, error) {
	store := t.store()
	tmp := c.Dirs(t.Job).Tmp
	for _, rel := range c.files {
		src, dst := c.writing(t.Job, rel), tmp+"/"+rel
		if t.Partitioned {
			if err := mkdirsIfAbsent(store, path.Dir(dst)); err != nil {
				return nil, err
			}
		}
		if err := renameOverTarget(store, src, dst); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// renameOverTarget renames src, and after a false deletes dst and tries once more.
func renameOverTarget(store hadoopfs.FS, src, dst string) error {
	err := store.RenameOrFail(src, dst)
	if !errors.Is(err, hadoopfs.ErrFalse) {
		return err
	}
	taken, err := store.Exists(dst)
	if taken {
		err = store.Discard(dst)
	}
	if err != nil {
		return err
	}
	return store.RenameOrFail(src, dst)
}

// AbortTask deletes the files being written. Those already renamed stay.
func (c *HiveSink) AbortTask(t Task) error {
	for _, rel := range c.files {
		if err := t.store().Discard(c.writing(t.Job, rel)); err != nil {
			return err
		}
	}
	return nil
}

// CommitJob is JobClose with success, then MoveTask.
func (c *HiveSink) CommitJob(j Job, _ []Message) (err error) {
	c.partitions, err = c.JobClose(j, true)
	if err != nil {
		return err
	}
	return c.MoveTask(j, c.partitions)
}

// AbortJob is JobClose without success, and deletes the staging directory.
func (c *HiveSink) AbortJob(j Job) error {
	_, err := c.JobClose(j, false)
	return errors.Join(err, j.store().Discard(c.Dirs(j).Staging))
}

// MoveTask publishes the Spec directory, or these partitions of it if the job
// is partitioned, and deletes the staging directory. An overwrite deletes the
// old data first.
func (c *HiveSink) MoveTask(j Job, partitions []string) error {
	store := j.store()
	dirs := c.Dirs(j)
	if !j.Partitioned {
		partitions = []string{""}
	}
	for _, p := range partitions {
		src, dst := path.Join(dirs.Spec, p), path.Join(j.Dest, p)
		var err error
		switch {
		case j.Mode != Overwrite:
			err = loadFiles(store, src, dst)
		case j.Partitioned:
			err = replacePartition(store, src, dst)
		default: // the table's directory holds the staging directory, so it stays
			err = deleteVisible(store, dst, hiveHides)
			if err == nil {
				err = loadFiles(store, src, dst)
			}
		}
		if err != nil {
			return err
		}
	}
	_ = store.Discard(dirs.Staging) // Hive only logs this failure
	return nil
}

// hiveHides is Hive's HIDDEN_FILES_PATH_FILTER. Unlike model.Hides, it hides a
// partition such as _day=1.
func hiveHides(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}

// loadFiles moves the visible files of src into dst, beside those that are there.
func loadFiles(store hadoopfs.FS, src, dst string) error {
	entries, err := store.ListIfExists(src)
	if err != nil {
		return err
	}
	if err := mkdirsIfAbsent(store, dst); err != nil {
		return err
	}
	for _, e := range entries {
		if !e.IsDir() && !hiveHides(e.Name()) {
			if err := moveToFreeName(store, src+"/"+e.Name(), path.Join(dst, e.Name()), "_copy_"); err != nil {
				return err
			}
		}
	}
	return nil
}

// moveToFreeName renames src to dst, or if that is taken to the first free one
// of dst+infix+1, dst+infix+2 and so on.
func moveToFreeName(store hadoopfs.FS, src, dst, infix string) error {
	name := dst
	for n := 1; ; n++ {
		taken, err := store.Exists(name)
		if err != nil {
			return err
		}
		if !taken {
			return store.RenameOrFail(src, name)
		}
		name = dst + infix + strconv.Itoa(n)
	}
}
