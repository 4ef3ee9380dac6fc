package gofunc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/explore"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

// Report is properties.CrashReport, which documents the fields.
type Report struct {
	Verdict model.Verdict
	Text    string
	Steps   []string
}

const (
	// maxRevisions bounds how often a search starts again for a new random name.
	maxRevisions = 100
	// A replay that cannot be followed is tried this often, to learn its random names.
	replayTries = 4
)

// Check searches every ordering and fault of the writers. The error is for a bad argument.
func Check(ctx context.Context, setup Setup, writers []func(afero.Fs) error, maxMemory int64) (*Report, error) {
	p, err := newProgram(setup, writers)
	if err != nil {
		return nil, err
	}
	note := ""
	if len(setup.Replay) > 0 {
		played, err := p.replay(ctx)
		if _, stale := errors.AsType[*trace.LineError](err); played.Last.Broken != 0 {
			return p.broken(played), nil
		} else if stale {
			note = fmt.Sprintf("Replay no longer fits the code, so every run was searched: %v\n", err)
		} else if err != nil {
			return p.unknown(err), nil
		} else {
			note = "Replay breaks nothing, so every run was searched.\n"
		}
	}
	r := p.prove(ctx, maxMemory)
	r.Text = note + r.Text
	return r, nil
}

// replay follows the given steps up to the first that breaks a check.
func (p *program) replay(ctx context.Context) (played *trace.Trace, err error) {
	for tries := 0; tries < replayTries && p.names.revision() < maxRevisions; tries++ {
		before := p.names.revision()
		if played, err = p.replayRun(ctx, trace.Follow(p.Replay)); played.Broken != 0 && played.Last.Broken == 0 {
			var transitions []sim.Transition
			for i := 0; i < len(played.Steps) && (i == 0 || played.Steps[i-1].Evaluation.Broken == 0); i++ {
				transitions = append(transitions, played.Steps[i].Transition)
			}
			return p.replayRun(ctx, trace.Transitions(transitions))
		}
		if _, stale := errors.AsType[*trace.LineError](err); !stale {
			break
		}
		if p.names.revision() > before {
			tries = 0
		}
	}
	return played, err
}

func (p *program) replayRun(ctx context.Context, script trace.Script) (*trace.Trace, error) {
	return trace.Replayer{System: p.withBudget(ctx, p.newInvariant(), p.system.Budget), Properties: p.wanted(), Sources: true}.Replay(ctx, script)
}

// prove searches with one more fault each time, so that a story has the fewest.
func (p *program) prove(ctx context.Context, maxMemory int64) *Report {
	if err := p.stallEachWriter(ctx); err != nil {
		return p.unknown(err)
	}
	var found *explore.Result
	invariant := p.newInvariant()
	for budget := 0; budget <= p.system.Budget; {
		before := p.names.revision()
		found = explore.Search(ctx, p.withBudget(ctx, invariant, budget), explore.Options{Properties: p.wanted(), MaxMemory: maxMemory})
		switch run := firstViolation(found); {
		case p.names.revision() > maxRevisions:
			return p.unknown(errors.New("the names in exclusive creates follow no pattern, so the code is not deterministic"))
		case p.names.revision() > before:
		case run != nil:
			played, err := p.replayRun(context.WithoutCancel(ctx), trace.Transitions(run))
			if played.Last.Broken == 0 {
				return p.unknown(cmp.Or(found.Incomplete, err, explore.ErrUnconfirmed))
			}
			r := p.broken(played)
			if found.Incomplete != nil {
				r.Text += fmt.Sprintf("\nThe search also stopped early: %v.", found.Incomplete)
			}
			return r
		case found.Incomplete != nil:
			return p.unknown(found.Incomplete)
		default:
			budget++
		}
	}
	if why := p.untested(ctx, found.Tested); why != "" {
		return &Report{Verdict: model.NotApplicable, Text: "Nothing was put to the test: " + why}
	}
	text := fmt.Sprintf("The invariant holds %s: %s states.",
		p.bounds(), humanize.Comma(int64(found.States)))
	if found.SampledPower {
		text += " Where many changes were unsynced, power loss dropped any suffix and at most one earlier change, not every subset."
	}
	return &Report{Verdict: model.Holds, Text: text}
}

// stallEachWriter stops each writer at each step, and runs the others to their
// end. That shows at once a writer that spins on another's lock, which a search
// would follow for minutes before it came to the cap on steps.
func (p *program) stallEachWriter(ctx context.Context) (err error) {
	for stalled, steps := 0, 1; len(p.writers) > 1 && stalled < len(p.writers) && err == nil && ctx.Err() == nil; steps++ {
		err = explore.Play(ctx, p.systemWith(nil, nil), false, func(s *sim.State) {
			for range steps {
				if s.Enabled(stalled) {
					s.Apply(sim.Step(stalled))
				}
			}
			for other := range p.writers {
				for other != stalled && s.Enabled(other) {
					s.Apply(sim.Step(other))
				}
			}
			if !s.Enabled(stalled) {
				stalled, steps = stalled+1, 0
			}
		})
	}
	return err
}

func (p *program) withBudget(ctx context.Context, invariant *invariant, budget int) *sim.System {
	output, _ := p.newOutput(ctx)
	sys := p.systemWith(invariant, output)
	sys.Budget = budget
	return sys
}

func firstViolation(found *explore.Result) []sim.Transition {
	for _, byPhase := range found.Violations {
		if byPhase[0] != nil {
			return byPhase[0]
		}
	}
	return nil
}

// untested says why a search that broke nothing shows nothing, if that is so.
func (p *program) untested(ctx context.Context, tested sim.PropertySet) string {
	for i := range p.writers {
		if tested&(writerSucceeded<<i) == 0 {
			played, _ := p.replayRun(ctx, trace.InTurn)
			return fmt.Sprintf("%s returns an error in every run. Does Files lack something that it needs? Without faults:\n%s", p.name(i), played.Text(0))
		}
	}
	if tested&storeChanged == 0 {
		return "no writer changes the file system that it is given. Does it call package os instead?"
	}
	return ""
}

func (p *program) bounds() string {
	return fmt.Sprintf("on store %s, with faults %s and budget %d", p.system.Store, p.normal.Faults, p.system.Budget)
}

func (p *program) unknown(why error) *Report {
	return &Report{Verdict: model.Unknown, Text: fmt.Sprintf("Unknown %s: %v.", p.bounds(), why)}
}

func (p *program) broken(played *trace.Trace) *Report {
	var b strings.Builder
	fmt.Fprintf(&b, "Broken %s.\n", p.bounds())
	if len(played.Steps) == 0 {
		b.WriteString("No step has been taken: the initial files break the invariant.\n")
	} else if last := played.Steps[len(played.Steps)-1]; p.Recover == nil && last.Transition.Fault != sim.Power {
		b.WriteString("A reader, or a crash, comes after these steps:\n")
	}
	b.WriteString(played.Text(p.wanted()))
	steps := played.Lines()
	if len(steps) > 0 {
		b.WriteString("\nTo replay it, add to the Crash:\n\nReplay: []string{\n")
		for _, step := range steps {
			fmt.Fprintf(&b, "\t%q,\n", step)
		}
		b.WriteString("},")
	}
	return &Report{Verdict: model.Broken, Text: b.String(), Steps: steps}
}
