package record

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/publisher"
	"github.com/commitcheck/commitcheck/internal/record/recording"
	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// analysis is what has been found in the states of one run.
type analysis struct {
	Options
	rec    *recording.Recording
	replay *replay.Replay
	reader *reader

	// states is indexed by the numbers that users see. It has the states that a
	// crash leaves, in order of time, and then those that only a loss of power does.
	states  []state
	crashes int
	// afterExit has the states that a loss of power can leave once the job has exited.
	afterExit []state
	distinct  map[replay.ID]*distinctState
	bounds    replay.PowerBounds
	// brokenSoFar is what the built-in reader has found while enumerating.
	brokenSoFar sim.PropertySet

	// saved is where Options.Steps lead, if they fit, and savedStates what is there.
	saved       *fault
	savedStates []state

	// limitations are clauses that say why a violation may have been missed.
	limitations []string
	notes       []string
}

// fault is a point at which the run is cut short, and how.
type fault struct {
	change    int // the index of the last change made, or -1
	exited    bool
	powerLost bool
	lost      string // the unsynced changes that were undone, in words
}

// state is a fault and what it leaves.
type state struct {
	fault
	*distinctState
}

// distinctState is what is known of all states with the same names and contents.
type distinctState struct {
	number int          // of the first of them
	tree   *replay.Tree // nil unless it is needed later
	view   model.Class
	// published says that the reader gets what it gets after the job.
	published      bool
	tried          bool // the user's commands have run on it
	cleanup, retry Outcome
}

// analyse checks the saved steps, if there are any, and unless they break
// something, every state.
func (a *analysis) analyse(ctx context.Context) (*check.Report, error) {
	var stale error
	if a.Steps != nil {
		a.saved, stale = a.follow(a.Steps)
	}
	if err := a.enumerate(ctx); err != nil {
		return nil, err
	}
	if a.To != "" {
		if err := a.writeState(); err != nil {
			return nil, err
		}
	}
	savedBreaks := false
	err := a.withCommands(ctx, func(try func([]state) error) error {
		if err := try(a.savedStates); err != nil {
			return err
		}
		savedBreaks = slices.ContainsFunc(a.savedStates, state.isBroken)
		if savedBreaks {
			return nil
		}
		return try(a.states)
	})
	if err := cmp.Or(err, a.findLimitations()); err != nil {
		return nil, err
	}
	if savedBreaks {
		a.limitations = append(a.limitations, "only the state that the saved steps lead to was checked")
		return a.report(ctx, a.savedStates, a.detailsOf(a.savedStates))
	}
	if a.Steps != nil {
		a.notes = append(a.notes, a.checkedInstead(stale))
	}
	return a.report(ctx, slices.Concat(a.states, a.afterExit), a.details())
}

// enumerate finds every state, and what the built-in reader gets in it.
func (a *analysis) enumerate(ctx context.Context) error {
	a.reader = newReader(a.replay, model.Reader(a.Reader))
	a.distinct = map[replay.ID]*distinctState{}
	if err := a.enumerateCrashes(ctx); err != nil || !a.Power {
		return err
	}
	return a.enumeratePowerLosses(ctx)
}

func (a *analysis) enumerateCrashes(ctx context.Context) error {
	current := a.reader.View(nil)
	err := a.replay.Crashes(follow(current), func(found replay.State) error {
		s := a.stateOf(found, fault{change: found.Change}, func() *view { return current })
		a.states = append(a.states, s)
		if a.saved != nil && !a.saved.powerLost && s.change <= a.saved.change {
			a.savedStates = []state{{*a.saved, s.distinctState}}
		}
		return ctx.Err()
	})
	a.crashes = len(a.states)
	return err
}

func (a *analysis) enumeratePowerLosses(ctx context.Context) (err error) {
	a.bounds, err = a.replay.PowerLosses(func(found replay.State, exited bool) error {
		known := a.distinct[found.ID] != nil
		if known && !exited && a.saved == nil {
			return ctx.Err()
		}
		f := fault{change: found.Change, exited: exited, powerLost: true, lost: replay.DescribeLoss(found.Lost)}
		s := a.stateOf(found, f, func() *view { return a.reader.viewOf(found.Tree) })
		if !known {
			// Only durability depends on the exit, and afterExit tests that.
			beforeExit := s
			beforeExit.exited = false
			a.states = append(a.states, beforeExit)
		}
		if exited {
			a.afterExit = append(a.afterExit, s)
		}
		if a.saved != nil && a.saved.change == f.change && a.saved.lastStep() == f.lastStep() {
			a.savedStates = append(a.savedStates, s)
		}
		return ctx.Err()
	})
	return err
}

// stateOf calls viewOf only for names and contents that are new. It keeps the tree
// only for a use, since a large run has too many to keep.
func (a *analysis) stateOf(found replay.State, f fault, viewOf func() *view) state {
	number := len(a.states)
	s := state{f, a.distinct[found.ID]}
	if s.distinctState == nil {
		v := viewOf()
		s.distinctState = &distinctState{number: number, view: v.Class(), published: v.Includes(theJob)}
		a.distinct[found.ID] = s.distinctState
	}
	_, broken := s.evaluate()
	isCounterexample := broken&^a.brokenSoFar != 0
	a.brokenSoFar |= broken
	if isCounterexample || a.hasCommands() || a.Page || a.saved != nil || a.To != "" && a.State == number {
		s.tree = found.Tree
	}
	return s
}

// last returns the state in which the job left the directory.
func (a *analysis) last() state { return a.states[a.crashes-1] }

// evaluate returns which properties the state tests, and which it breaks.
func (s state) evaluate() (tested, broken sim.PropertySet) {
	tested, broken = publisher.State{
		View: s.view, Succeeded: s.exited, Published: s.published, PowerLost: s.powerLost, Cleaned: s.cleanup.class(),
	}.Evaluate()
	if s.retry == "" {
		return tested, broken
	}
	retried := publisher.State{View: s.retry.class(), Succeeded: true, Published: s.retry == Once}
	if _, holds := model.ExactlyOnce.Evaluate(retried.Observation()); !holds {
		broken |= exactlyOnce
	}
	return tested | exactlyOnce, broken
}

func (s state) isBroken() bool {
	_, broken := s.evaluate()
	return broken != 0
}

func (a *analysis) findLimitations() error {
	add := func(format string, args ...any) {
		a.limitations = append(a.limitations, fmt.Sprintf(format, args...))
	}
	switch {
	case a.crashes == 1:
		add("the job changed nothing in %s, so it may write elsewhere", a.rec.Dir)
	case a.last().view == model.Old && a.Reader == model.Marker:
		add("the marker reader sees nothing new when the job has ended, so the job may write no %s", model.MarkerName)
	case a.last().view == model.Old:
		add("the reader gets the same before and after the job, so it cannot tell old from new")
	}
	if a.rec.Mapped {
		add("the job wrote through mmap, whose stores arrive late and merged, so states are missing")
	}
	for _, how := range a.rec.Unseen {
		add("the job %s, so states may be missing", how)
	}
	if a.bounds.Stopped != "" {
		add("the search for losses of power stopped early: %s", a.bounds.Stopped)
	}
	link, err := a.replay.OutwardLink(string(a.rec.Dir))
	if link != "" {
		add("a symbolic link leads out of the directory, to %q, and what happens there is not recorded", link)
	}
	return err
}
