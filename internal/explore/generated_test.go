package explore_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/spf13/afero"
	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// generatedCommitter is a generated committer: a built-in one that also does random
// operations on shared paths, and lets their answers steer what it does next.
type generatedCommitter struct {
	committer.Committer
	*plan
	last string // a path that it has learnt from a listing
}

type plan struct {
	Before, After [7][]action
	// Dir, if not empty, is where tasks write instead.
	Dir string
}

type action struct {
	Verb, Path, To string
	// If is "", or the answer to the action before on which this one runs.
	If string
}

var (
	meddledDirs = []string{
		"/out/_temporary/s", "/out/_temporary/s/{attempt}", "/out/_temporary/s/{task}", "/out/_temporary/s/{rival}",
		"/out/_temporary", "/out/_temporary/0/_temporary", "/out/d", "/out/_h", "/side",
	}
	meddledPaths = append([]string{
		"/out", "/out/x", "/out/_SUCCESS", "/out/old-0", "/out/_temporary/x", "/out/_temporary/s/x",
		"/out/_temporary/s/{attempt}/data", "/out/_temporary/s/{rival}/data", "/out/_temporary/s/t0a0/data", "{last}",
	}, meddledDirs...)
)

func drawPlan(t *rapid.T) *plan {
	p := &plan{}
	if rapid.Bool().Draw(t, "writes elsewhere") {
		p.Dir = rapid.SampledFrom(meddledDirs).Draw(t, "dir")
	}
	for range rapid.IntRange(1, 5).Draw(t, "actions") {
		list := &p.Before[rapid.IntRange(0, 6).Draw(t, "method")]
		if rapid.Bool().Draw(t, "after") {
			list = &p.After[rapid.IntRange(0, 6).Draw(t, "method")]
		}
		for i := range rapid.IntRange(1, 2).Draw(t, "run") {
			a := action{
				Verb: rapid.SampledFrom([]string{"stat", "rename", "list", "create", "mkdirs", "discard", "read", "remove", "sync", "fail", "append", "size", "truncate", "touch"}).Draw(t, "verb"),
				Path: rapid.SampledFrom(meddledPaths).Draw(t, "path"),
			}
			if a.Verb == "rename" {
				a.To = rapid.SampledFrom(meddledPaths).Draw(t, "to")
			}
			if i > 0 {
				a.If = rapid.SampledFrom([]string{"yes", "no"}).Draw(t, "if")
			}
			*list = append(*list, a)
		}
	}
	return p
}

func (m *generatedCommitter) resolve(p string, id committer.AttemptID) string {
	return strings.NewReplacer(
		"{attempt}", fmt.Sprintf("t%da%d", id.Task.Number, id.Number), "{rival}", fmt.Sprintf("t%da%d", id.Task.Number, id.Number^1),
		"{task}", fmt.Sprint("t", id.Task.Number), "{last}", path.Join("/", m.last),
	).Replace(p)
}

func (m *generatedCommitter) do(actions []action, j committer.Job, id committer.AttemptID) error {
	store, yes := hadoopfs.Wrap(j.FS), true
	for _, a := range actions {
		if a.If != "" && yes != (a.If == "yes") {
			continue
		}
		p, to := m.resolve(a.Path, id), m.resolve(a.To, id)
		if p == "/" || to == "/" {
			continue
		}
		var err error
		switch yes = true; a.Verb {
		case "stat":
			yes, err = store.Exists(p)
		case "list":
			entries, _ := store.ListIfExists(p)
			if yes = len(entries)%2 == 1; len(entries) > 0 {
				m.last = path.Join(p, entries[0].Name())
			}
		case "read":
			var data []byte
			data, err = afero.ReadFile(j.FS, p)
			yes = strings.HasSuffix(string(data), ".")
		case "create":
			var w io.WriteCloser
			if w, err = store.Create(p, false); err == nil {
				err = w.Close()
			}
		case "touch":
			err = afero.WriteFile(j.FS, p, nil, 0o666)
		case "append":
			err = withFile(j.FS, p, func(f afero.File) error {
				_, err := f.WriteString("+")
				return errors.Join(err, f.Sync())
			})
		case "truncate":
			err = withFile(j.FS, p, func(f afero.File) error { return f.Truncate(0) })
		case "size":
			var info fs.FileInfo
			info, err = j.FS.Stat(p)
			yes = err == nil && info.Size()%2 == 1
		case "mkdirs":
			err = j.FS.MkdirAll(p, 0o777)
		case "rename":
			yes, err = store.Rename(p, to)
		case "discard":
			yes, err = store.Delete(p, true)
		case "remove":
			err = j.FS.Remove(p)
		case "sync":
			err = store.SyncDir(p)
		case "fail":
			if a.If != "" {
				return fmt.Errorf("meddled")
			}
		}
		yes = yes && err == nil
	}
	return nil
}

// withFile calls use with the file open for appending.
func withFile(fsys afero.Fs, name string, use func(afero.File) error) error {
	f, err := fsys.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(use(f), f.Close())
}

func (m *generatedCommitter) around(method int, j committer.Job, id committer.AttemptID, call func() error) error {
	if err := m.do(m.Before[method], j, id); err != nil {
		return err
	}
	if err := call(); err != nil {
		return err
	}
	return m.do(m.After[method], j, id)
}

func (m *generatedCommitter) SetupJob(j committer.Job) error {
	return m.around(0, j, committer.AttemptID{}, func() error { return m.Committer.SetupJob(j) })
}

func (m *generatedCommitter) SetupTask(t committer.Task) error {
	return m.around(1, t.Job, t.Attempt, func() error { return m.Committer.SetupTask(t) })
}

func (m *generatedCommitter) CreateFile(t committer.Task, f committer.File) (io.WriteCloser, error) {
	if m.Dir == "" {
		return m.Committer.CreateFile(t, f)
	}
	return hadoopfs.Wrap(t.FS).Create(m.resolve(m.Dir, t.Attempt)+"/data", true)
}

func (m *generatedCommitter) NeedsTaskCommit(t committer.Task) (needed bool, err error) {
	err = m.around(2, t.Job, t.Attempt, func() error { needed, err = m.Committer.NeedsTaskCommit(t); return err })
	return needed || m.Dir != "", err
}

func (m *generatedCommitter) CommitTask(t committer.Task) (message committer.Message, err error) {
	err = m.around(3, t.Job, t.Attempt, func() error { message, err = m.Committer.CommitTask(t); return err })
	return message, err
}

func (m *generatedCommitter) AbortTask(t committer.Task) error {
	return m.around(4, t.Job, t.Attempt, func() error { return m.Committer.AbortTask(t) })
}

func (m *generatedCommitter) CommitJob(j committer.Job, messages []committer.Message) error {
	return m.around(5, j, committer.AttemptID{}, func() error { return m.Committer.CommitJob(j, messages) })
}

func (m *generatedCommitter) AbortJob(j committer.Job) error {
	return m.around(6, j, committer.AttemptID{}, func() error { return m.Committer.AbortJob(j) })
}
