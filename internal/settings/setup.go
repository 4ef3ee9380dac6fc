// Package settings has the bounds of a search as users give them, in flags,
// files and Go. Every kind of subject is held to the same rules.
package settings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/commitcheck/commitcheck/internal/store"
)

// Setup is scenarios.Setup, which documents the fields.
type Setup struct {
	Tasks         int
	Files         int
	Attempts      int
	Partitions    int
	EmptyTasks    int
	Names         string
	Bytes         string
	IDs           string
	Store         string
	Dest          string
	Reader        string
	Faults        string
	Budget        int
	Restart       string
	Jobs          int
	Order         string
	NoCoordinator bool
}

// Kind is a kind of subject. It decides which settings apply, and their defaults.
type Kind string

// The kinds of subject.
const (
	Committer Kind = "committer"
	Function  Kind = "function"
	Program   Kind = "program"
)

// The limits on a search.
const (
	maxFiles    = 1_000_000 // tasks x files x attempts x jobs, restarts included
	maxAttempts = 8
	maxBudget   = 8
	// none stands for 0 in Budget and Files, where 0 asks for the default.
	none = -1
)

// defaults has the value of each setting that is left zero, unless that is its first choice.
var defaults = map[Kind]Setup{
	Committer: {Tasks: 2, Files: 2, Attempts: 2, Jobs: 1, Faults: "kill", Budget: 1},
	// A budget of 2 allows an error that is ignored, and then the power loss that shows it.
	Function: {Store: "local", Faults: "all", Budget: 2},
	Program:  {Faults: "kill"},
}

// Normal returns s with its defaults filled in and its words in their usual
// form, or an *Error.
func (k Kind) Normal(s Setup) (Setup, error) {
	usual := defaults[k]
	for _, t := range k.Settings() {
		switch field := t.field(&s).(type) {
		case *int:
			*field = cmp.Or(*field, *t.field(&usual).(*int))
		case *string:
			word, err := t.choose(s, cmp.Or(*field, *t.field(&usual).(*string)))
			if err != nil {
				return s, err
			}
			*field = word
		}
	}
	if s.Budget < none || s.Budget > maxBudget {
		return s, &Error{"budget", fmt.Sprintf("%d is out of range; choose from 0 to %d (in Go, -1 stands for 0)", s.Budget, maxBudget)}
	}
	if k != Committer {
		return s, nil
	}
	if s.Files == none {
		s.Files = 1
		s.EmptyTasks = s.Tasks
	}
	return s, s.checkJobSize()
}

func (s Setup) checkJobSize() error {
	for _, n := range []struct {
		setting         string
		value, from, to int
	}{
		{"tasks", s.Tasks, 1, maxFiles}, {"files", s.Files, 1, maxFiles}, {"attempts", s.Attempts, 1, maxAttempts},
		{"partitions", s.Partitions, 0, maxFiles}, {"empty-tasks", s.EmptyTasks, 0, s.Tasks}, {"jobs", s.Jobs, 1, 2},
	} {
		if n.value < n.from || n.value > n.to {
			return &Error{n.setting, fmt.Sprintf("%d is out of range; choose from %d to %d", n.value, n.from, n.to)}
		}
	}
	if files := int64(s.Tasks) * int64(s.Files) * int64(s.Attempts*s.Jobs*s.Runs()); files > maxFiles {
		return &Error{"tasks", fmt.Sprintf("all attempts together would write %d files, and the limit is %d", files, maxFiles)}
	}
	return nil
}

// FaultBudget returns how many faults other than kill a run of a normal Setup can have.
func (s Setup) FaultBudget() int { return max(s.Budget, 0) }

// Runs returns how many drivers a job of a normal Setup can have, one after another.
func (s Setup) Runs() int {
	if slices.Contains(s.FaultNames(), "restart") {
		return 1 + s.FaultBudget()
	}
	return 1
}

// Profile returns the store of a normal Setup.
func (s Setup) Profile() store.Profile {
	return store.Profiles[slices.Index(storeNames(), s.Store)]
}

func storeNames() (names []string) {
	for _, p := range store.Profiles {
		names = append(names, p.String())
	}
	return names
}
