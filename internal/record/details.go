package record

import (
	"cmp"

	"github.com/commitcheck/commitcheck/model"
)

// Details are what only a recording has to report. States are numbered from 0,
// the directory before the job; those of a loss of power come last.
type Details struct {
	Dir     string
	Command []string
	Reader  string // its name, or the --read command
	// States counts a state each time that the run comes to it.
	States, Distinct int
	Views            Views
	// Ranges covers the states of a crash, in order of time. It and the next three
	// are nil if only the state of some saved steps was checked.
	Ranges         []Range
	Power          *Power
	Cleanup, Retry *Recovery
	// Limitations say why a violation may have been missed.
	Limitations []string
}

// Fields returns what --json has of a recording alone.
func (d *Details) Fields() map[string]any {
	fields := map[string]any{
		"dir": d.Dir, "command": d.Command, "reader": d.Reader,
		"distinct_states": d.Distinct, "views": d.Views, "ranges": append([]Range{}, d.Ranges...),
	}
	if d.Power != nil {
		fields["power"] = d.Power
	}
	if d.Cleanup != nil {
		fields["cleanup"] = d.Cleanup
	}
	if d.Retry != nil {
		fields["retry"] = d.Retry
	}
	if d.Limitations != nil {
		fields["doubts"] = d.Limitations
	}
	return fields
}

// Views counts states by what the reader gets.
type Views struct {
	Old     int `json:"old"`
	Partial int `json:"partial"`
	New     int `json:"new"`
}

func viewsOf(states []state) (v Views) {
	for _, s := range states {
		switch s.view {
		case model.Old:
			v.Old++
		case model.Partial:
			v.Partial++
		case model.New:
			v.New++
		}
	}
	return v
}

// Range is consecutive states that came out alike, with the operations that
// led into the first and out of the last.
type Range struct {
	First    int    `json:"first"`
	Last     int    `json:"last"`
	Result   string `json:"result"`
	OpenedBy string `json:"opened_by,omitempty"`
	ClosedBy string `json:"closed_by,omitempty"`
}

// Power is about the states that only a loss of power leaves.
type Power struct {
	States int   `json:"states"`
	Views  Views `json:"views"`
	// EverySubset is false if at some point there were too many unsynced
	// changes, so that only each suffix, plus at most one earlier change, was lost.
	EverySubset bool `json:"every_subset"`
	// Durable says that the output survives a loss of power after the job has
	// ended. It is absent if the search did not get that far.
	Durable *bool `json:"durable,omitempty"`
	// Examples has the first few partial states.
	Examples []Loss `json:"examples,omitempty"`
}

// Loss is one loss of power.
type Loss struct {
	State int    `json:"state"`
	After string `json:"after"`
	Lost  string `json:"lost"`
}

// Recovery is what a cleanup or a retry made of all the states.
type Recovery struct {
	Outcomes map[Outcome]int `json:"outcomes"`
	// Ranges covers the states of a crash.
	Ranges []Range `json:"ranges"`
}

// detailsOf counts the states.
func (a *analysis) detailsOf(states []state) *Details {
	distinct := map[*distinctState]bool{}
	for _, s := range states {
		distinct[s.distinctState] = true
	}
	return &Details{
		Dir: string(a.rec.Dir), Command: a.rec.Command, Reader: cmp.Or(a.Read, a.Reader),
		States: len(states), Distinct: len(distinct), Views: viewsOf(states), Limitations: a.limitations,
	}
}

// details sums up a run all of whose states have been checked.
func (a *analysis) details() *Details {
	d := a.detailsOf(a.states)
	d.Ranges = a.ranges(func(s state) string { return string(s.view) })
	if a.Power {
		d.Power = a.power()
	}
	if a.last().cleanup != "" {
		d.Cleanup = a.recovery(func(s state) Outcome { return s.cleanup })
	}
	if a.last().retry != "" {
		d.Retry = a.recovery(func(s state) Outcome { return s.retry })
	}
	return d
}

func (a *analysis) ranges(resultOf func(state) string) []Range {
	ranges := []Range{{Result: resultOf(a.states[0])}}
	for i := 1; i < a.crashes; i++ {
		s := a.states[i]
		last := &ranges[len(ranges)-1]
		if last.Result == resultOf(s) {
			last.Last = i
			continue
		}
		last.ClosedBy = a.replay.Describe(s.change)
		ranges = append(ranges, Range{First: i, Last: i, Result: resultOf(s), OpenedBy: last.ClosedBy})
	}
	return ranges
}

func (a *analysis) recovery(outcomeOf func(state) Outcome) *Recovery {
	t := &Recovery{Outcomes: map[Outcome]int{}, Ranges: a.ranges(func(s state) string { return string(outcomeOf(s)) })}
	for _, s := range a.states {
		t.Outcomes[outcomeOf(s)]++
	}
	return t
}

func (a *analysis) power() *Power {
	const examples = 3
	losses := a.states[a.crashes:]
	p := &Power{States: len(losses), Views: viewsOf(losses), EverySubset: a.bounds.Every}
	for i, s := range losses {
		if s.view == model.Partial && len(p.Examples) < examples {
			p.Examples = append(p.Examples, Loss{a.crashes + i, a.replay.Describe(s.change), s.lost})
		}
	}
	return p
}
