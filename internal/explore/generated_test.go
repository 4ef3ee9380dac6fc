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

// generatedCommitter is a built-in committer that also does random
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
	allVerbs   = []string{"stat", "rename", "list", "create", "mkdirs", "discard", "read", "remove", "sync", "fail", "append", "size", "truncate", "touch"}
	sharedDirs = []string{
		"/out/_temporary/s", "/out/_temporary/s/{attempt}", "/out/_temporary/s/{task}", "/out/_temporary/s/{rival}",
		"/out/_temporary", "/out/_temporary/0/_temporary", "/out/d", "/out/_h", "/side",
	}
	sharedPaths = append([]string{
		"/out", "/out/x", "/out/_SUCCESS", "/out/old-0", "/out/_temporary/x", "/out/_temporary/s/x",
		"/out/_temporary/s/{attempt}/data", "/out/_temporary/s/{rival}/data", "/out/_temporary/s/t0a0/data", "{last}",
	}, sharedDirs...)
)

func drawAction(t *rapid.T, verbs, paths []string) action {
	a := action{Verb: rapid.SampledFrom(verbs).Draw(t, "verb"), Path: rapid.SampledFrom(paths).Draw(t, "path")}
	if a.Verb == "rename" {
		a.To = rapid.SampledFrom(paths).Draw(t, "to")
	}
	return a
}

func drawPlan(t *rapid.T) *plan {
	p := &plan{}
	if rapid.Bool().Draw(t, "writes elsewhere") {
		p.Dir = rapid.SampledFrom(sharedDirs).Draw(t, "dir")
	}
	for range rapid.IntRange(1, 5).Draw(t, "actions") {
		list := &p.Before[rapid.IntRange(0, 6).Draw(t, "method")]
		if rapid.Bool().Draw(t, "after") {
			list = &p.After[rapid.IntRange(0, 6).Draw(t, "method")]
		}
		for i := range rapid.IntRange(1, 2).Draw(t, "run") {
			a := drawAction(t, allVerbs, sharedPaths)
			if i > 0 {
				a.If = rapid.SampledFrom([]string{"yes", "no"}).Draw(t, "if")
			}
			*list = append(*list, a)
		}
	}
	return p
}

func (g *generatedCommitter) resolve(p string, id committer.AttemptID) string {
	return strings.NewReplacer(
		"{attempt}", fmt.Sprintf("t%da%d", id.Task.Number, id.Number), "{rival}", fmt.Sprintf("t%da%d", id.Task.Number, id.Number^1),
		"{task}", fmt.Sprint("t", id.Task.Number), "{last}", path.Join("/", g.last),
	).Replace(p)
}

func (g *generatedCommitter) do(actions []action, j committer.Job, id committer.AttemptID) error {
	store := hadoopfs.Wrap(j.FS)
	yes := true
	for _, a := range actions {
		if a.If != "" && yes != (a.If == "yes") {
			continue
		}
		p := g.resolve(a.Path, id)
		to := g.resolve(a.To, id)
		if p == "/" || to == "/" {
			continue
		}
		var err error
		yes = true
		switch a.Verb {
		case "stat":
			yes, err = store.Exists(p)
		case "list":
			entries, _ := store.ListIfExists(p)
			yes = len(entries)%2 == 1
			if len(entries) > 0 {
				g.last = path.Join(p, entries[0].Name())
			}
		case "read":
			var data []byte
			data, err = afero.ReadFile(j.FS, p)
			yes = strings.HasSuffix(string(data), ".")
		case "create":
			var w io.WriteCloser
			w, err = store.Create(p, false)
			if err == nil {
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
				return errors.New("planned failure")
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

func (g *generatedCommitter) around(method int, j committer.Job, id committer.AttemptID, call func() error) error {
	if err := g.do(g.Before[method], j, id); err != nil {
		return err
	}
	if err := call(); err != nil {
		return err
	}
	return g.do(g.After[method], j, id)
}

func (g *generatedCommitter) SetupJob(j committer.Job) error {
	return g.around(0, j, committer.AttemptID{}, func() error { return g.Committer.SetupJob(j) })
}

func (g *generatedCommitter) SetupTask(t committer.Task) error {
	return g.around(1, t.Job, t.Attempt, func() error { return g.Committer.SetupTask(t) })
}

func (g *generatedCommitter) CreateFile(t committer.Task, f committer.File) (io.WriteCloser, error) {
	if g.Dir == "" {
		return g.Committer.CreateFile(t, f)
	}
	return hadoopfs.Wrap(t.FS).Create(g.resolve(g.Dir, t.Attempt)+"/data", true)
}

func (g *generatedCommitter) NeedsTaskCommit(t committer.Task) (needed bool, err error) {
	err = g.around(2, t.Job, t.Attempt, func() error { needed, err = g.Committer.NeedsTaskCommit(t); return err })
	return needed || g.Dir != "", err
}

func (g *generatedCommitter) CommitTask(t committer.Task) (message committer.Message, err error) {
	err = g.around(3, t.Job, t.Attempt, func() error { message, err = g.Committer.CommitTask(t); return err })
	return message, err
}

func (g *generatedCommitter) AbortTask(t committer.Task) error {
	return g.around(4, t.Job, t.Attempt, func() error { return g.Committer.AbortTask(t) })
}

func (g *generatedCommitter) CommitJob(j committer.Job, messages []committer.Message) error {
	return g.around(5, j, committer.AttemptID{}, func() error { return g.Committer.CommitJob(j, messages) })
}

func (g *generatedCommitter) AbortJob(j committer.Job) error {
	return g.around(6, j, committer.AttemptID{}, func() error { return g.Committer.AbortJob(j) })
}
