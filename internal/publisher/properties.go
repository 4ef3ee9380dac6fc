package publisher

import (
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// The properties that all publishers share, as members of what Properties returns.
const (
	AllOrNothing sim.PropertySet = 1 << iota
	Cleanable
	Durable
)

var guarantees = []model.Guarantee{model.AllOrNothing, model.Cleanable, model.Durable}

// Properties lists what every publisher is held to: all-or-nothing, cleanable
// and durable, in that order. A subject's own properties go after them.
func Properties(hasCleanup, losesPower bool) []sim.Property {
	cleanable := sim.Property{
		Name: string(model.Cleanable), Meaning: "Cleaning up leaves the old files or the whole new output.", IfUntested: "no cleanup was run",
	}
	if !hasCleanup {
		cleanable.Inapplicable = "needs a cleanup"
	}
	durable := sim.Property{Name: string(model.Durable), IfUntested: "no run reports success"}
	if !losesPower {
		durable.Inapplicable = "needs the fault power, on a local store"
	}
	return []sim.Property{{Name: string(model.AllOrNothing)}, cleanable, durable}
}

// State is what is known of a publisher at one instant.
type State struct {
	View model.Class
	// Succeeded says that some writer has reported success, and Published that the
	// view includes all that have.
	Succeeded, Published bool
	// PowerLost says that this is what a loss of power left.
	PowerLost bool
	// Cleaned is [View.Cleaned] of what a cleanup made of the state, if one ran.
	Cleaned model.Class
}

// State returns what the view tells, given the writers that have reported success.
// The caller adds PowerLost and Cleaned.
func (v *View[C]) State(succeeded Writers) State {
	return State{View: v.Class(), Succeeded: succeeded != 0, Published: v.Includes(succeeded)}
}

// Observation puts the state in the model's terms. The writers count as one job,
// since the references already say which of them may replace another's output.
func (s State) Observation() *model.Observation {
	job := model.JobView{Visible: s.View != model.Old, Complete: s.Published, Once: s.Published}
	job.Record(model.CommitBegun)
	if s.Succeeded {
		job.Record(model.Succeeded)
	}
	return &model.Observation{View: s.View, Jobs: []model.JobView{job}, Cleaned: s.Cleaned, PowerLost: s.PowerLost}
}

// Evaluate returns which of the shared properties the state tests, and which it breaks.
func (s State) Evaluate() (tested, broken sim.PropertySet) {
	observation := s.Observation()
	for i, g := range guarantees {
		applies, holds := g.Evaluate(observation)
		if applies {
			tested |= 1 << i
		}
		if applies && !holds {
			broken |= 1 << i
		}
	}
	return tested, broken
}
