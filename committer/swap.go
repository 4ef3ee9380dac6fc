package committer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"syscall"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/internal/realdisk"
)

// SwapCommitter builds the whole output beside the destination, and publishes
// it with one directory rename or, to overwrite, one exchange. Any reader sees
// the old data or the new, and success survives power loss.
//
// The output has a _SUCCESS with the last 1,000 WriteIDs, by which a rerun knows
// that its write is committed. Runs may overlap, of one write or of several.
// One value can serve the driver and all tasks, from any goroutines.
type SwapCommitter struct{ attempts }

// Swap returns a committer that replaces a whole directory atomically.
func Swap() Committer { return &SwapCommitter{} }

func swapPrefix(j Job) string { return "." + path.Base(j.Dest) + ".swap@" }

func (*SwapCommitter) staging(j Job) staging {
	s := newStaging(j, path.Dir(j.Dest), swapPrefix(j))
	s.like = j.Dest
	s.exchanges = j.Mode == Overwrite
	s.reserved = markerName
	return s
}

// Traits refuses an append, a store without an atomic directory rename, and an
// overwrite on one without an exchange.
func (c *SwapCommitter) Traits(j Job) (Traits, error) {
	j, err := checkJob(j)
	if err != nil {
		return Traits{}, err
	}
	store := j.store()
	switch {
	case j.Mode == Append:
		return Traits{}, errors.New("swap replaces a whole directory, so it cannot append; log can")
	case !store.Supports(hadoopfs.AtomicDirRename):
		return Traits{}, errors.New("swap needs a store with an atomic directory rename")
	case j.Mode == Overwrite && !store.Supports(hadoopfs.CanExchange):
		return Traits{}, errors.New("swap needs an atomic exchange (Linux's renameat2) to overwrite; log does not")
	}
	return Traits{Scratch: []string{c.staging(j).root}, Replaces: ReplacesAll}, nil
}

// SetupJob refuses what Traits refuses and, in mode New, a destination that
// another write made. On a real disk it refuses all that it could not replace
// without harm, and gives the scratch the destination's access rights.
func (c *SwapCommitter) SetupJob(j Job) error {
	j, err := resolveJob(c, j)
	if err != nil {
		return err
	}
	s := c.staging(j)
	if _, err := s.finishAborts(); err != nil {
		return err
	}
	if err := c.checkDest(j); err != nil {
		return err
	}
	return s.setup()
}

func (*SwapCommitter) checkDest(j Job) error {
	store := j.atomicStore()
	if store.onDisk() {
		// Job commit must list and sync the parent.
		if err := store.SyncDir(path.Dir(j.Dest)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if j.Mode == Overwrite {
		return checkReplaceable(j)
	}
	info, err := store.lstat(j.Dest)
	if info == nil {
		return err
	}
	if !info.IsDir() {
		return errTaken(j)
	}
	h, err := readHistory(store.FS, j.Dest)
	if err == nil && !h.has(entryOf(j).ID) {
		return errTaken(j)
	}
	return err
}

func checkReplaceable(j Job) error {
	store := j.store()
	info, err := destOnDisk(j)
	if info == nil {
		return err
	}
	if !info.IsDir() {
		return errNotDirectory(j.Dest, info)
	}
	if err := realdisk.CheckReplaceable(j.Dest); err != nil {
		return fmt.Errorf("swap cannot replace %s: %w", j.Dest, err)
	}
	_, err = readHistory(store, j.Dest)
	return err
}

func errNotDirectory(dest string, info fs.FileInfo) error {
	if info.Mode()&fs.ModeSymlink != 0 {
		return fmt.Errorf("swap cannot replace %s: it is a symbolic link, %w; name its target", dest, syscall.ENOTDIR)
	}
	return fmt.Errorf("swap cannot replace %s: %w", dest, syscall.ENOTDIR)
}

// CreateFile creates the file in the write's scratch.
func (c *SwapCommitter) CreateFile(t Task, f File) (io.WriteCloser, error) {
	j, err := t.resolved()
	if err != nil {
		return nil, err
	}
	return c.createStaged(c.staging(j), t, f)
}

// CommitJob publishes the files that the messages name, unless another run of
// this write has published its own. It deletes old data only once the new is
// durable, and a failure to delete does not fail the job.
func (c *SwapCommitter) CommitJob(j Job, messages []Message) error {
	c.forgetEnded(j)
	j, err := resolveJob(c, j)
	if err == nil {
		_, err = c.commit(j, messages)
	}
	return err
}

func (c *SwapCommitter) commit(j Job, messages []Message) (already bool, err error) {
	store := j.store()
	own := entryOf(j)
	h, err := readBase(j)
	if err != nil {
		return false, outcomeUnknown(err)
	}
	if h.has(own.ID) {
		return true, c.finish(j, h)
	}
	err = c.publish(j, h, messages)
	if err == nil {
		return false, c.finish(j, history{})
	}
	if !refused(err) && !errors.Is(err, ErrOutcomeUnknown) {
		return false, err
	}
	// The reply may have been lost, or another run may have committed the write.
	h, lookErr := readHistory(store, j.Dest)
	if lookErr != nil {
		return false, outcomeUnknown(err)
	}
	if h.has(own.ID) {
		return !slices.Contains(h.entries(), own), c.finish(j, h)
	}
	if j.Mode == New && len(h.Writes) > 0 && refused(err) {
		return false, errTaken(j)
	}
	return false, err
}

// publish builds the stage on the history h, and passes the commit point.
func (c *SwapCommitter) publish(j Job, h history, messages []Message) error {
	files, err := writtenFiles(messages)
	if err != nil {
		return err
	}
	s := c.staging(j)
	writes := []historyEntry{entryOf(j)}
	content := stageContent{files: files, recordName: markerName, record: h.markerAfter(j.Mode, writes)}
	if j.Mode == New {
		stage, err := s.assemble(stageName, content)
		if err != nil {
			return err
		}
		return unknownUnlessRefused(s.store.RenameNoReplace(stage, j.Dest))
	}
	// The tasks may have run for hours since SetupJob looked.
	if err := checkReplaceable(j); err != nil {
		return err
	}
	draft, err := s.assemble(draftName, content)
	if err != nil {
		return err
	}
	return (&overwrite{job: j, staging: s, draft: draft, base: h, writes: writes}).publish()
}

func (c *SwapCommitter) confirm(j Job) (bool, error) {
	h, err := readHistory(j.store(), j.Dest)
	if err != nil || !h.has(entryOf(j).ID) {
		return false, err
	}
	return true, c.finish(j, h)
}

// finish makes the committed write durable, and deletes the scratch of all its
// runs. h is the history in which the write was found, and is empty if this run
// has just published it. A commit that was shared with a rival fenced nothing.
func (c *SwapCommitter) finish(j Job, h history) error {
	s := c.staging(j)
	if len(h.Writes) > 1 {
		err := eachRun(s.store, s.root, func(run string) error {
			_, err := withdraw(s.store, run)
			return err
		})
		if err != nil {
			return outcomeUnknown(err)
		}
	}
	if err := s.store.SyncPath(path.Dir(j.Dest)); err != nil {
		return outcomeUnknown(err)
	}
	ownCommits := 0
	if len(h.Writes) == 0 {
		ownCommits = 1
	}
	s.abortRivalCommits(ownCommits)
	err := s.store.Discard(s.root)
	if j.Mode == Overwrite && errors.Is(err, fs.ErrExist) {
		_ = s.store.Discard(s.root) // a rival's fence may have renamed the old data meanwhile
	}
	return nil
}

// AbortJob deletes this run's scratch. It never touches the destination, or a
// run with another ID.
func (c *SwapCommitter) AbortJob(j Job) error {
	c.forgetEnded(j)
	j, err := checkJob(j)
	if err != nil {
		return nil // SetupJob wrote nothing
	}
	return c.staging(j).abort()
}
