package gofunc

import (
	"fmt"
	"sync"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/publisher"
	"github.com/commitcheck/commitcheck/internal/readset"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// invariant calls the user's: once for each distinct question, and one call at a time.
type invariant struct {
	program *program

	mu       sync.Mutex
	answers  map[question]*answer
	readSets map[[2]uint64]*readset.Set // by ID, since most answers have one of a few
	// harnessErr is kept, so that an invariant that hangs is waited for only once.
	harnessErr error
}

type question struct {
	tree, histories [2]uint64
	succeeded       publisher.Writers
}

// answer is the outcome of one call of the invariant.
type answer struct {
	// violation is a sentence, or "" if the invariant holds.
	violation string
	reads     *readset.Set
}

// newInvariant returns nil if the program has none.
func (p *program) newInvariant() *invariant {
	if !p.hasInvariant() {
		return nil
	}
	return &invariant{program: p, answers: map[question]*answer{}, readSets: map[[2]uint64]*readset.Set{}}
}

// ask returns what the invariant says of the tree. It panics with a sim.HarnessError.
func (v *invariant) ask(tree *store.Tree, succeeded publisher.Writers, h *histories) *answer {
	files := tree.Lose(nil) // a copy without open handles
	files.DropJournal()
	q := question{files.Hash(), h.identity(), succeeded}

	v.mu.Lock()
	defer v.mu.Unlock()
	if v.answers[q] == nil && v.harnessErr == nil {
		v.harnessErr = sim.Catch(func() { v.answers[q] = v.call(&files, succeeded, h) })
	}
	if v.harnessErr != nil {
		panic(v.harnessErr)
	}
	return v.answers[q]
}

func (v *invariant) call(files *store.Tree, succeeded publisher.Writers, h *histories) *answer {
	a := &answer{reads: new(readset.Set)}
	a.reads.Run(files, readset.Options{Who: "the invariant"}, func(fs afero.Fs) {
		defer func() {
			if r := recover(); r != nil {
				a.violation = "The invariant " + sim.DescribePanic(r)
			}
		}()
		if err := v.program.callInvariant(fs, succeeded, h); err != nil {
			a.violation = fmt.Sprintf("The invariant says: %v", err)
		}
	})
	id := a.reads.ID()
	if v.readSets[id] == nil {
		v.readSets[id] = a.reads
	}
	a.reads = v.readSets[id]
	return a
}

func (p *program) callInvariant(fs afero.Fs, succeeded publisher.Writers, h *histories) error {
	if p.InvariantWithHistory != nil {
		return p.InvariantWithHistory(fs, h.list(len(p.writers)))
	}
	flags := make([]bool, len(p.writers))
	for i := range flags {
		flags[i] = succeeded>>i&1 != 0
	}
	return p.Invariant(fs, flags)
}
