package job_test

import (
	"io"
	"path"
	"strings"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
)

// stagesAt writes its one file under another name in the destination, and renames
// it in job commit.
type stagesAt struct {
	committer.Null
	name string
}

func (c stagesAt) CreateFile(t committer.Task, _ committer.File) (io.WriteCloser, error) {
	return hadoopfs.Wrap(t.FS).Create(path.Join(t.Dest, c.name), true)
}

func (c stagesAt) CommitJob(j committer.Job, _ []committer.Message) error {
	return hadoopfs.Wrap(j.FS).RenameOrFail(path.Join(j.Dest, c.name), path.Join(j.Dest, "data"))
}

func TestReadersSeeWhatRealOnesDo(t *testing.T) {
	for _, c := range []struct {
		name, reader string
		seen         bool
	}{
		{"_day/data", model.Listing, false},
		{"_day=1/data", model.Listing, true},
		{"data._COPYING_", model.Listing, false},
		{".new.parquet", model.Listing, false},
		{".new.parquet", model.Glob, true},
		{"_day/data", model.Glob, true},
	} {
		for _, store := range []string{"hdfs", "s3-eventual"} {
			setup := settings.Setup{Tasks: 1, Files: 1, Attempts: 1, Reader: c.reader, Store: store}
			r, explanation := check(t, func() committer.Committer { return stagesAt{name: c.name} }, setup, model.Hidden)
			if r.Incomplete != nil || strings.Contains(explanation, "/out/"+c.name) != c.seen || !c.seen && explanation != "" {
				t.Errorf("%s of %s on %s: want seen to be %v; incomplete: %v, explanation: %q", c.reader, c.name, store, c.seen, r.Incomplete, explanation)
			}
		}
	}
}

// touches is v1, but also creates an empty file in the destination.
type touches struct {
	committer.FileOutput
	name string
}

func (c touches) SetupTask(t committer.Task) error {
	return hadoopfs.Wrap(t.FS).WriteFile(path.Join(t.Dest, c.name), nil, true)
}

// An empty file has only its name to show that it is data.
func TestGlobSeesAnEmptyParquetFile(t *testing.T) {
	setup := settings.Setup{Tasks: 1, EmptyTasks: 1, Attempts: 1, Reader: model.Glob}
	for name, seen := range map[string]bool{".new.parquet": true, ".lock": false} {
		_, explanation := check(t, func() committer.Committer { return touches{name: name} }, setup, model.WholeFiles)
		if (explanation != "") != seen {
			t.Errorf("%s: want seen to be %v; explanation: %q", name, seen, explanation)
		}
	}
}
