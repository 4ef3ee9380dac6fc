package properties

import (
	"errors"
	"slices"

	"github.com/spf13/afero"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/job"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

// Setup is a job, its surroundings and the bounds on what can go wrong.
type Setup = scenarios.Setup

// Claim is what a test says of a committer. With no claims, a test says that
// every guarantee holds that the setup puts to the test.
type Claim struct {
	parts     []claim
	invariant job.Invariant
}

// claim is about one guarantee or rule.
type claim struct {
	name string
	// phases are those in which it must break, if breaks; else those in which it may.
	breaks bool
	phases []model.Phase
	// optional claims need not be put to the test.
	optional bool
	// implied claims give way to any other about the same guarantee.
	implied bool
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
	return Claim{parts: []claim{{name: string(g), phases: phases}}}
}

// Breaks claims that some run breaks the guarantee, and one in each phase given.
func Breaks(g model.Guarantee, phases ...model.Phase) Claim {
	return Claim{parts: []claim{{name: string(g), breaks: true, phases: phases}}}
}

// Fits claims that after every step the view is as the rule demands.
func Fits(r model.Rule) Claim { return Claim{parts: []claim{{name: string(r)}}} }

// Misfits claims that some view is not as the rule demands.
func Misfits(r model.Rule) Claim { return Claim{parts: []claim{{name: string(r), breaks: true}}} }

// Invariant claims that f returns nil in every state. f gets a private copy of
// the whole store and the state of each job, and must depend on nothing else. An
// error or a panic breaks model.Invariant. Another claim about that guarantee,
// such as HoldsOutside, takes the place of this one.
func Invariant(f func(fs afero.Fs, jobs []model.Job) error) Claim {
	return Claim{parts: []claim{{name: string(model.Invariant), implied: true}}, invariant: f}
}

// everyGuarantee claims each guarantee that the setup puts to the test.
func everyGuarantee() (c Claim) {
	for _, g := range model.Guarantees() {
		c.parts = append(c.parts, claim{name: string(g), optional: true})
	}
	return c
}

// flatten returns the claims one by one, and a request for what they speak of.
func flatten(claims []Claim, setup Setup) (parts []claim, req jobcheck.Request, err error) {
	for _, c := range claims {
		for _, part := range c.parts {
			sameName := func(other claim) bool { return other.name == part.name }
			if !part.implied || !slices.ContainsFunc(parts, sameName) {
				parts = slices.DeleteFunc(parts, func(other claim) bool { return other.implied && sameName(other) })
				parts = append(parts, part)
			}
		}
		if c.invariant != nil {
			req.Invariants = append(req.Invariants, c.invariant)
		}
	}
	if parts == nil {
		parts = everyGuarantee().parts
	}
	req.Setup = settings.Setup(setup)
	req.MaxMemory = check.DefaultMaxMemory
	guarantees := settings.Names(append(model.Guarantees(), model.Invariant))
	rules := settings.Names(model.Rules())
	for i := range parts {
		name, err := settings.Choose("claim", parts[i].name, slices.Concat(guarantees, rules))
		switch {
		case err != nil:
			return nil, req, err
		case name == string(model.Invariant) && req.Invariants == nil:
			return nil, req, errors.New("claim: it speaks of an invariant, so give one with properties.Invariant")
		case slices.Contains(rules, name):
			req.Rules = append(req.Rules, model.Rule(name))
		default:
			req.Guarantees = append(req.Guarantees, model.Guarantee(name))
		}
		parts[i].name = name
	}
	return parts, req, nil
}
