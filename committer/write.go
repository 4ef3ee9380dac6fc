package committer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/internal/realpath"
)

// Options are the settings of a [Write]. The zero value makes a new directory on
// the real disk, and replaces nothing.
type Options struct {
	// Mode is New by default. Append needs Log.
	Mode Mode
	// Log commits with [Log] in place of [Swap]. Only [ReadLog] can read the result.
	Log bool
	// FS is the real disk by default. Give it a faultfs to crash-test the caller.
	FS afero.Fs
}

// Write is a set of files that readers see all at once, or never. Its methods
// may be called from any goroutines.
type Write struct {
	committer atomicCommitter
	job       Job
	files     sealedFiles

	// ending is held for reading while a file is created, and for writing by Commit and Abort.
	ending  sync.RWMutex
	ended   bool
	outcome error

	mu        sync.Mutex // guards the rest
	already   bool
	names     nameSet
	createErr error // the first
}

var errAborted = errors.New("the write was aborted")

// Begin starts a write to the directory dest. It refuses, before any data is
// written, a destination that it could not commit to without harm.
//
// writeID names the write among all that ever go to dest, as a date or a batch
// number would. It takes effect once, however many runs there are and even if
// they overlap, so after any error or crash, run it again under the same id.
// Swap remembers the last 1,000 ids, and Log all.
func Begin(dest, writeID string, options Options) (*Write, error) {
	var c atomicCommitter = &SwapCommitter{}
	if options.Log {
		c = &LogCommitter{}
	}
	j := Job{FS: options.FS, Dest: filepath.ToSlash(dest), Mode: cmp.Or(options.Mode, New), WriteID: writeID, ID: JobID{Tracker: "write"}}
	if j.FS == nil {
		j.FS = afero.NewOsFs()
	}
	j, err := resolveJob(c, j)
	if err != nil {
		return nil, err
	}
	if inPlace(j) {
		return nil, errors.New("a Write needs a store with an atomic directory rename")
	}
	if j.atomicStore().onDisk() { // the caller may change its working directory before Commit
		j.Dest, err = realpath.Abs(j.Dest)
		if err != nil {
			return nil, err
		}
	}
	w := &Write{committer: c, job: j, names: nameSet{}}
	w.already, err = c.confirm(j)
	if err == nil && !w.already {
		err = w.ignoreIfCommitted(w.setup())
	}
	if err != nil {
		return nil, err
	}
	return w, nil
}

// setup gives the run the first job number whose directory it can create.
func (w *Write) setup() error {
	if err := w.committer.checkDest(w.job); err != nil {
		return err
	}
	for {
		err := w.committer.staging(w.job).open(false)
		if !errors.Is(err, errClaimed) {
			return err
		}
		w.job.ID.Number++
	}
}

// ignoreIfCommitted returns err, unless it arose because another run has committed the
// write and deleted this one's scratch.
func (w *Write) ignoreIfCommitted(err error) error {
	if !hadoopfs.Absent(err) {
		return err
	}
	committed, lookErr := w.committer.confirm(w.job)
	if !committed || lookErr != nil {
		return err
	}
	w.setAlreadyCommitted()
	return nil
}

// AlreadyCommitted reports whether another run has committed this write. Ask
// after Begin, to skip the work. If it is true, files are discarded and Commit
// succeeds. A run that overlaps this one can make it true later, up to Commit.
func (w *Write) AlreadyCommitted() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.already
}

func (w *Write) setAlreadyCommitted() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.already = true
}

// Create opens a new file, which the caller must close before Commit. name is a
// slash-separated path beneath the destination, such as "day=1/part-0.csv".
// It refuses a name that is in use, and Swap's own _SUCCESS. If Create, a write
// or Close fails, so does Commit.
func (w *Write) Create(name string) (io.WriteCloser, error) {
	w.ending.RLock()
	defer w.ending.RUnlock()
	if w.ended {
		return nil, &fs.PathError{Op: "create", Path: name, Err: fs.ErrClosed}
	}
	file, err := w.create(name)
	if err != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.createErr = cmp.Or(w.createErr, err)
	}
	return file, err
}

func (w *Write) create(name string) (io.WriteCloser, error) {
	if err := w.claimName(name); err != nil {
		return nil, err
	}
	if w.AlreadyCommitted() {
		return discarded{io.Discard}, nil
	}
	file, err := w.committer.staging(w.job).create(&w.files, "file", name)
	if err == nil {
		return file, nil
	}
	if err := w.ignoreIfCommitted(err); err != nil {
		return nil, fmt.Errorf("create %s: %w", name, err)
	}
	return discarded{io.Discard}, nil
}

func (w *Write) claimName(name string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.names.add(name)
}

type discarded struct{ io.Writer }

func (discarded) Close() error { return nil }

// WriteFile creates a file, writes data to it and closes it.
func (w *Write) WriteFile(name string, data []byte) error {
	file, err := w.Create(name)
	if err != nil {
		return err
	}
	return hadoopfs.WriteAndClose(file, data)
}

// Commit publishes the files, durably. After [ErrOutcomeUnknown], readers may
// see them or not. After any other error this run has published nothing, and is
// aborted. A second call returns what the first did.
func (w *Write) Commit() error {
	w.ending.Lock()
	defer w.ending.Unlock()
	if w.ended {
		return w.outcome
	}
	w.ended = true
	w.outcome = w.commit()
	w.closeFiles()
	if w.outcome != nil && !errors.Is(w.outcome, ErrOutcomeUnknown) {
		w.outcome = errors.Join(w.outcome, w.committer.AbortJob(w.job))
	}
	return w.outcome
}

func (w *Write) commit() error {
	if w.AlreadyCommitted() {
		return nil
	}
	if w.createErr != nil {
		return fmt.Errorf("a file is missing: %w", w.createErr)
	}
	written, err := w.files.seal()
	if err != nil {
		return w.ignoreIfCommitted(err)
	}
	already, err := w.committer.commit(w.job, []Message{toJSON(written)})
	if already {
		w.setAlreadyCommitted()
	}
	return err
}

// Abort deletes the files. It does nothing after Commit, so it can be deferred.
func (w *Write) Abort() error {
	w.ending.Lock()
	defer w.ending.Unlock()
	if w.ended {
		return nil
	}
	w.ended = true
	w.outcome = errAborted
	w.closeFiles()
	if w.AlreadyCommitted() {
		return nil // it has no scratch, and its job number may be another run's
	}
	return w.committer.AbortJob(w.job)
}

func (w *Write) closeFiles() {
	for _, f := range w.files.abandon() {
		_ = f.Close() // one that is still open is not published
	}
}
