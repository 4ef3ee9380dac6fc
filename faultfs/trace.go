package faultfs

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Step is one atomic step in a trace.
type Step struct {
	Op      string // such as "rename" or "copy"
	Path    string
	To      string // the target of a rename, copy or exchange
	Result  string // such as "not found", "false" or "3 entries"; "" for plain success
	Changed bool   // a file, name or upload changed
	Fault   Kind   // the fault that hit this step, or ""
}

func (s Step) String() string {
	text := s.Op + " " + s.Path
	if s.To != "" {
		text += " " + s.To
	}
	if s.Result != "" {
		text += ": " + s.Result
	}
	if s.Fault != "" {
		text += " [" + string(s.Fault) + "]"
	}
	return text
}

// SetTrace turns the recording of steps on or off.
func (f *FS) SetTrace(on bool) {
	s := f.lock("SetTrace")
	defer s.mu.Unlock()
	s.tracing = on
}

// Trace returns the steps recorded so far, up to and including a crash.
func (f *FS) Trace() []Step {
	s := f.lock("Trace")
	defer s.mu.Unlock()
	return slices.Clone(s.trace)
}

func (s *script) record(op *store.Op, r *store.Result, fault Kind) {
	if s.tracing {
		s.trace = append(s.trace, Step{op.Name(), op.Path, op.To, op.Describe(r), r.Changed, fault})
	}
}
