package gofunc

import (
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/mount"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

// oracle calls the invariant: once for each distinct question, and one call at a time.
type oracle struct {
	check   func(afero.Fs, []bool) error
	writers int

	mu      sync.Mutex
	answers map[question]error
	// harnessErr is kept, so that an invariant that hangs is waited for only once.
	harnessErr error
}

type question struct {
	tree      [2]uint64
	succeeded uint8
}

func (p *program) resetOracle() {
	p.oracle = &oracle{check: p.Invariant, writers: len(p.writers), answers: map[question]error{}}
}

// invariant returns what the invariant says of the tree. It panics with sim.HarnessError.
func (j *oracle) invariant(tree *store.Tree, succeeded uint8) error {
	files := tree.Lose(nil) // a copy without open handles
	files.DropJournal()
	q := question{files.Hash(), succeeded}

	j.mu.Lock()
	defer j.mu.Unlock()
	answer, known := j.answers[q]
	if !known && j.harnessErr == nil {
		j.harnessErr = sim.Catch(func() { answer = j.ask(files, succeeded) })
		j.answers[q] = answer
	}
	if j.harnessErr != nil {
		panic(j.harnessErr)
	}
	return answer
}

func (j *oracle) ask(files store.Tree, set uint8) (err error) {
	succeeded := make([]bool, j.writers)
	for i := range succeeded {
		succeeded[i] = set>>i&1 != 0
	}
	var mu sync.Mutex // the invariant may read on several goroutines
	fs := sim.Mount(files.Profile(), mount.Driver{Step: func(op *store.Op) store.Result {
		mu.Lock()
		defer mu.Unlock()
		return files.Apply(-1, op)
	}})
	sim.Protect("the invariant", func() { err = j.check(fs, succeeded) })
	return err
}

// trees counts the distinct trees that have been judged.
func (j *oracle) trees() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	trees := map[[2]uint64]bool{}
	for q := range j.answers {
		trees[q.tree] = true
	}
	return len(trees)
}

const maxListed = 12

func listFiles(tree *store.Tree) string {
	var b strings.Builder
	n := 0
	tree.Walk("/", func(path, data string) {
		if n++; n <= maxListed {
			fmt.Fprintf(&b, "  %s  (%d bytes) %.40q\n", escape.Line(path), len(data), data)
		}
	})
	if n == 0 {
		return "The store holds no file.\n"
	} else if n > maxListed {
		fmt.Fprintf(&b, "  and %d more\n", n-maxListed)
	}
	return "The store holds:\n" + b.String()
}
