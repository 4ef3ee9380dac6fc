package explore

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/commitcheck/commitcheck/internal/sim"
)

// Options steer a search.
type Options struct {
	// Properties are judged in every phase. Side checks are dropped once broken, and
	// their counterexamples are not shrunk.
	Properties, Side sim.PropertySet
	// Threads does not change the result. 0 means one per core.
	Threads int
	// MaxMemory, in bytes, is a limit on the program's live heap; 0 is none.
	MaxMemory int64
	// NoReduction explores every interleaving, to check the reduction against.
	NoReduction bool
	// Progress is told the number of states now and then.
	Progress func(states int)

	// lastPassAlone is for tests: random runs and abandoned passes would make up
	// for what the reduction wrongly leaves out.
	lastPassAlone bool
	// beforeAudit is for tests: it sees the memo as the last pass left it.
	beforeAudit func(*sim.Memo)
}

const (
	// batchSize is fixed so that the order of discovery does not depend on the
	// number of threads.
	batchSize  = 512
	warmUpRuns = 16
	// After a pass that is abandoned, warming up costs a fraction of what it did.
	statesPerWarmUpRun = 32
	// A longer pass goes on even when refuted, to learn all that it can in one go.
	cheapPass   = 30_000
	extraAudits = 16
)

type search struct {
	Options
	findings
	ctx     context.Context
	system  *sim.System
	memo    *sim.Memo
	reducer *reducer
	first   *sim.State

	open         sim.PropertySet // those still worth judging
	mindsOrphans bool            // the check for it is open and not yet broken
	visited      hashSet
	stack        []item
	expanders    []expander
	yields       []yield
	// nextReview doubles, so that abandoned passes cost little.
	nextReview int
}

// Search explores every state of the System, until ctx is done.
func Search(ctx context.Context, sys *sim.System, o Options) *Result {
	s := &search{Options: o, ctx: ctx, system: sys, memo: sim.NewMemo(ctx, sys), open: o.Properties | o.Side, nextReview: 64}
	s.expanders, s.yields = make([]expander, cmp.Or(o.Threads, runtime.GOMAXPROCS(0))), make([]yield, batchSize)
	for i := range s.expanders {
		s.expanders[i].search = s
	}
	harnessErr := sim.Catch(s.run)
	if s.beforeAudit != nil {
		s.beforeAudit(s.memo)
	}
	if harnessErr == nil && s.Incomplete == nil {
		chance := rand.New(rand.NewPCG(1, 1))
		harnessErr = s.memo.Audit(ctx, extraAudits, func(state *sim.State) { randomWalk(state, chance.IntN, state.Apply) })
		s.Incomplete = context.Cause(ctx)
	}
	s.States, s.visited, s.stack = s.visited.size, hashSet{}, nil
	s.finish(ctx, sys, s.memo, o.Properties, harnessErr)
	return &s.Result
}

func (s *search) run() {
	s.first = sim.NewState(s.system, s.memo)
	s.first.Tree.EnableHash()
	s.evaluateFirst()
	_, reducible := s.first.World.(sim.Reducible)
	if reducible && !s.NoReduction && s.system.Processes <= sim.MaxSet {
		s.reducer = newReducer(s.memo, s.first)
	}
	chance := rand.New(rand.NewPCG(0, 0))
	for over := false; !over; over = s.pass() {
		if s.lastPassAlone {
			s.findings, s.open = findings{}, s.Properties|s.Side
			s.evaluateFirst()
		} else {
			s.warmUp(chance, warmUpRuns+s.visited.size/statesPerWarmUpRun)
		}
		s.memo.Witness = s.expanders[0].witness
	}
}

func (s *search) evaluateFirst() {
	j := s.first.World.Evaluate(s.first, s.open)
	s.record(&j, nil)
}

// warmUp teaches the reducer by random runs, which meet far-flung steps much
// sooner than a pass does. It goes on for longer while they meet new ones.
func (s *search) warmUp(chance *rand.Rand, runs int) {
	for quiet := 0; s.reducer != nil && quiet < runs && s.ctx.Err() == nil; quiet++ {
		sites := len(s.memo.Sites)
		var transitions []sim.Transition
		s.memo.Witness = func() []sim.Transition { return transitions }
		state := clone(s.first)
		randomWalk(state, chance.IntN, func(m sim.Transition) {
			transitions = append(transitions, m)
			s.reducer.apply(state, m)
			if worthEvaluating(state) {
				j := state.World.Evaluate(state, s.open)
				s.record(&j, transitions)
			}
		})
		if len(s.memo.Sites) > sites {
			quiet /= 2
		}
	}
}

// pass searches from the first state, and reports whether the search is over.
// What it finds stands even if it is abandoned, since all its states are real.
func (s *search) pass() (over bool) {
	s.nextReview = min(s.nextReview, cheapPass)
	if s.reducer != nil {
		s.reducer.beginPass()
	}
	s.visited, s.stack = hashSet{size: 1}, append(s.stack[:0], item{state: clone(s.first)})
	batch := make([]item, 0, batchSize)
	for round := 0; len(s.stack) > 0; round++ {
		if s.Incomplete = s.limit(round); s.Incomplete != nil {
			return true
		}
		rest := max(len(s.stack)-batchSize, 0)
		batch = append(batch[:0], s.stack[rest:]...)
		clear(s.stack[rest:])
		s.stack = s.stack[:rest]
		s.open &^= s.Side & s.allBroken()
		s.mindsOrphans = s.open&s.system.MindsOrphans&^s.allBroken() != 0
		s.expandAll(batch)
		if s.reducer != nil && s.visited.size >= s.nextReview {
			if s.nextReview = 2 * s.visited.size; s.reducer.review() && s.visited.size < cheapPass {
				return false
			}
		}
	}
	return s.reducer == nil || !s.reducer.review()
}

// expandAll expands a batch on all threads with the cache sealed, then takes in
// the yields in order, expanding alone those items that missed.
func (s *search) expandAll(batch []item) {
	const chunk = 8
	var taken atomic.Int64
	work := func(e *expander) {
		for to := int(taken.Add(chunk)); to-chunk < len(batch); to = int(taken.Add(chunk)) {
			for i := to - chunk; i < min(to, len(batch)); i++ {
				e.try(&batch[i], &s.yields[i])
			}
		}
	}
	s.memo.Sealed = true
	var wg sync.WaitGroup
	for i := 1; i < min(len(s.expanders), len(batch)/(2*chunk)); i++ {
		wg.Go(func() { work(&s.expanders[i]) })
	}
	work(&s.expanders[0])
	wg.Wait()
	s.memo.Sealed = false

	for i := range batch {
		y := &s.yields[i]
		if y.missed && s.ctx.Err() != nil {
			s.stack = append(s.stack, batch[i]) // real code can be slow, and time is up
			continue
		} else if y.missed {
			s.expanders[0].expand(&batch[i], y)
		}
		spareStates.Put(batch[i].state)
		s.SampledPower = s.SampledPower || y.sampledPower
		for k := range y.evaluated {
			s.record(&y.evaluated[k].Evaluation, y.evaluated[k].transitions)
		}
		for _, it := range y.items {
			var isNew bool
			if it.asleep, isNew = s.visited.add(it.key, it.asleep); isNew {
				s.stack = append(s.stack, it)
			} else {
				spareStates.Put(it.state)
			}
		}
	}
}

// limit returns why the search must stop now, if it must.
func (s *search) limit(round int) error {
	if s.Progress != nil {
		s.Progress(s.visited.size)
	}
	if s.MaxMemory > 0 && round%4 == 0 {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		// The table of states doubles as it grows, so allow for that.
		if metrics.Read(heap); int64(heap[0].Value.Uint64())+48*int64(len(s.visited.slots)) > s.MaxMemory {
			return fmt.Errorf("the memory limit of %d MiB was reached", s.MaxMemory>>20)
		}
	}
	return context.Cause(s.ctx)
}
