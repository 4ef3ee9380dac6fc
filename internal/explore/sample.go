package explore

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/commitcheck/commitcheck/internal/sim"
)

// ErrRandom is why a Sampler's result is incomplete when nothing went wrong.
var ErrRandom = errors.New("the search was random")

// Pick returns a number from 0 to n-1. 0 is the plainest choice.
type Pick func(n int) int

// advance lets one process take a few steps. It reports whether it took any transition.
func advance(s *sim.State, pick Pick, apply func(sim.Transition)) bool {
	p := someEnabled(s, pick)
	landings := s.Landings(nil)
	if len(landings) > 0 && (p < 0 || pick(4) == 3) {
		apply(landings[pick(len(landings))])
		return true
	}
	// Short bursts interleave processes finely; long ones get to late phases.
	for steps := 1 + pick(1<<pick(6)); p >= 0 && steps > 0 && s.Enabled(p); steps-- {
		apply(sim.Step(p))
	}
	return p >= 0
}

func someEnabled(s *sim.State, pick Pick) int {
	n := s.System.Processes
	for i, from := 0, pick(n); i < n; i++ {
		if p := (from + i) % n; s.Enabled(p) {
			return p
		}
	}
	return -1
}

// inject makes one fault happen, if any can. Each kind is as likely as any other.
func inject(s *sim.State, pick Pick, apply func(sim.Transition)) {
	var transitions []sim.Transition
	if p := someEnabled(s, pick); p >= 0 {
		transitions = s.TransitionsOf(p, nil)[1:]
	}
	var byKind [][]sim.Transition
	transitions = s.Interruptions(transitions)
	for from, i := 0, 1; i <= len(transitions); i++ {
		if i == len(transitions) || transitions[i].Fault != transitions[from].Fault {
			byKind = append(byKind, transitions[from:i])
			from = i
		}
	}
	if len(byKind) > 0 {
		kind := byKind[pick(len(byKind))]
		apply(kind[pick(len(kind))])
	}
}

// randomWalk takes random transitions until the run ends.
func randomWalk(s *sim.State, pick Pick, apply func(sim.Transition)) {
	// The budget is soon spent, so faults reach the last steps only in runs that
	// inject them seldom.
	interval := 2 << pick(4) * (1 + s.System.Processes/8)
	for {
		if pick(interval) == interval-1 {
			inject(s, pick, apply)
		}
		if advance(s, pick, apply) {
			continue
		}
		inject(s, pick, apply) // an interruption may let the run go on
		if !advance(s, pick, apply) {
			return
		}
	}
}

// Sampler evaluates the properties along random walks. Its methods, and a Run's,
// panic with sim.HarnessError.
type Sampler struct {
	findings
	ctx        context.Context
	system     *sim.System
	properties sim.PropertySet
	memo       *sim.Memo
	run        Run
}

// maxSampledCalls bounds the memo, which on a large System grows with every run.
const maxSampledCalls = 200_000

// NewSampler returns a Sampler for the properties. Close it.
func NewSampler(ctx context.Context, sys *sim.System, properties sim.PropertySet) *Sampler {
	return &Sampler{ctx: ctx, system: sys, properties: properties, memo: sim.NewMemo(ctx, sys)}
}

// Run is a run under way.
type Run struct {
	sampler *Sampler
	state   *sim.State
	// Transitions are those so far, and Broken, per phase, the properties that any has broken.
	Transitions []sim.Transition
	Broken      [maxPhases]sim.PropertySet
}

// Begin starts a run, and ends the one before.
func (s *Sampler) Begin() *Run {
	if s.memo.Size() > maxSampledCalls {
		if err := errors.Join(s.audit(), s.memo.Close()); err != nil {
			panic(sim.HarnessError(err.Error()))
		}
		s.memo = sim.NewMemo(s.ctx, s.system)
	}
	r := &s.run
	*r = Run{sampler: s, Transitions: make([]sim.Transition, 0, len(r.Transitions))}
	s.memo.Witness = func() []sim.Transition { return r.Transitions }
	r.state = sim.NewState(s.system, s.memo)
	r.evaluate()
	return r
}

func (r *Run) evaluate() {
	evaluation := r.state.World.Evaluate(r.state, r.sampler.properties)
	r.sampler.record(&evaluation, r.Transitions)
	r.Broken[evaluation.Phase] |= evaluation.Broken
}

func (r *Run) apply(t sim.Transition) {
	r.sampler.SampledPower = r.sampler.SampledPower || r.state.SampledPower
	r.Transitions = append(r.Transitions, t)
	r.state.Apply(t)
	r.sampler.States++
	if worthEvaluating(r.state) {
		r.evaluate()
	}
}

// Advance lets one process take a few steps, if any can.
func (r *Run) Advance(pick Pick) { advance(r.state, pick, r.apply) }

// Inject makes one fault happen, if any can.
func (r *Run) Inject(pick Pick) { inject(r.state, pick, r.apply) }

// RandomWalk runs to an end.
func (r *Run) RandomWalk(pick Pick) { randomWalk(r.state, pick, r.apply) }

func (s *Sampler) audit() error {
	return s.memo.Audit(s.ctx, 0, func(state *sim.State) {
		Finish(state, func(t sim.Transition) bool {
			state.Apply(t)
			return true
		})
	})
}

// Close checks that the code was deterministic, unless there has been a harness error,
// and shrinks the violations of the properties in explain.
func (s *Sampler) Close(explain sim.PropertySet, harnessErr error) *Result {
	s.Incomplete = ErrRandom
	if harnessErr == nil {
		harnessErr = s.audit()
	}
	s.finish(s.ctx, s.system, s.memo, explain, harnessErr)
	return &s.Result
}

// Sample takes a number of random walks that the seed chooses, or fewer if ctx ends
// first. Side properties are evaluated like the others, but their runs are not shrunk.
func Sample(ctx context.Context, sys *sim.System, o Options, seed uint64, runs int) *Result {
	s := NewSampler(ctx, sys, o.Properties|o.Side)
	random := rand.New(rand.NewPCG(seed, 0))
	harnessErr := sim.Catch(func() {
		for ; runs > 0 && ctx.Err() == nil; runs-- {
			s.Begin().RandomWalk(random.IntN)
			if o.Progress != nil {
				o.Progress(s.States)
			}
		}
	})
	result := s.Close(o.Properties, harnessErr)
	if runs > 0 && harnessErr == nil {
		result.Incomplete = context.Cause(ctx)
	}
	return result
}
