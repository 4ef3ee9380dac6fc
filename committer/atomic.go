package committer

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/internal/realdisk"
)

// atomicCommitter is the driver's side of Swap and Log, in the parts that a
// Write needs. Each method takes a job that resolveJob has returned.
type atomicCommitter interface {
	Committer
	staging(Job) staging
	// checkDest refuses a destination that the job could not, or must not, change.
	checkDest(Job) error
	// confirm reports whether the write is committed. If so, it makes that
	// durable and deletes the write's scratch.
	confirm(Job) (bool, error)
	// commit is CommitJob. already says that another run's files were published.
	commit(Job, []Message) (already bool, err error)
}

// resolveJob refuses what c's Traits refuses, and returns the job with its
// destination resolved.
func resolveJob(c Committer, j Job) (Job, error) {
	if _, err := c.Traits(j); err != nil {
		return j, err
	}
	return j.resolved()
}

// resolved returns the job with a Dest that it is safe to clean, split and join.
func (j Job) resolved() (Job, error) {
	dest, err := j.atomicStore().clean(j.Dest)
	j.Dest = dest
	return j, err
}

// checkJob refuses what neither Swap nor Log can run, and resolves the destination.
func checkJob(j Job) (Job, error) {
	switch {
	case j.Mode != New && j.Mode != Append && j.Mode != Overwrite:
		return j, fmt.Errorf("unknown mode %q; choose from %s, %s and %s", j.Mode, New, Append, Overwrite)
	case j.WriteID == "":
		return j, errors.New("the job needs a WriteID, by which a rerun knows its own output")
	}
	resolved, err := j.resolved()
	if err == nil && strings.Trim(path.Base(resolved.Dest), "./") == "" {
		err = fmt.Errorf("the destination %q must end in a directory's name", j.Dest)
	}
	return resolved, err
}

// destOnDisk returns what is at the destination's path, if that is on a real disk.
func destOnDisk(j Job) (fs.FileInfo, error) {
	if !j.atomicStore().onDisk() {
		return nil, nil
	}
	return realdisk.Lstat(j.Dest)
}

// runName tells one run of a write from its reruns.
func runName(j Job) string { return escape(j.ID.String()) + "." + strconv.Itoa(j.AppAttempt) }

func errTaken(j Job) error {
	return fmt.Errorf("mode %s, but the destination %s: %w", New, j.Dest, fs.ErrExist)
}

func outcomeUnknown(cause error) error {
	if errors.Is(cause, ErrOutcomeUnknown) {
		return cause
	}
	return fmt.Errorf("%w: %w", ErrOutcomeUnknown, cause)
}

var refusals = []error{fs.ErrExist, fs.ErrPermission, errors.ErrUnsupported, syscall.EXDEV, syscall.EBUSY, syscall.EROFS}

// refused reports whether err shows that a step did not happen and never will.
// After any other error it may have happened, or may yet.
func refused(err error) bool {
	return hadoopfs.Absent(err) || slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) })
}

// unknownUnlessRefused is the error of a step that may be the commit point.
func unknownUnlessRefused(err error) error {
	if err == nil || refused(err) {
		return err
	}
	return outcomeUnknown(err)
}
