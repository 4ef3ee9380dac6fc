package properties_test

import (
	"fmt"
	"testing"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/testenv"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/properties"
)

// forEachAtomicSetup runs a subtest for each store and mode that swap and log
// are for, with the claim that they keep all that applies there.
func forEachAtomicSetup(t *testing.T, bounds properties.Setup, logOnly bool) {
	prove := func(name string, newCommitter func() committer.Committer, store, dest string) {
		t.Run(fmt.Sprint(name, "/", store, "/", dest), func(t *testing.T) {
			kept := []model.Guarantee{model.AllOrNothing, model.Complete, model.ExactlyOnce, model.Final}
			if dest == "overwrite" {
				kept = append(kept, model.KeepsOld)
			}
			if store == "local" && bounds.Faults == "all" {
				kept = append(kept, model.Durable)
			}
			setup := bounds
			setup.Store = store
			setup.Dest = dest
			properties.Prove(t, newCommitter, setup, properties.Holds(kept...))
		})
	}
	if !logOnly {
		prove("swap", committer.Swap, "hdfs", "new")
		prove("swap", committer.Swap, "local", "new")
		prove("swap", committer.Swap, "local", "overwrite")
	}
	for _, store := range []string{"hdfs", "s3", "gcs", "local"} {
		for _, dest := range []string{"new", "append", "overwrite"} {
			prove("log", committer.Log, store, dest)
		}
	}
}

func TestSwapAndLogAreAtomicUnderAnyFault(t *testing.T) {
	t.Run("two attempts", func(t *testing.T) {
		forEachAtomicSetup(t, properties.Setup{Tasks: 1, Files: 1, Attempts: 2, Faults: "all", Budget: 1}, false)
	})
	t.Run("two tasks", func(t *testing.T) {
		forEachAtomicSetup(t, properties.Setup{Tasks: 2, Files: 1, Attempts: 1, Faults: "all", Budget: 1}, false)
	})
}

func TestSwapAndLogAreAtomicUnderAnyTwoFaults(t *testing.T) {
	t.Run("one attempt", func(t *testing.T) {
		forEachAtomicSetup(t, properties.Setup{Tasks: 1, Files: 1, Attempts: 1, Faults: "all", Budget: 2}, false)
	})
	t.Run("two tasks of two attempts", func(t *testing.T) {
		testenv.Long(t)
		forEachAtomicSetup(t, properties.Setup{Tasks: 2, Files: 1, Attempts: 2, Faults: "all", Budget: 2}, false)
	})
}

func TestLogIsAtomicWithTwoJobsAtOnce(t *testing.T) {
	t.Run("no fault", func(t *testing.T) {
		forEachAtomicSetup(t, properties.Setup{Jobs: 2, Tasks: 1, Files: 1, Attempts: 1, Faults: "none"}, true)
	})
	t.Run("any fault", func(t *testing.T) {
		testenv.Long(t)
		forEachAtomicSetup(t, properties.Setup{Jobs: 2, Tasks: 1, Files: 1, Attempts: 1, Faults: "all", Budget: 1}, true)
	})
}
