package bugs

import (
	"encoding/json"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// sharedStaging is SPARK-27194: every attempt writes straight to the staged partition.
type sharedStaging struct {
	committer.SparkProtocol
	partitions []string
}

func (c *sharedStaging) Traits(j committer.Job) (committer.Traits, error) {
	if j.Mode == committer.Append {
		return committer.Traits{}, errors.New("this variant is a dynamic overwrite, so it cannot append")
	}
	return c.SparkProtocol.Traits(j)
}

func (c *sharedStaging) CreateFile(t committer.Task, f committer.File) (io.WriteCloser, error) {
	c.partitions = append(c.partitions, f.Partition)
	return hadoopfs.Wrap(t.FS).Create(path.Join(c.StagingDir(t.Job), f.Partition, f.Name), false)
}

func (*sharedStaging) NeedsTaskCommit(committer.Task) (bool, error) { return true, nil }

func (c *sharedStaging) CommitTask(committer.Task) (committer.Message, error) {
	return json.Marshal(map[string][]string{"partitions": c.partitions})
}

// ignoresFalse is SPARK-35106: files are renamed to their custom locations
// without making those first, and without a look at the answer.
type ignoresFalse struct{ committer.SparkProtocol }

func (c *ignoresFalse) CommitJob(j committer.Job, messages []committer.Message) error {
	if err := c.Output.CommitJob(j, nil); err != nil {
		return err
	}
	store := hadoopfs.Wrap(j.FS)
	for _, message := range messages {
		var task struct{ Moves [][2]string }
		if len(message) > 0 {
			if err := json.Unmarshal(message, &task); err != nil {
				return err
			}
		}
		for _, move := range task.Moves {
			if _, err := store.Rename(move[0], move[1]); err != nil {
				return err
			}
		}
	}
	return store.Discard(c.StagingDir(j))
}

// listsItsFiles is the fix for spark-redshift #151: the job writes down the
// names of its files, and the reader never lists.
type listsItsFiles struct {
	committer.Null
	written []byte // a path to a line
}

const fileListName = "_manifest"

func (*listsItsFiles) Traits(j committer.Job) (committer.Traits, error) {
	if j.Mode != committer.New {
		return committer.Traits{}, errors.New("this variant writes only to a new destination")
	}
	return committer.Traits{Reader: readFileList}, nil
}

func (c *listsItsFiles) CreateFile(t committer.Task, f committer.File) (io.WriteCloser, error) {
	c.written = append(c.written, path.Join(t.Dest, f.Partition, f.Name)+"\n"...)
	return c.Null.CreateFile(t, f)
}

func (*listsItsFiles) NeedsTaskCommit(committer.Task) (bool, error) { return true, nil }

func (c *listsItsFiles) CommitTask(committer.Task) (committer.Message, error) { return c.written, nil }

func (*listsItsFiles) CommitJob(j committer.Job, messages []committer.Message) error {
	return hadoopfs.Wrap(j.FS).WriteFile(path.Join(j.Dest, fileListName), slices.Concat(messages...), true)
}

func readFileList(fsys afero.Fs, dest string) ([]string, error) {
	list, err := hadoopfs.Wrap(fsys).ReadFile(path.Join(dest, fileListName))
	if hadoopfs.Absent(err) {
		return nil, nil
	}
	return strings.FieldsFunc(string(list), func(r rune) bool { return r == '\n' }), err
}
