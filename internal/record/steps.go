package record

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/commitcheck/commitcheck/internal/escape"
)

// A scenario's steps are the job's changes in order, and then a fault. Only the
// last changes are spelt out, so that the file of a long run is short.
const (
	speltOut = 12

	makesPrefix = "job: makes "
	diesStep    = "job: dies"
	exitsStep   = "job: exits"
	powerStep   = "machine: power fails"
	losesPrefix = powerStep + " and loses "
)

// step is a scenario's line, and the index of its change or -1.
type step struct {
	line   string
	change int
}

// stepsTo returns the steps that lead to the fault.
func (a *analysis) stepsTo(f fault) (steps []step) {
	first := a.rec.Start
	if earlier := f.change + 1 - speltOut - first; earlier > 1 {
		steps = append(steps, step{fmt.Sprint(makesPrefix, earlier, " changes"), -1})
		first += earlier
	}
	for i := first; i <= f.change; i++ {
		steps = append(steps, step{a.changeStep(i), i})
	}
	if f.exited {
		steps = append(steps, step{exitsStep, -1})
	}
	return append(steps, step{f.lastStep(), -1})
}

func (a *analysis) changeStep(i int) string { return normalStep("job: " + a.replay.Describe(i)) }

func (f fault) lastStep() string {
	switch {
	case !f.powerLost:
		return diesStep
	case f.lost == "":
		return powerStep
	}
	return normalStep(losesPrefix + f.lost)
}

// normalStep returns a line as it comes back from a scenario file.
func normalStep(line string) string { return strings.TrimSpace(escape.Line(line)) }

// follow returns the fault that the steps lead to in this run, or why they do not fit it.
func (a *analysis) follow(steps []string) (*fault, error) {
	f := &fault{change: a.rec.Start - 1}
	for i, line := range steps {
		if err := a.take(f, normalStep(line), i == len(steps)-1); err != nil {
			return nil, fmt.Errorf("step %d is %q, but %w", i+1, line, err)
		}
	}
	return f, nil
}

// take moves f on by one step.
func (a *analysis) take(f *fault, line string, isLast bool) error {
	left := len(a.rec.Changes) - 1 - f.change
	isPower := line == powerStep || strings.HasPrefix(line, losesPrefix)
	switch {
	case (isPower || line == diesStep) && !isLast:
		return errors.New("more steps follow it")
	case isPower:
		f.powerLost = true
		f.lost = strings.TrimPrefix(strings.TrimPrefix(line, losesPrefix), powerStep)
	case line == diesStep, line == exitsStep && left == 0:
	case left == 0:
		return errors.New("the job makes no more changes")
	case strings.HasPrefix(line, makesPrefix):
		n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(line, makesPrefix), " changes"))
		if err != nil || n < 0 || n > left {
			return fmt.Errorf("the job makes %d more", left)
		}
		f.change += n
	case line == a.changeStep(f.change+1):
		f.change++
	default:
		return fmt.Errorf("the run goes on with %q", a.changeStep(f.change+1))
	}
	return nil
}

// checkedInstead words why the saved steps were not enough, given the error of follow.
func (a *analysis) checkedInstead(stale error) string {
	if stale == nil && a.savedStates == nil {
		stale = errors.New("their loss of power is not among those of this run")
	}
	if stale == nil {
		return "The saved steps break nothing, so every state was checked."
	}
	return fmt.Sprintf("Every state was checked, since the saved steps no longer fit: %v.", stale)
}
