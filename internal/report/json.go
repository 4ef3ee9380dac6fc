package report

import (
	"encoding/json"
	"io"

	"github.com/commitcheck/commitcheck/internal/check"
	"github.com/commitcheck/commitcheck/internal/escape"
	"github.com/commitcheck/commitcheck/internal/settings"
	"github.com/commitcheck/commitcheck/model"
)

// Scripts rely on these fields: add to them freely, and change none.
const jsonVersion = 1

type checkJSON struct {
	Version     int               `json:"version,omitempty"`
	Name        string            `json:"name"`
	Why         string            `json:"why,omitempty"`
	Setup       map[string]string `json:"setup"`
	Assumptions []string          `json:"assumptions,omitempty"`
	Refusal     string            `json:"refusal,omitempty"`
	Complete    bool              `json:"complete"`
	Reason      string            `json:"reason,omitempty"`
	States      int               `json:"states"`
	Views       int               `json:"views"`
	Rule        model.Rule        `json:"rule"`
	Results     []resultJSON      `json:"results"`
}

type resultJSON struct {
	Guarantee      string        `json:"guarantee"`
	Verdict        model.Verdict `json:"verdict"`
	Reason         string        `json:"reason,omitempty"`
	Phases         []string      `json:"phases"`
	Counterexample string        `json:"counterexample"`
	Story          string        `json:"story,omitempty"`
}

func setupJSON(s settings.Setup) map[string]string {
	values := map[string]string{}
	for _, t := range settings.Committer.Settings() {
		values[t.Name] = t.Get(s)
	}
	return values
}

func toJSON(r *check.Report) checkJSON {
	out := checkJSON{
		Name: r.Subject.Name, Why: r.Subject.Why, Setup: setupJSON(r.Setup), Assumptions: r.Assumptions, Refusal: r.Refusal,
		Complete: r.Incomplete == nil, States: r.States, Views: r.Views, Rule: r.Rule,
	}
	if r.Incomplete != nil {
		out.Reason = r.Incomplete.Error()
	}
	for _, result := range r.Results {
		j := resultJSON{Guarantee: result.Name, Verdict: result.Verdict, Reason: result.Reason, Phases: result.PhaseNames(), Story: result.Story}
		if result.Scenario != nil {
			j.Counterexample = result.Scenario.String()
		}
		out.Results = append(out.Results, j)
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
	out.Version = jsonVersion
	return JSON(w, out)
}

// CompareJSON is Compare for scripts.
func CompareJSON(w io.Writer, reports []*check.Report) error {
	var committers []checkJSON
	for _, r := range reports {
		committers = append(committers, toJSON(r))
	}
	return JSON(w, map[string]any{"version": jsonVersion, "committers": committers})
}

// SweepJSON is Sweep for scripts.
func SweepJSON(w io.Writer, s *check.Sweep) error {
	type point struct {
		Phase    string      `json:"phase"`
		View     model.Class `json:"view"`
		NewFiles int         `json:"new_files"`
		Restored bool        `json:"restored"`
		Before   string      `json:"before,omitempty"`
	}
	points := make([]point, len(s.Points))
	for i, p := range s.Points {
		if points[i] = (point{Phase: p.Phase.String(), View: p.Class, NewFiles: p.NewFiles, Restored: p.Restored}); p.Next.Path != "" {
			points[i].Before = p.Next.String()
		}
	}
	return JSON(w, map[string]any{
		"version": jsonVersion, "name": s.Subject.Name, "why": s.Subject.Why, "setup": setupJSON(s.Setup), "failure": s.Failure, "points": points,
	})
}
