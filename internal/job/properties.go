package job

import (
	"slices"

	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/model"
)

// A job's properties are the guarantees, then the rules, then markerWritten.
var (
	guarantees = model.Guarantees()
	rules      = model.Rules()

	// AllProperties are those of every guarantee and rule.
	AllProperties = Property(guarantees...) | RuleProperty(rules...)
	tidyProperty  = Property(model.Tidy)
	// markerWritten is met when a step writes the marker. Unless some run does, a
	// reader that waits for it has no verdicts.
	markerWritten = sim.PropertySet(1) << (len(guarantees) + len(rules))
)

// Property returns the guarantees as a set of a job's properties.
func Property(gs ...model.Guarantee) (set sim.PropertySet) {
	for _, g := range gs {
		set |= 1 << slices.Index(guarantees, g)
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
	if j.Setup.Reader == model.Marker {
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
