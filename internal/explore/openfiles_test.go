package explore_test

import (
	"errors"
	"io"
	"os"
	"strconv"
	"testing"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
)

const (
	workDir   = "/out/_temporary/work"
	fencedDir = "/out/_temporary/fenced"
)

// fencing renames the directory in which attempts work, and takes it that
// nothing changes there afterwards. It shows the reader a stray file if a step
// on an open file proves it wrong.
type fencing struct {
	committer.Null
	use func(afero.Fs, afero.File) error
}

func (fencing) SetupJob(j committer.Job) error {
	return errors.Join(j.FS.MkdirAll(workDir, 0o777), afero.WriteFile(j.FS, workDir+"/f", []byte("x"), 0o666))
}

// SetupTask lets the second attempt alone use the file, so that the job can commit without it.
func (c fencing) SetupTask(t committer.Task) error {
	if t.Attempt.Number == 0 {
		return nil
	}
	f, err := t.FS.OpenFile(workDir+"/f", os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(c.use(t.FS, f), f.Close())
}

func (fencing) CommitJob(j committer.Job, _ []committer.Message) error {
	if err := j.FS.Rename(workDir, fencedDir); err != nil {
		return err
	}
	first, err1 := j.FS.Stat(fencedDir + "/f")
	second, err2 := j.FS.Stat(fencedDir + "/f")
	if err := errors.Join(err1, err2, j.FS.RemoveAll(fencedDir)); err != nil || first.Size() == second.Size() {
		return err
	}
	return afero.WriteFile(j.FS, "/out/stray", nil, 0o666)
}

func TestSearchFollowsAnOpenFileThroughARename(t *testing.T) {
	t.Parallel()
	write := func(_ afero.Fs, f afero.File) error {
		_, err := f.WriteString("y")
		return err
	}
	for name, use := range map[string]func(afero.Fs, afero.File) error{
		"write":    write,
		"truncate": func(_ afero.Fs, f afero.File) error { return f.Truncate(0) },
		// The job commit holds up this stat, so the write is not the next step.
		"stat, then write": func(fsys afero.Fs, f afero.File) error {
			if _, err := fsys.Stat(workDir); err == nil {
				return nil
			}
			return write(fsys, f)
		},
	} {
		for _, store := range []string{"hdfs", "local"} {
			for _, faults := range []string{"zombie", "kill,zombie", "late", "late,kill"} {
				if name == "stat, then write" && faults[0] == 'l' {
					continue // only a zombie runs after the rename
				}
				t.Run(name+" "+store+" "+faults, func(t *testing.T) {
					narrowFault{
						base:   func() committer.Committer { return fencing{use: use} },
						setup:  settings.Setup{Tasks: 1, Files: -1, Store: store, Faults: faults},
						breaks: wholeFiles,
					}.check(t)
				})
			}
		}
	}
}

// peeking has the driver open a file that the attempts race to fill, and read it
// only after it has renamed and deleted it.
type peeking struct {
	committer.Null
	wanted string
}

func (peeking) SetupJob(j committer.Job) error { return j.FS.MkdirAll(workDir, 0o777) }

func (peeking) SetupTask(t committer.Task) error {
	return afero.WriteFile(t.FS, workDir+"/f", []byte(strconv.Itoa(t.Attempt.Number)), 0o666)
}

func (c peeking) CommitJob(j committer.Job, _ []committer.Message) error {
	f, err := j.FS.Open(workDir + "/f")
	if err != nil {
		return err
	}
	defer f.Close()
	// The marker is visible, so the search stores the states on either side of it.
	err = errors.Join(j.FS.Rename(workDir, fencedDir), afero.WriteFile(j.FS, "/out/_SUCCESS", nil, 0o666), j.FS.RemoveAll(fencedDir))
	if data, _ := io.ReadAll(f); err != nil || string(data) != c.wanted {
		return err
	}
	return afero.WriteFile(j.FS, "/out/stray", nil, 0o666)
}

func TestARenamedFileStaysLiveWhileItIsOpen(t *testing.T) {
	t.Parallel()
	for _, wanted := range []string{"0", "1"} {
		narrowFault{
			base:   func() committer.Committer { return peeking{wanted: wanted} },
			setup:  settings.Setup{Tasks: 1, Files: -1, Store: "local", Faults: "zombie"},
			breaks: wholeFiles,
		}.check(t)
	}
}

// A failed sync may or may not have taken effect. The search tries only the
// plain error where it can, and must then reach the same trees after power loss.
func TestEveryFailureOfASyncIsCovered(t *testing.T) {
	t.Parallel()
	syncs := plan{Before: actions{commitJob: {
		{Verb: "mkdirs", Path: "/out"}, {Verb: "append", Path: "/out/a"}, {Verb: "sync", Path: "/out"}, {Verb: "append", Path: "/out/a"},
		{Verb: "sync", Path: "/out/.."},
	}}}
	for _, faults := range []string{"error,late,lost-ack,power", "late,power", "lost-ack,power"} {
		t.Run(faults, func(t *testing.T) {
			narrowFault{
				base: bare(nil), plan: syncs, breaks: job.Property(model.WholeFiles, model.Durable),
				setup: settings.Setup{Tasks: 1, Files: -1, Attempts: 1, Store: "local", Faults: faults, Budget: 2},
			}.check(t)
		})
	}
}
