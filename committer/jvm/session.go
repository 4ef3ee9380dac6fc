package jvm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
	"github.com/commitcheck/commitcheck/internal/store"
)

var errStopped = fmt.Errorf("the committer has crashed or is closed: %w", store.Crashed)

// session is a conversation with one Java thread and the object that it owns.
// It makes one call at a time, but may be closed from any goroutine.
type session struct {
	bridge *Bridge
	id     int64
	inbox  chan line
	// life ends once Java has been told to stop or free the object.
	life   context.Context
	cancel context.CancelFunc
	inCall atomic.Bool
	files  []io.WriteCloser // what the class has created, by handle
}

func (b *Bridge) newSession() *session {
	// Java waits for an answer to each line, so one slot never blocks the reader.
	s := &session{bridge: b, id: b.lastID.Add(1), inbox: make(chan line, 1)}
	s.life, s.cancel = context.WithCancel(context.Background())
	return s
}

// call runs a Java method, and serves its operations from fsys until it
// returns. If the bridge fails meanwhile, the error is that of Bridge.Err.
func (s *session) call(fsys afero.Fs, method string, fields []any) (line, error) {
	if s.life.Err() != nil {
		return line{}, errStopped
	}
	s.bridge.inboxes.Store(s.id, s.inbox)
	s.inCall.Store(true)
	defer func() { // also when fsys panics or ends the goroutine
		if s.inCall.Load() {
			_ = s.Close()
		}
	}()
	for verb := method; ; verb = "answer" {
		l, err := s.exchange(method, verb, fields)
		if err != nil {
			return l, err
		}
		switch l.verb {
		case "returned":
			s.inCall.Store(false)
			return l, nil
		case "threw":
			s.inCall.Store(false)
			return l, errors.New(l.string())
		}
		results, err := s.serve(hadoopfs.Wrap(fsys), l)
		switch {
		case errors.Is(err, store.Crashed):
			return line{}, err // Java unwinds by itself, cut off from fsys
		case err != nil:
			fields = []any{failureKind(err), err}
		default:
			fields = append([]any{""}, results...)
		}
	}
}

// exchange sends a line and waits for the next. Only that time is the JVM's to account for.
func (s *session) exchange(method, verb string, fields []any) (line, error) {
	b := s.bridge
	watchdog := time.AfterFunc(b.timeout, func() { b.hung(s.id, method) })
	defer watchdog.Stop()
	b.send(s.id, verb, fields...)
	select {
	case l := <-s.inbox:
		return l, b.Err()
	case <-b.life.Done():
		return line{}, b.Err()
	case <-s.life.Done():
		return line{}, errStopped
	}
}

// Close frees the Java object. A call that is under way ends as by a crash.
func (s *session) Close() error {
	s.cancel()
	if _, started := s.bridge.inboxes.LoadAndDelete(s.id); started {
		verb := "free"
		if s.inCall.Load() {
			verb = "crash"
		}
		s.bridge.send(s.id, verb)
	}
	return nil
}
