package record

import (
	"cmp"
	"slices"

	"github.com/commitcheck/commitcheck/model"
)

// Report is the judgement of one recorded run. States are numbered from 0, the
// directory before the job; those of a loss of power come last.
type Report struct {
	Version int `json:"version"`
	// Verdict is broken if a state is partial or a cleanup or retry went wrong,
	// and otherwise unknown if there are Doubts.
	Verdict model.Verdict `json:"verdict"`
	Dir     string        `json:"dir"`
	Command []string      `json:"command"`
	Reader  string        `json:"reader"` // its name, or the --read command
	// States counts a state each time that the run comes to it.
	States   int   `json:"states"`
	Distinct int   `json:"distinct_states"`
	Views    Views `json:"views"`
	// Ranges covers the states of a crash, in order of time.
	Ranges  []Range   `json:"ranges"`
	Power   *Power    `json:"power,omitempty"`
	Cleanup *Recovery `json:"cleanup,omitempty"`
	Retry   *Recovery `json:"retry,omitempty"`
	Doubts  []string  `json:"doubts,omitempty"`
	Notes   []string  `json:"notes,omitempty"`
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

func (a *analysis) report() *Report {
	r := &Report{
		Version: 1, Verdict: model.Holds, Dir: string(a.rec.Dir), Command: a.rec.Command, Reader: cmp.Or(a.Read, a.Reader),
		States: len(a.states), Distinct: len(a.distinct), Views: viewsOf(a.states),
		Ranges: a.ranges(func(s state) string { return string(s.view) }), Doubts: a.limitations, Notes: a.notes,
	}
	if a.Power {
		r.Power = a.power()
	}
	if a.Cleanup != "" {
		r.Cleanup = a.recovery(func(s state) Outcome { return s.cleanup })
	}
	if a.Retry {
		r.Retry = a.recovery(func(s state) Outcome { return s.retry })
	}
	if slices.ContainsFunc(a.states, func(s state) bool { return s.view == model.Partial || s.cleanup.bad() || s.retry.bad() }) {
		r.Verdict = model.Broken
	} else if len(a.limitations) > 0 {
		r.Verdict = model.Unknown
	}
	return r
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
	if durable := a.durable(); !durable || a.bounds.Stopped == "" {
		p.Durable = &durable
	}
	for i, s := range losses {
		if s.view == model.Partial && len(p.Examples) < examples {
			p.Examples = append(p.Examples, Loss{a.crashes + i, a.replay.Describe(s.change), s.lost})
		}
	}
	return p
}
