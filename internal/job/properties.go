package job

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// A job's properties are the guarantees, the rules, the invariant and markerWritten,
// in that order.
var (
	guarantees     = model.Guarantees()
	rules          = model.Rules()
	invariantIndex = len(guarantees) + len(rules)

	// AllProperties are those of every built-in guarantee and rule.
	AllProperties     = Property(guarantees...) | ruleProperties
	ruleProperties    = RuleProperty(rules...)
	tidyProperty      = Property(model.Tidy)
	invariantProperty = sim.PropertySet(1) << invariantIndex
	// markerWritten is met when a step writes the marker. Unless some run does, a
	// reader that waits for it has no verdicts.
	markerWritten = invariantProperty << 1
)

// Property returns the guarantees as a set of a job's properties. They are among
// model.Guarantees, or model.Invariant.
func Property(gs ...model.Guarantee) (set sim.PropertySet) {
	for _, g := range gs {
		if g == model.Invariant {
			set |= invariantProperty
		} else {
			set |= 1 << slices.Index(guarantees, g)
		}
	}
	return set
}

// RuleProperty returns the set of the properties that views fit the rules.
func RuleProperty(rs ...model.Rule) (set sim.PropertySet) {
	for _, r := range rs {
		set |= 1 << (len(guarantees) + slices.Index(rules, r))
	}
	return set
}

func (j *Job) properties() (list []sim.Property) {
	for _, g := range guarantees {
		list = append(list, sim.Property{Name: string(g), Inapplicable: j.inapplicable(g), IfUntested: "no run reports success"})
	}
	for _, r := range rules {
		list = append(list, sim.Property{Name: string(r)})
	}
	list = append(list, sim.Property{Name: string(model.Invariant), Inapplicable: j.inapplicable(model.Invariant)})
	if j.reader.Waits(false) {
		list = append(list, sim.Property{When: sim.Premise, IfUntested: "no run writes " + model.MarkerName})
	}
	return list
}

// inapplicable says why the setup cannot put the guarantee to the test, if it cannot.
func (j *Job) inapplicable(g model.Guarantee) string {
	switch {
	case g == model.KeepsOld && j.Setup.Dest != "overwrite":
		return "needs --dest overwrite"
	case g == model.Durable && (j.Setup.Store != "local" || !j.Faults.Has(sim.Power) || j.Budget == 0):
		return "needs --store local and the fault power"
	case g == model.Invariant && j.invariants == nil:
		return "needs an invariant"
	}
	return ""
}

// Phases lists the names of a job's phases.
func Phases() (names []string) {
	for p := model.Setup; p <= model.Done; p++ {
		names = append(names, p.String())
	}
	return names
}
