package explore

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"

	"github.com/commitcheck/commitcheck/internal/sim"
)

// Options steer a search.
type Options struct {
	// Properties are evaluated in every phase. Side properties are dropped once
	// broken, and their counterexamples are not shrunk.
	Properties, Side sim.PropertySet
	// Threads does not change the result. 0 means one per core.
	Threads int
	// MaxMemory, in bytes, is a limit on the program's live heap; 0 is none.
	MaxMemory int64
	// NoReduction explores every interleaving, to check the reduction against.
	NoReduction bool
	// Progress is told the number of states now and then.
	Progress func(states int)

	// lastPassAlone is for tests: random walks and abandoned passes would make up
	// for what the reduction wrongly leaves out.
	lastPassAlone bool
	// beforeAudit is for tests: it sees the memo as the last pass left it.
	beforeAudit func(*sim.Memo)
}

const (
	warmUpWalks = 16
	// After a pass that is abandoned, warming up costs a fraction of what it did.
	statesPerWarmUpWalk = 32
	// firstReview is the number of states at which assumptions are first reviewed.
	firstReview = 64
	// A pass with more states than cheapPass goes on even when refuted, to learn
	// all that it can before the restart.
	cheapPass   = 30_000
	extraAudits = 16
)

type search struct {
	Options
	findings
	ctx     context.Context
	system  *sim.System
	memo    *sim.Memo
	reducer *reducer // nil if there is no reduction
	initial *sim.State

	open         sim.PropertySet // those still evaluated
	mindsOrphans bool            // the property that does is open, and not yet broken
	visited      hashSet
	stack        []item
	expanders    []expander  // per thread
	expansions   []expansion // per item of a batch
	// nextReview doubles, so that abandoned passes cost little.
	nextReview int
}

// Search explores every state of the System, until ctx is done.
func Search(ctx context.Context, sys *sim.System, o Options) *Result {
	s := &search{
		Options: o, ctx: ctx, system: sys, memo: sim.NewMemo(ctx, sys), open: o.Properties | o.Side, nextReview: firstReview,
		expanders: make([]expander, cmp.Or(o.Threads, runtime.GOMAXPROCS(0))), expansions: make([]expansion, batchSize),
	}
	for i := range s.expanders {
		s.expanders[i].search = s
	}
	harnessErr := sim.Catch(s.run)
	if s.beforeAudit != nil {
		s.beforeAudit(s.memo)
	}
	if harnessErr == nil && s.Incomplete == nil {
		random := rand.New(rand.NewPCG(1, 1))
		harnessErr = s.memo.Audit(ctx, extraAudits, func(state *sim.State) { randomWalk(state, random.IntN, state.Apply) })
		s.Incomplete = context.Cause(ctx)
	}
	s.States = s.visited.size
	// Shrinking can use the memory.
	s.visited = hashSet{}
	s.stack = nil
	s.finish(ctx, sys, s.memo, o.Properties, harnessErr)
	return &s.Result
}

// run makes passes until one has refuted no assumption, or has hit a limit.
func (s *search) run() {
	s.initial = sim.NewState(s.system, s.memo)
	s.initial.Tree.EnableHash()
	s.evaluate(s.initial, nil)
	_, reducible := s.initial.World.(sim.Reducible)
	if reducible && !s.NoReduction && s.system.Processes <= sim.MaxSet {
		s.reducer = newReducer(s.memo, s.initial)
	}
	random := rand.New(rand.NewPCG(0, 0))
	for {
		if s.lastPassAlone {
			s.findings = findings{}
			s.open = s.Properties | s.Side
			s.evaluate(s.initial, nil)
		} else if s.reducer != nil {
			s.warmUp(random, warmUpWalks+s.visited.size/statesPerWarmUpWalk)
		}
		if refuted := s.pass(); !refuted {
			return
		}
	}
}

func (s *search) evaluate(state *sim.State, run []sim.Transition) {
	evaluation := state.World.Evaluate(state, s.open)
	s.record(&evaluation, run)
}

// warmUp teaches the reducer by random walks, which reach rare steps much sooner
// than a pass does. It goes on for longer while they find new ones.
func (s *search) warmUp(random *rand.Rand, walks int) {
	for quiet := 0; quiet < walks && s.ctx.Err() == nil; quiet++ {
		knownSites := len(s.memo.Sites)
		var run []sim.Transition
		s.memo.Witness = func() []sim.Transition { return run }
		state := clone(s.initial)
		randomWalk(state, random.IntN, func(t sim.Transition) {
			run = append(run, t)
			s.reducer.apply(state, t)
			if worthEvaluating(state) {
				s.evaluate(state, run)
			}
		})
		if len(s.memo.Sites) > knownSites {
			quiet /= 2
		}
	}
}

// pass searches from the initial state, and reports whether it has refuted an
// assumption of the reducer's, so that the search must restart.
func (s *search) pass() (refuted bool) {
	s.memo.Witness = s.expanders[0].witness
	s.nextReview = min(s.nextReview, cheapPass)
	if s.reducer != nil {
		s.reducer.beginPass()
	}
	s.visited = hashSet{size: 1} // counts the initial state, which no run returns to
	s.stack = append(s.stack[:0], item{state: clone(s.initial)})
	batch := make([]item, 0, batchSize)
	for round := 0; len(s.stack) > 0; round++ {
		s.Incomplete = s.limit(round)
		if s.Incomplete != nil {
			return false
		}
		s.narrowProperties()
		batch = s.popBatch(batch[:0])
		s.expandBatch(batch)
		if s.reducer != nil && s.visited.size >= s.nextReview {
			s.nextReview = 2 * s.visited.size
			if refuted := s.reducer.review(); refuted && s.visited.size < cheapPass {
				return true
			}
		}
	}
	return s.reducer != nil && s.reducer.review()
}

// narrowProperties drops the side properties that are broken, and with them the
// distinctions that only they needed.
func (s *search) narrowProperties() {
	broken := s.allBroken()
	s.open &^= s.Side & broken
	s.mindsOrphans = s.open&s.system.MindsOrphans&^broken != 0
	if s.reducer != nil {
		s.reducer.mindsWatched = s.open&^s.system.IgnoresWatched != 0
	}
}

// limit returns why the search must stop now, if it must.
func (s *search) limit(round int) error {
	if s.Progress != nil {
		s.Progress(s.visited.size)
	}
	if s.MaxMemory > 0 && round%4 == 0 {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(heap)
		// The table of states doubles as it grows, so allow for that.
		if int64(heap[0].Value.Uint64())+2*slotBytes*int64(len(s.visited.slots)) > s.MaxMemory {
			return fmt.Errorf("the memory limit of %d MiB was reached", s.MaxMemory>>20)
		}
	}
	return context.Cause(s.ctx)
}
