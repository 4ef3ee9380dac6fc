package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/commitcheck/commitcheck/internal/record/recording"
	"github.com/commitcheck/commitcheck/internal/record/replay"
	"github.com/commitcheck/commitcheck/internal/wholefile"
	"github.com/commitcheck/commitcheck/model"
)

// analysis is what has been found in the states of one run.
type analysis struct {
	Options
	rec    *recording.Recording
	replay *replay.Replay
	reader *reader

	// states has those that a crash leaves, in order of time, and then those
	// that only a loss of power does.
	states   []state
	crashes  int
	distinct map[replay.ID]*distinctState
	// afterEnd has the states that a loss of power can leave once the job has ended.
	afterEnd []*distinctState
	bounds   replay.PowerBounds
	// limitations are reasons why a violation may have been missed.
	limitations, notes []string
}

type state struct {
	*distinctState
	change int
	lost   string
}

// distinctState is what is known of all states with the same names and contents.
type distinctState struct {
	tree           *replay.Tree // only if needed later
	view           model.Class
	cleanup, retry Outcome
}

func (a *analysis) evaluate(ctx context.Context) (*Report, error) {
	a.reader = newReader(a.replay, model.Reader(a.Reader))
	a.distinct = map[replay.ID]*distinctState{}
	if err := a.enumerate(ctx); err != nil {
		return nil, err
	}
	if a.To != "" {
		if err := a.writeState(); err != nil {
			return nil, err
		}
	}
	if a.hasCommands() {
		if err := a.runCommands(ctx); err != nil {
			return nil, err
		}
	}
	if err := a.findLimitations(); err != nil {
		return nil, err
	}
	report := a.report()
	if a.HTML != "" {
		return report, a.writeHTML(report)
	}
	return report, nil
}

func (a *analysis) enumerate(ctx context.Context) error {
	v := a.reader.View(nil)
	err := a.replay.Crashes(follow(v), func(st replay.State) error {
		a.add(st, v.Class())
		return ctx.Err()
	})
	a.crashes = len(a.states)
	if err == nil && a.Power {
		a.bounds, err = a.replay.PowerLosses(func(st replay.State, ended bool) error {
			if a.distinct[st.ID] == nil {
				a.add(st, a.reader.viewOf(st.Tree).Class())
			}
			if ended {
				a.afterEnd = append(a.afterEnd, a.distinct[st.ID])
			}
			return ctx.Err()
		})
	}
	return cmp.Or(err, a.reader.err)
}

func (a *analysis) add(s replay.State, view model.Class) {
	r := a.distinct[s.ID]
	if r == nil {
		r = &distinctState{view: view}
		a.distinct[s.ID] = r
	}
	if a.hasCommands() || a.HTML != "" || a.To != "" && a.State == len(a.states) {
		r.tree = s.Tree
	}
	a.states = append(a.states, state{r, s.Change, replay.DescribeLoss(s.Lost)})
}

func (a *analysis) last() state { return a.states[a.crashes-1] }

// writeState builds the state beside its destination and renames it in, so that it appears whole.
func (a *analysis) writeState() error {
	if a.State >= len(a.states) {
		return fmt.Errorf("there is no state %d; they go from 0 to %d", a.State, len(a.states)-1)
	}
	target, err := wholefile.Locate(a.To)
	if err != nil {
		return err
	}
	temp, err := os.MkdirTemp(filepath.Dir(target.Path), ".commitcheck-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	built := filepath.Join(temp, "state")
	if err := a.replay.WriteOut(a.states[a.State].tree, built); err != nil {
		return err
	}
	if _, err := os.Lstat(built); errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("in state %d the directory does not exist, so there is nothing to write", a.State)
	}
	if err := makePrivate(built); err != nil {
		return err
	}
	return os.Rename(built, target.Path)
}

// makePrivate leaves a tree to its owner alone. A recording has no modes, and
// they would not tell who could read the data: the directories above it count too.
func makePrivate(dir string) error {
	return replay.WalkDisk(dir, func(_, path string, d fs.DirEntry) error {
		switch {
		case d.IsDir():
			return os.Chmod(path, 0o700)
		case d.Type().IsRegular():
			return os.Chmod(path, 0o600)
		}
		return nil
	})
}

func (a *analysis) findLimitations() error {
	switch {
	case a.crashes == 1:
		a.limitations = append(a.limitations, fmt.Sprintf("The job changed nothing in %s. Is that where it writes?", a.rec.Dir))
	case a.last().view == model.Old && a.Reader == model.Marker && a.Read == "":
		a.limitations = append(a.limitations, "The marker reader sees nothing new when the job has ended. Does the job write _SUCCESS?")
	case a.last().view == model.Old:
		a.limitations = append(a.limitations, "The reader gets the same before and after the job, so it cannot tell old from new.")
	}
	if a.rec.Mapped {
		a.limitations = append(a.limitations, "The job wrote through mmap, whose stores arrive late and merged, so states are missing.")
	}
	for _, how := range a.rec.Unseen {
		a.limitations = append(a.limitations, "The job "+how+", so states may be missing.")
	}
	if a.bounds.Stopped != "" {
		a.limitations = append(a.limitations, "The search for losses of power stopped early: "+a.bounds.Stopped+".")
	}
	link, err := a.replay.OutwardLink(string(a.rec.Dir))
	if link != "" {
		a.limitations = append(a.limitations, fmt.Sprintf("A symbolic link leads out of the directory, to %q, and what happens there is not recorded.", link))
	}
	return err
}

// distinctInOrder returns each distinct state once, in order of first appearance.
func (a *analysis) distinctInOrder() []*distinctState {
	var all []*distinctState
	seen := map[*distinctState]bool{}
	for _, s := range a.states {
		if !seen[s.distinctState] {
			all = append(all, s.distinctState)
			seen[s.distinctState] = true
		}
	}
	return all
}

// durable reports whether the new output survives any loss of power after the job.
func (a *analysis) durable() bool {
	return !slices.ContainsFunc(a.afterEnd, func(r *distinctState) bool { return r.view != a.last().view })
}
