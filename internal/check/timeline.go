package check

import (
	"context"

	"github.com/commitcheck/commitcheck/internal/report/page"
	"github.com/commitcheck/commitcheck/internal/sim"
	"github.com/commitcheck/commitcheck/internal/trace"
	"github.com/commitcheck/commitcheck/model"
)

// Illustrator says what the HTML page shows of a Simulation's states.
type Illustrator interface {
	// NewRun returns an empty run with its Readers, and its Cleanup if it has one.
	NewRun() *page.Run
	// Files returns what each of those readers sees, and the whole tree.
	Files(s *sim.State) ([]page.View, map[string]page.File)
	// Cleaned says what cleaning up leaves of a state that breaks these properties.
	Cleaned(s *sim.State, broken sim.PropertySet) page.View
}

// Timeline plays the script for the HTML page. Each step names the wanted
// properties that it leaves broken, and the last says what is wrong with the explained ones.
func (s *Simulation) Timeline(ctx context.Context, ill Illustrator, script trace.Script, explained sim.PropertySet) (*page.Run, error) {
	replayer := trace.Replayer{System: s.System, Properties: s.Wanted | explained}
	keep, err := s.stepsToKeep(ctx, replayer, script)
	if err != nil {
		return nil, err
	}
	run := ill.NewRun()
	run.Caption = s.Bounds()
	var views []page.View
	number := 0
	changed := true // since the last step that was kept
	replayer.Watch = func(state *sim.State, taken *trace.Step) {
		changed = changed || taken.Changed || taken.Fault != "" || taken.Op == nil
		if number < len(keep) && keep[number] {
			var files map[string]page.File
			if changed {
				views, files = ill.Files(state)
			}
			changed = false
			step := s.pageStep(state, taken, ill)
			step.Number = number
			step.Views = views
			run.Add(step, files)
		}
		number++
	}
	played, err := replayer.Replay(ctx, script)
	if err != nil {
		return nil, err
	}
	for _, property := range explained.All {
		if why := played.Explanations[property]; why != "" {
			run.Ending += why + "\n"
		}
	}
	return run, nil
}

// stepsToKeep plays the script once, to thin a long run without losing a fault
// or a change of phase or view.
func (s *Simulation) stepsToKeep(ctx context.Context, replayer trace.Replayer, script trace.Script) ([]bool, error) {
	type stage struct {
		phase int
		view  model.Class
	}
	var stages []stage
	replayer.Watch = func(state *sim.State, taken *trace.Step) {
		var now stage
		if taken != nil {
			now.phase = taken.Evaluation.Phase
		}
		if s.View != nil {
			now.view = s.View(state)
		}
		stages = append(stages, now)
	}
	played, err := replayer.Replay(ctx, script)
	if err != nil {
		return nil, err
	}
	return page.Thin(len(played.Steps), func(i int) bool { return stages[i-1] != stages[i] || played.Steps[i-1].Fault != "" }), nil
}

// pageStep words a step, which is nil before the first, and the state after it.
func (s *Simulation) pageStep(state *sim.State, taken *trace.Step, ill Illustrator) (step page.Step) {
	var e sim.Evaluation
	if taken != nil {
		step = page.Step{Lane: taken.Who, Text: taken.What, Outcome: taken.Outcome, Fault: taken.Fault}
		e = taken.Evaluation
	}
	if s.System.Phases != nil {
		step.Phase = s.System.Phases[e.Phase]
	}
	step.Broken = (e.Broken & s.Wanted).Names(s.System.Properties)
	step.Cleaned = ill.Cleaned(state, e.Broken)
	return step
}
