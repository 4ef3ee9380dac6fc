package exercises_test

import (
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/docs/exercises"
	"github.com/commitcheck/commitcheck/docs/exercises/solutions"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// An exercise is done when its guarantees hold under each of its setups.
type exercise struct {
	yours, solution committer.Committer
	setups          []properties.Setup
	guarantees      []model.Guarantee
}

var (
	marker = exercise{
		exercises.Marker{}, solutions.Marker{},
		[]properties.Setup{{Files: 1, Attempts: 1, Reader: "marker"}, {Files: 1, Attempts: 1, Reader: "marker", Dest: "append"}},
		[]model.Guarantee{model.AllOrNothing, model.Complete, model.Finishes},
	}
	winners = exercise{
		exercises.Winners{}, solutions.Winners{},
		[]properties.Setup{{Files: 1, Faults: "kill"}, {Tasks: 1, Files: 1, Faults: "kill,lost-report,zombie"}},
		[]model.Guarantee{model.ExactlyOnce, model.WholeFiles, model.Complete, model.Finishes},
	}
	instant = exercise{
		exercises.Instant{}, solutions.Instant{},
		[]properties.Setup{{Tasks: 1, Faults: "kill,error"}},
		[]model.Guarantee{model.AllOrNothing, model.ExactlyOnce, model.Cleanable, model.Complete, model.Finishes},
	}
)

// prove stops at the first guarantee that fails, so that there is one trace to read.
func (e exercise) prove(t *testing.T, c committer.Committer) {
	for _, setup := range e.setups {
		for _, g := range e.guarantees {
			properties.Prove(t, constructor(c), setup, properties.Holds(g))
			if t.Failed() {
				return
			}
		}
	}
}

// constructor may share one value, since these committers keep nothing in memory.
func constructor(c committer.Committer) func() committer.Committer {
	return func() committer.Committer { return c }
}
