package publisher

import (
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// Properties lists what every publisher is held to: all-or-nothing, cleanable
// and durable, in that order. A subject's own properties go after them.
func Properties(hasCleanup, losesPower bool) []sim.Property {
	cleanable := sim.Property{Name: string(model.Cleanable), IfUntested: "no cleanup was run"}
	if !hasCleanup {
		cleanable.Inapplicable = "needs a cleanup"
	}
	durable := sim.Property{Name: string(model.Durable), IfUntested: "no run reports success"}
	if !losesPower {
		durable.Inapplicable = "needs the fault power, on a local store"
	}
	return []sim.Property{{Name: string(model.AllOrNothing)}, cleanable, durable}
}
