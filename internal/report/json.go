package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/jobcheck"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
)

// Scripts rely on these fields: add to them freely, and change none.
const jsonVersion = 1

type resultJSON struct {
	Guarantee      string        `json:"guarantee"`
	Verdict        model.Verdict `json:"verdict"`
	Reason         string        `json:"reason,omitempty"`
	Phases         []string      `json:"phases"`
	Counterexample string        `json:"counterexample"`
	Story          string        `json:"story,omitempty"`
}

func setupJSON(s check.Subject) map[string]string {
	values := map[string]string{}
	for _, t := range s.Kind.Settings() {
		values[t.Name] = t.Get(s.Setup)
	}
	return values
}

func toJSON(r *check.Report) map[string]any {
	var results []resultJSON
	for _, result := range r.Results {
		j := resultJSON{Guarantee: result.Name, Verdict: result.Verdict, Reason: result.Reason, Phases: result.PhaseNames()}
		if c := result.Counterexample; c != nil {
			j.Counterexample = Scenario(c).String()
			j.Story = c.Story
		}
		results = append(results, j)
	}
	out := map[string]any{
		"name": r.Name, "kind": r.Kind, "setup": setupJSON(r.Subject), "verdict": r.Verdict(), "coverage": r.Coverage,
		"complete": r.Incomplete == nil, "states": r.States, "views": r.Views, "results": results,
	}
	optional := func(key string, present bool, value any) {
		if present {
			out[key] = value
		}
	}
	optional("why", r.Why != "", r.Why)
	optional("assumptions", len(r.Assumptions) > 0, r.Assumptions)
	optional("notes", len(r.Notes) > 0, r.Notes)
	optional("refusal", r.Refusal != "", r.Refusal)
	optional("reason", r.Incomplete != nil, fmt.Sprint(r.Incomplete))
	optional("sampled_power", r.SampledPower, true)
	optional("runs", r.Runs > 0, r.Runs)
	optional("rule", r.Kind == settings.Committer, r.Rule)
	if r.Details != nil {
		maps.Copy(out, r.Details.Fields())
	}
	return out
}

// JSON writes v on one line, with no raw control character, as every command does for --json.
func JSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(&escape.Writer{Raw: w}) // it ends in a newline, so there is nothing to flush
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// CheckJSON is Check for scripts.
func CheckJSON(w io.Writer, r *check.Report) error {
	out := toJSON(r)
	out["version"] = jsonVersion
	return JSON(w, out)
}

// CompareJSON is Compare for scripts.
func CompareJSON(w io.Writer, reports []*check.Report) error {
	var committers []map[string]any
	for _, r := range reports {
		committers = append(committers, toJSON(r))
	}
	return JSON(w, map[string]any{"version": jsonVersion, "committers": committers})
}

// SweepJSON is Sweep for scripts.
func SweepJSON(w io.Writer, s *jobcheck.Sweep) error {
	type point struct {
		Phase    string      `json:"phase"`
		View     model.Class `json:"view"`
		NewFiles int         `json:"new_files"`
		Restored bool        `json:"restored"`
		Before   string      `json:"before,omitempty"`
	}
	points := make([]point, len(s.Points))
	for i, p := range s.Points {
		points[i] = point{Phase: p.Phase.String(), View: p.Class, NewFiles: p.NewFiles, Restored: p.Restored}
		if p.Next.Path != "" {
			points[i].Before = p.Next.String()
		}
	}
	return JSON(w, map[string]any{
		"version": jsonVersion, "name": s.Committer.Name, "why": s.Committer.Why, "setup": setupJSON(s.Committer.Subject(s.Setup)),
		"coverage": model.Recorded, "failure": s.Failure, "points": points,
	})
}
