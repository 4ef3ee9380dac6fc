package committer

import (
	"errors"
	"fmt"
	"io"
	"sync"
)

// attempts is the task's side of Swap and Log. It keeps each attempt's files
// apart, so one value can serve a driver and any number of tasks at once.
type attempts struct {
	Null
	mu     sync.Mutex
	states map[attemptKey]*attemptState
}

type runKey struct{ dest, write, run string }

type attemptKey struct {
	runKey
	id AttemptID
}

type attemptState struct {
	files sealedFiles
	// idle says that NeedsTaskCommit has answered false, which may be the last call.
	idle bool
	// ended says that the attempt has committed or aborted, and takes no more files.
	ended bool
	// ambiguous says that two attempts have had this id at once. Their calls
	// cannot be told apart, so neither may commit.
	ambiguous bool
}

// replaceable reports whether nothing is lost if the state is dropped.
func (s *attemptState) replaceable() bool { return (s.idle || s.ended) && !s.ambiguous }

func runKeyOf(j Job) runKey { return runKey{j.Dest, j.WriteID, runName(j)} }

func keyOf(t Task) attemptKey { return attemptKey{runKeyOf(t.Job), t.Attempt} }

func errAmbiguous(t Task) error {
	return fmt.Errorf("%s was set up twice on one committer; give each attempt an id of its own", t.Attempt)
}

// start needs the lock.
func (a *attempts) start(t Task) *attemptState {
	if a.states == nil {
		a.states = map[attemptKey]*attemptState{}
	}
	state := &attemptState{}
	a.states[keyOf(t)] = state
	return state
}

// find needs the lock. An unknown attempt is an error: to take it for one with
// no files would commit a job without them.
func (a *attempts) find(t Task) (*attemptState, error) {
	state := a.states[keyOf(t)]
	if state == nil || state.ended {
		return nil, fmt.Errorf("%s has ended, or was not set up on this committer", t.Attempt)
	}
	if state.ambiguous {
		return nil, errAmbiguous(t)
	}
	return state, nil
}

// SetupTask refuses an attempt that is already under way on this value.
func (a *attempts) SetupTask(t Task) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if state := a.states[keyOf(t)]; state != nil && !state.replaceable() {
		state.ambiguous = true
		return errAmbiguous(t)
	}
	a.start(t)
	return nil
}

// filesOf returns the set to which the attempt adds its files.
func (a *attempts) filesOf(t Task) *sealedFiles {
	a.mu.Lock()
	defer a.mu.Unlock()
	state := a.states[keyOf(t)]
	if state == nil {
		state = a.start(t)
	}
	state.idle = false
	return &state.files
}

// createStaged creates an attempt's file in the run's scratch.
func (a *attempts) createStaged(s staging, t Task, f File) (io.WriteCloser, error) {
	rel, err := f.relative()
	if err != nil {
		return nil, err
	}
	return s.create(a.filesOf(t), escape(t.Attempt.String()), rel)
}

// NeedsTaskCommit reports whether the attempt created a file.
func (a *attempts) NeedsTaskCommit(t Task) (bool, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	state, err := a.find(t)
	if err != nil {
		return false, err
	}
	state.idle = state.files.isEmpty()
	return !state.idle, nil
}

// CommitTask touches nothing, and names the attempt's files. It refuses a file
// that is still open or was not written whole.
func (a *attempts) CommitTask(t Task) (Message, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	state, err := a.find(t)
	if err != nil {
		return nil, err
	}
	written, err := state.files.seal()
	if err != nil {
		return nil, err
	}
	state.ended = true
	state.files.abandon() // they are the driver's now: a late AbortTask must not delete them
	return toJSON(written), nil
}

// AbortTask deletes the attempt's files, unless it has committed them.
func (a *attempts) AbortTask(t Task) error {
	a.mu.Lock()
	state := a.states[keyOf(t)]
	if state == nil {
		a.mu.Unlock()
		return nil
	}
	state.ended = true
	a.mu.Unlock()
	var errs []error
	for _, f := range state.files.abandon() {
		if f.closeAndOwn() {
			_, err := t.store().Delete(f.path, false)
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// forgetEnded drops what is known of the run's attempts, but for those still under way.
// One that has failed ends with its job, so that a retry can have its id.
func (a *attempts) forgetEnded(j Job) {
	a.mu.Lock()
	defer a.mu.Unlock()
	run := runKeyOf(j)
	for key, state := range a.states {
		switch {
		case key.runKey != run:
		case state.replaceable():
			delete(a.states, key)
		case state.files.hasFailed():
			state.ended = true
		}
	}
}
