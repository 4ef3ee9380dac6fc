package properties

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

// Setup is a job, its surroundings and the bounds on what can go wrong.
type Setup = scenarios.Setup

// Claim is what a test says of a committer. With no claims, a test says that
// every guarantee holds that the setup puts to the test.
type Claim struct{ parts []claim }

// claim is about one guarantee or rule.
type claim struct {
	name string
	// phases are those in which it must break, if breaks; else those in which it may.
	breaks bool
	phases []model.Phase
	// optional claims need not be put to the test.
	optional bool
}

// Holds claims that the guarantees hold, and that the setup puts each to the test.
func Holds(guarantees ...model.Guarantee) Claim {
	var c Claim
	for _, g := range guarantees {
		c.parts = append(c.parts, claim{name: string(g)})
	}
	return c
}

// HoldsOutside claims that the guarantee holds in all phases but those given.
func HoldsOutside(g model.Guarantee, phases ...model.Phase) Claim {
	return Claim{[]claim{{name: string(g), phases: phases}}}
}

// Breaks claims that some run breaks the guarantee, and one in each phase given.
func Breaks(g model.Guarantee, phases ...model.Phase) Claim {
	return Claim{[]claim{{name: string(g), breaks: true, phases: phases}}}
}

// Fits claims that after every step the view is as the rule demands.
func Fits(r model.Rule) Claim { return Claim{[]claim{{name: string(r)}}} }

// Misfits claims that some view is not as the rule demands.
func Misfits(r model.Rule) Claim { return Claim{[]claim{{name: string(r), breaks: true}}} }

// flatten returns the claims one by one, and a request for what they speak of.
func flatten(claims []Claim, setup Setup) (parts []claim, req check.Request, err error) {
	for _, c := range claims {
		parts = append(parts, c.parts...)
	}
	if parts == nil {
		for _, g := range model.Guarantees() {
			parts = append(parts, claim{name: string(g), optional: true})
		}
	}
	req.Setup, req.MaxMemory = settings.Setup(setup), maxMemory
	for i, c := range parts {
		if parts[i].name, err = settings.Choose("claim", c.name, append(settings.Names(model.Guarantees()), settings.Names(model.Rules())...)); err != nil {
			return nil, req, err
		}
		if g, r := model.Guarantee(parts[i].name), model.Rule(parts[i].name); !slices.Contains(model.Rules(), r) && !slices.Contains(req.Guarantees, g) {
			req.Guarantees = append(req.Guarantees, g)
		} else if slices.Contains(model.Rules(), r) && !slices.Contains(req.Rules, r) {
			req.Rules = append(req.Rules, r)
		}
	}
	return parts, req, nil
}

func (c claim) check() sim.PropertySet {
	if r := model.Rule(c.name); slices.Contains(model.Rules(), r) {
		return job.RuleProperty(r)
	}
	return job.Property(model.Guarantee(c.name))
}
