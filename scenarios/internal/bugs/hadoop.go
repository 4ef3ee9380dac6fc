package bugs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// unrepeatable is MAPREDUCE-5485.
type unrepeatable struct{ committer.FileOutput }

func (c unrepeatable) Traits(j committer.Job) (committer.Traits, error) {
	traits, err := c.FileOutput.Traits(j)
	traits.RepeatableCommit = false
	return traits, err
}

// renamesDirectories is MAPREDUCE-6275: tasks merge side by side, in the way
// that is safe only for one driver.
type renamesDirectories struct{ committer.FileOutput }

func (c renamesDirectories) CommitTask(t committer.Task) (committer.Message, error) {
	return nil, mergeByRename(hadoopfs.Wrap(t.FS), c.WorkDir(t), t.Dest)
}

// mergeByRename moves each entry of src into dst, whole if its name is free.
func mergeByRename(store hadoopfs.FS, src, dst string) error {
	entries, err := store.List(src)
	if err != nil {
		return err
	}
	for _, e := range entries {
		from, to := path.Join(src, e.Name()), path.Join(dst, e.Name())
		existing, err := store.Stat(to)
		switch {
		case err != nil:
		case existing == nil:
			err = store.RenameOrFail(from, to)
		case existing.IsDir() && e.IsDir():
			err = mergeByRename(store, from, to)
		default:
			err = store.DeleteOrFail(to)
			if err == nil {
				err = store.RenameOrFail(from, to)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// firstCommitOnly is HADOOP-17258: the pending set is saved with overwrite off.
type firstCommitOnly struct{ committer.MagicCommitter }

func (c firstCommitOnly) CommitTask(t committer.Task) (committer.Message, error) {
	taken, err := hadoopfs.Wrap(t.FS).Exists(c.PendingSet(t))
	if taken {
		err = &fs.PathError{Op: "create", Path: c.PendingSet(t), Err: fs.ErrExist}
	}
	if err != nil {
		return nil, err
	}
	return c.MagicCommitter.CommitTask(t)
}

// overABFS is HADOOP-18012. The fault is the store client's, so the committer
// is only handed another client for its job commit.
type overABFS struct {
	committer.ManifestCommitter
	comparesEtags bool
}

func (c overABFS) Traits(j committer.Job) (committer.Traits, error) {
	if store, ok := j.FS.(hadoopStore); !ok || !store.Supports(hadoopfs.HadoopVerbs) {
		return committer.Traits{}, errors.New("this variant needs a store with Hadoop's verbs, such as hdfs")
	}
	return c.ManifestCommitter.Traits(j)
}

func (c overABFS) CommitJob(j committer.Job, messages []committer.Message) error {
	if _, err := c.Traits(j); err != nil {
		return err
	}
	j.FS = retryingClient{j.FS.(hadoopStore), c.comparesEtags}
	return c.ManifestCommitter.CommitJob(j, messages)
}

type hadoopStore interface {
	afero.Fs
	Supports(feature string) bool
	List(dir string) ([]fs.FileInfo, error)
	HadoopRename(src, dst string) (bool, error)
	HadoopDelete(path string, recursive bool) (bool, error)
	HadoopMkdirs(path string) (bool, error)
	HadoopCreate(path string, overwrite bool) (io.WriteCloser, error)
}

// retryingClient repeats a rename that failed. A file's content stands for its etag.
type retryingClient struct {
	hadoopStore
	comparesEtags bool
}

func (c retryingClient) HadoopRename(src, dst string) (renamed bool, err error) {
	store := hadoopfs.Wrap(c.hadoopStore)
	var etag []byte
	if c.comparesEtags {
		etag, err = store.ReadFile(src)
		if err != nil {
			return false, err
		}
	}
	renamed, err = store.Rename(src, dst)
	if err != nil {
		renamed, err = store.Rename(src, dst)
	}
	if renamed || !c.comparesEtags {
		return renamed, err
	}
	arrived, err := store.ReadFile(dst)
	return err == nil && bytes.Equal(arrived, etag), err
}
