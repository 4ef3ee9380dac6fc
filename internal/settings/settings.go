package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/commitcheck/commitcheck/model"
)

// CommandReader is the reader of a program whose states are judged by --read.
const CommandReader = "command"

// Setting is a field of Setup under the name that flags and files use.
type Setting struct {
	Name, Help string
	// Choices are the values of a setting that is one word.
	Choices []string
	// principal settings are stated even when they have their default.
	principal bool
	field     func(*Setup) any
	kind      Kind
}

var all = []Setting{
	{Name: "tasks", Help: "tasks in the job", principal: true, field: func(s *Setup) any { return &s.Tasks }},
	{Name: "files", Help: "files that each attempt writes", principal: true, field: func(s *Setup) any { return &s.Files }},
	{Name: "attempts", Help: "attempts per task, all free to run at once", principal: true, field: func(s *Setup) any { return &s.Attempts }},
	{Name: "partitions", Help: "partition directories; 0 is flat", field: func(s *Setup) any { return &s.Partitions }},
	{Name: "empty-tasks", Help: "tasks that write no file", field: func(s *Setup) any { return &s.EmptyTasks }},
	{Name: "names", Help: "file names of a task's attempts", Choices: []string{"distinct", "same"}, field: func(s *Setup) any { return &s.Names }},
	{Name: "bytes", Help: "file contents of a task's attempts", Choices: []string{"distinct", "same"}, field: func(s *Setup) any { return &s.Bytes }},
	{Name: "ids", Help: "attempt and job ids", Choices: []string{"unique", "collide", "drift", "same-job"}, field: func(s *Setup) any { return &s.IDs }},
	{Name: "store", Help: "file system", Choices: storeNames(), principal: true, field: func(s *Setup) any { return &s.Store }},
	{Name: "dest", Help: "destination and write mode", Choices: []string{"new", "append", "overwrite"}, principal: true, field: func(s *Setup) any { return &s.Dest }},
	{Name: "reader", Help: "how output is read", Choices: []string{model.Listing, model.Marker, model.Glob}, principal: true, field: func(s *Setup) any { return &s.Reader }},
	{Name: "faults", Help: "none, all, or some of " + strings.Join(allFaults, ","), principal: true, field: func(s *Setup) any { return &s.Faults }},
	{Name: "budget", Help: "faults other than kill in one run", field: func(s *Setup) any { return &s.Budget }},
	{Name: "restart", Help: "after a restart, recover if the committer can, or always rerun", Choices: []string{"auto", "rerun"}, field: func(s *Setup) any { return &s.Restart }},
	{Name: "jobs", Help: "jobs in the one destination, 1 or 2", field: func(s *Setup) any { return &s.Jobs }},
	{Name: "order", Help: "when a second job may start", Choices: []string{"any", "serial"}, field: func(s *Setup) any { return &s.Order }},
	{Name: "coordinator", Help: "let only one attempt of a task commit at a time", field: func(s *Setup) any { return &s.NoCoordinator }},
}

// only names the settings of each kind that does not have them all.
var only = map[Kind][]string{
	Function: {"store", "reader", "faults", "budget"},
	Program:  {"reader", "faults"},
}

// Settings lists those that apply to this kind of subject.
func (k Kind) Settings() (list []Setting) {
	for _, t := range all {
		if k != Committer && !slices.Contains(only[k], t.Name) {
			continue
		}
		t.kind = k
		switch {
		case k == Program && t.Name == "reader":
			t.Choices = slices.Concat(t.Choices, []string{CommandReader})
		case k == Function:
			t.principal = t.Name != "reader"
		}
		list = append(list, t)
	}
	return list
}

// Choices returns the values of a committer's setting that is one word.
func Choices(name string) []string {
	return slices.Clone(all[slices.IndexFunc(all, func(t Setting) bool { return t.Name == name })].Choices)
}

// choose returns the usual form of a setting that is a word or a list of faults.
// An empty value stands for the first choice.
func (t Setting) choose(s Setup, value string) (string, error) {
	if t.Choices == nil {
		return t.kind.normalFaults(value, cmp.Or(strings.ToLower(s.Store), defaults[t.kind].Store))
	}
	return Choose(t.Name, cmp.Or(value, t.Choices[0]), t.Choices)
}

// Get returns the setting's value in a normal Setup.
func (t Setting) Get(s Setup) string {
	switch field := t.field(&s).(type) {
	case *int:
		if *field == none {
			return "0"
		}
		return strconv.Itoa(*field)
	case *bool:
		return strconv.FormatBool(!*field)
	default:
		return *field.(*string)
	}
}

// Default returns the setting's value when none is given.
func (t Setting) Default() string {
	s, _ := t.kind.Normal(Setup{})
	return t.Get(s)
}

// Set reads the setting's value as a user typed it. The error is an *Error.
func (t Setting) Set(s *Setup, value string) error {
	value = strings.TrimSpace(value)
	switch field := t.field(s).(type) {
	case *int:
		n, err := strconv.Atoi(value)
		switch {
		case err != nil || n < 0:
			return &Error{t.Name, fmt.Sprintf("%q is not a whole number", value)}
		case n == 0 && (field == &s.Budget || field == &s.Files):
			n = none
		case n == 0 && t.Default() != "0":
			return &Error{t.Name, "must be at least 1"}
		}
		*field = n
	case *bool:
		word, err := Choose(t.Name, value, []string{"true", "false"})
		*field = word == "false"
		return err
	case *string:
		*field = value
		if t.Choices != nil {
			_, err := Choose(t.Name, value, t.Choices)
			return err
		}
		_, err := t.choose(*s, value)
		return err
	}
	return nil
}

// stated returns the settings that describe a normal Setup: the principal ones,
// and the others where they differ from their default.
func (k Kind) stated(s Setup) []Setting {
	usual, _ := k.Normal(Setup{})
	return slices.DeleteFunc(k.Settings(), func(t Setting) bool { return !t.principal && t.Get(s) == t.Get(usual) })
}

// Words returns each stated setting of a normal Setup as its user would type
// it: as a flag, or for a function as a field of properties.Crash.
func (k Kind) Words(s Setup) (words []string) {
	for _, t := range k.stated(s) {
		switch {
		case k == Function:
			words = append(words, t.Name+"="+t.Get(s))
		case t.Name == "coordinator":
			words = append(words, "--coordinator="+t.Get(s))
		default:
			words = append(words, "--"+t.Name+" "+t.Get(s))
		}
	}
	return words
}

// Describe returns Words on one line.
func (k Kind) Describe(s Setup) string { return strings.Join(k.Words(s), " ") }
