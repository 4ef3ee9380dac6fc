package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/commitcheck/commitcheck/committer"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
	"github.com/commitcheck/commitcheck/scenarios"
)

// Replay is a scenario and what came of it.
type Replay struct {
	Scenario *scenarios.Scenario
	Outcome  *scenarios.Outcome
	// NewCommitter is nil for the built-in committer that the scenario names.
	NewCommitter func() committer.Committer
}

// coverage is that of one run, unless a search took its place.
func (r Replay) coverage() model.Coverage {
	if r.Outcome.Searched != "" {
		return model.Exhaustive
	}
	return model.Recorded
}

// Replays writes each scenario's story, and whether it went as expected.
func Replays(w io.Writer, replays []Replay) {
	for i, r := range replays {
		if i > 0 {
			fmt.Fprintln(w)
		}
		s := r.Scenario
		o := r.Outcome
		paragraph(w, "%s: %s", s.Name, strings.Join(strings.Fields(s.About), " "))
		if o.Searched != "" {
			fmt.Fprintln(w, escape.Message(o.Searched))
		}
		fmt.Fprint(w, o.Story)
		broken := "nothing"
		if o.Broken != nil {
			broken = strings.Join(settings.Names(o.Broken), ", ")
		}
		paragraph(w, "Ends in phase %s with view %s. Broke %s. Coverage: %s.", o.Phase, o.View, broken, r.coverage())
		if o.Unmet == nil {
			fmt.Fprintln(w, "ok: as expected")
		} else {
			paragraph(w, "FAIL: %s", strings.Join(o.Unmet, "; "))
		}
	}
}

// ReplaysJSON is Replays for scripts.
func ReplaysJSON(w io.Writer, replays []Replay) error {
	var all []map[string]any
	for _, r := range replays {
		o := r.Outcome
		all = append(all, map[string]any{
			"name": r.Scenario.Name, "ok": o.Unmet == nil, "unmet": settings.Names(o.Unmet), "broken": settings.Names(o.Broken),
			"phase": o.Phase, "view": o.View, "restored": o.Restored, "story": o.Story, "coverage": r.coverage(), "searched": o.Searched,
		})
	}
	return JSON(w, map[string]any{"version": jsonVersion, "scenarios": all})
}
