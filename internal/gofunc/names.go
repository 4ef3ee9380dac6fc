package gofunc

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/store"
)

const (
	digits = "0123456789"
	// A shorter difference between two names is a counter or a choice, not chance.
	minRandomLength = 6
	// A name that comes up more often than this is not random, whatever it looks like.
	maxSightings = 3
	// maxRevisions bounds how often a search starts again for a new random name.
	maxRevisions = 100
)

// randomNames learns which names in exclusive creates are random. A name's looks
// cannot tell, and a lock file that was given a name per process would lock
// nothing. So the only evidence is that two runs of a process, after the same
// answers, chose different names.
type randomNames struct {
	mu        sync.Mutex
	chosen    map[uint64]string // by a hash of the process and its answers so far
	patterns  map[callStack][]pattern
	sightings map[string]int
	// revisions counts what has changed a translation. A search is void if it rises.
	revisions int
}

type callStack [16]uintptr

// pattern is the fixed text around the random part of a name.
type pattern struct {
	prefix, suffix string
	numeric        bool
}

func newRandomNames() *randomNames {
	return &randomNames{chosen: map[uint64]string{}, patterns: map[callStack][]pattern{}, sightings: map[string]int{}}
}

func (n *randomNames) revision() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.revisions
}

// untilSettled repeats the attempt until one revises no name, and returns that one's error.
func (n *randomNames) untilSettled(attempt func() error) error {
	for before := n.revision(); before <= maxRevisions; before = n.revision() {
		err := attempt()
		if n.revision() == before {
			return err
		}
	}
	return sim.HarnessError("the names in exclusive creates follow no pattern, so the code is not deterministic")
}

func numeric(s string) bool { return strings.Trim(s, digits) == "" }

// commonPattern returns what two names share. Digits beside the part that
// differs count as random, since they are often alike by chance or by the clock.
func commonPattern(a, b string) pattern {
	var i, k int // the lengths of the common prefix and suffix
	shorter := min(len(a), len(b))
	for i < shorter && a[i] == b[i] {
		i++
	}
	for i+k < shorter && a[len(a)-1-k] == b[len(b)-1-k] {
		k++
	}
	p := pattern{prefix: strings.TrimRight(a[:i], digits), suffix: strings.TrimLeft(a[len(a)-k:], digits)}
	p.numeric = numeric(a[i:len(a)-k]) && numeric(b[i:len(b)-k])
	return p
}

// match returns the name's random part, or "".
func (p pattern) match(name string) string {
	rest, starts := strings.CutPrefix(name, p.prefix)
	part, ends := strings.CutSuffix(rest, p.suffix)
	if !starts || !ends || len(part) < minRandomLength || p.numeric && !numeric(part) {
		return ""
	}
	return part
}

// randomPart returns what is known to be random in a name that is being created, or "".
func (n *randomNames) randomPart(history uint64, name string) (part string) {
	var site callStack
	runtime.Callers(2, site[:])
	n.mu.Lock()
	defer n.mu.Unlock()
	if other, seen := n.chosen[history]; seen && other != name {
		if p := commonPattern(other, name); p.match(name) != "" && !n.covers(site, p) {
			n.patterns[site] = append(n.patterns[site], p)
			n.revisions++
		}
	}
	n.chosen[history] = name
	for _, p := range n.patterns[site] {
		if found := p.match(name); len(found) > len(part) {
			part = found
		}
	}
	if part == "" {
		return ""
	}
	n.sightings[name]++
	if n.sightings[name] <= maxSightings {
		return part
	}
	if n.sightings[name] == maxSightings+1 {
		n.revisions++
	}
	return ""
}

// covers reports whether a known pattern matches all that p does. Two random
// parts often start or end alike, which makes p too narrow.
func (n *randomNames) covers(site callStack, p pattern) bool {
	return slices.ContainsFunc(n.patterns[site], func(known pattern) bool {
		if known.numeric {
			return known == p
		}
		return strings.HasPrefix(p.prefix, known.prefix) && strings.HasSuffix(p.suffix, known.suffix)
	})
}

// translator stands between one run of a process and the store. It replaces the
// process's random names by ones that depend only on the process and on how many
// it has made.
type translator struct {
	*randomNames
	process int
	do      func(*store.Op) store.Result

	own     sync.Mutex // not held during a step, so that the process handle sees a second caller
	history uint64
	// real and stable are the random parts so far, and what stands for each.
	real, stable []string
}

func (n *randomNames) translator(process int, do func(*store.Op) store.Result) *translator {
	return &translator{randomNames: n, process: process, do: do, history: uint64(process)}
}

func (t *translator) step(op *store.Op) store.Result { return t.inward(t.do(t.outward(*op))) }

// stabilise replaces the random names in a text.
func (t *translator) stabilise(text string) string {
	t.own.Lock()
	defer t.own.Unlock()
	return replace(text, t.real, t.stable)
}

// answers returns a hash of the process and of the answers that it has had.
func (t *translator) answers() uint64 {
	t.own.Lock()
	defer t.own.Unlock()
	return t.history
}

func replace(s string, from, to []string) string {
	for i := range from {
		s = strings.ReplaceAll(s, from[i], to[i])
	}
	return s
}

func (t *translator) outward(op store.Op) *store.Op {
	t.own.Lock()
	defer t.own.Unlock()
	if name := path.Base(op.Path); op.CreatesExclusively() && replace(name, t.real, t.stable) == name {
		if part := t.randomPart(t.history, name); part != "" {
			// Leading zeros sort it before a real random name. It is large so that no
			// padded counter in a listing contains it, and is taken for it.
			t.stable = append(t.stable, fmt.Sprintf("0000009%03d%03d", t.process, len(t.stable)+1))
			t.real = append(t.real, part)
		}
	}
	op.Path = replace(op.Path, t.real, t.stable)
	op.To = replace(op.To, t.real, t.stable)
	return &op
}

func (t *translator) inward(r store.Result) store.Result {
	t.own.Lock()
	defer t.own.Unlock()
	t.history = xxh3.HashStringSeed(fmt.Sprintf("%d %t %t %d %#v %s", r.Err, r.False, r.Dir, r.Size, r.Entries, r.Data), t.history)
	if t.real != nil {
		r.Entries = slices.Clone(r.Entries)
		for i := range r.Entries {
			r.Entries[i].Name = replace(r.Entries[i].Name, t.stable, t.real)
		}
	}
	return r
}
