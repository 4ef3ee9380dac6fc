package properties

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/commitcheck/commitcheck/internal/escape"
)

// contradicted is what a property fails with when it has a record of why.
const contradicted = "a claim is contradicted"

var rapidRuns atomic.Int64

// runRapid has rapid drive the property, which keeps its own record of failures.
// All that rapid would say of them is dropped, but for how to draw them again,
// and so is its file of raw draws: a scenario is the regression to keep.
func runRapid(t testing.TB, property func(*rapid.T)) {
	t.Helper()
	quiet := &quietTB{TB: t, name: fmt.Sprintf("commitcheck-%d-%d", os.Getpid(), rapidRuns.Add(1))}
	_, missing := os.Stat("testdata")
	rapid.Check(quiet, property)
	if quiet.complained {
		_ = os.RemoveAll(filepath.Join("testdata", "rapid", quiet.name))
		if _ = os.Remove(filepath.Join("testdata", "rapid")); missing != nil {
			_ = os.Remove("testdata") // only if empty
		}
	}
}

type quietTB struct {
	testing.TB
	name       string
	complained bool
}

var seedFlag = regexp.MustCompile(`-rapid\.seed=\d+`)

func (q *quietTB) Name() string        { return q.name }
func (q *quietTB) Failed() bool        { return false }
func (q *quietTB) Log(...any)          {}
func (q *quietTB) Logf(string, ...any) {}

func (q *quietTB) Errorf(format string, args ...any) {
	q.complained = true
	message := fmt.Sprintf(format, args...)
	if !strings.Contains(message, contradicted) {
		q.Error(escape.Text(message)) // not the property's own failure
	} else if seed := seedFlag.FindString(message); seed != "" {
		q.TB.Logf("rapid drew this with %s", seed)
	}
}
