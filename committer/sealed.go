package committer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// sealedFiles is the output of one attempt. No other touches its files, and each
// is made durable as it closes. Job commit publishes only what seal has named,
// so an attempt that runs on can neither add to the output nor alter it.
// It is safe for concurrent use.
type sealedFiles struct {
	mu       sync.Mutex
	files    []*sealedFile
	numbered int
	creating int
	ended    bool
	// createFailed does not stop seal, since the attempt may have tried again.
	createFailed bool
}

// writtenFile is an entry of a task's message.
type writtenFile struct {
	// Stored is where the file is, relative to a directory of the committer's.
	Stored string
	// Final is its path beneath the destination, as the task named it.
	Final string
}

// nextNumber counts from 0.
func (s *sealedFiles) nextNumber() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.numbered++
	return s.numbered - 1
}

func (s *sealedFiles) create(store hadoopfs.FS, dir string, w writtenFile) (io.WriteCloser, error) {
	s.mu.Lock()
	if s.ended {
		s.mu.Unlock()
		return nil, &fs.PathError{Op: "create", Path: w.Final, Err: fs.ErrClosed}
	}
	s.creating++
	s.mu.Unlock()

	p := dir + "/" + w.Stored
	file, err := store.CreateDurable(p)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.creating--
	if err != nil {
		s.createFailed = true
		return nil, err
	}
	f := &sealedFile{writtenFile: w, path: p, file: file}
	s.files = append(s.files, f)
	return f, nil
}

func (s *sealedFiles) isEmpty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.files)+s.creating == 0
}

// hasFailed reports whether the store has answered the attempt with an error.
func (s *sealedFiles) hasFailed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.createFailed || slices.ContainsFunc(s.files, (*sealedFile).hasFailed)
}

// seal names the files and ends the set, unless one is open or was not written whole.
func (s *sealedFiles) seal() ([]writtenFile, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.creating > 0 {
		return nil, errors.New("a file is still being created")
	}
	written := make([]writtenFile, len(s.files))
	for i, f := range s.files {
		if err := f.checkWhole(); err != nil {
			return nil, err
		}
		written[i] = f.writtenFile
	}
	s.ended = true
	return written, nil
}

// abandon ends the set, and hands over its files.
func (s *sealedFiles) abandon() []*sealedFile {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := s.files
	s.files = nil
	s.ended = true
	return files
}

type sealedFile struct {
	writtenFile
	path string

	mu     sync.Mutex
	file   io.WriteCloser
	closed bool
	err    error // the first that writing met
}

func (f *sealedFile) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return 0, &fs.PathError{Op: "write", Path: f.Final, Err: fs.ErrClosed}
	}
	n, err := f.file.Write(p)
	f.err = cmp.Or(f.err, err)
	return n, err
}

func (f *sealedFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return fs.ErrClosed
	}
	f.closed = true
	f.err = cmp.Or(f.err, f.file.Close())
	return f.err
}

func (f *sealedFile) hasFailed() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err != nil
}

func (f *sealedFile) checkWhole() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.closed {
		return fmt.Errorf("%s is still open", f.Final)
	}
	if f.err != nil {
		return fmt.Errorf("%s was not written whole: %w", f.Final, f.err)
	}
	return nil
}

// closeAndOwn closes the file, and reports whether what is at its path is its
// own. An object that lost a put-if-absent belongs to an attempt with the same id.
func (f *sealedFile) closeAndOwn() bool {
	_ = f.Close() // checkWhole has its error
	return !errors.Is(f.checkWhole(), fs.ErrExist)
}

// writtenFiles returns the files that the messages name.
func writtenFiles(messages []Message) ([]writtenFile, error) {
	tasks, err := decodeMessages[[]writtenFile](messages)
	var all []writtenFile
	seen := map[string]bool{}
	for _, files := range tasks {
		for _, f := range files {
			if !fs.ValidPath(f.Stored) || !fs.ValidPath(f.Final) {
				return nil, fmt.Errorf("a task's message names %q as %q, which is not a relative path", f.Stored, f.Final)
			}
			if seen[f.Final] {
				return nil, fmt.Errorf("two files are named %s", f.Final)
			}
			seen[f.Final] = true
			all = append(all, f)
		}
	}
	return all, err
}
