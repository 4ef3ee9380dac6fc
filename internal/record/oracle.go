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

// evaluate takes a replayed run to its report.
type oracle struct {
	Options
	rec    *recording.Recording
	run    *replay.Replay
	reader *reader

	// states has those that a crash leaves, in order of time, and then those
	// that only a loss of power does.
	states  []state
	crashes int
	results map[replay.ID]*result
	// afterEnd has the states that a loss of power can leave once the job has ended.
	afterEnd []*result
	bounds   replay.PowerBounds
	// doubts are reasons why finding nothing wrong would prove nothing.
	doubts, notes []string
}

type state struct {
	*result
	change int
	lost   string
}

// result is what is known of a distinct state.
type result struct {
	tree           *replay.Tree // only if needed later
	view           model.Class
	cleanup, retry Outcome
}

func (j *oracle) evaluate(ctx context.Context) (*Report, error) {
	j.reader, j.results = newReader(j.run, model.Reader(j.Reader)), map[replay.ID]*result{}
	if err := j.enumerate(ctx); err != nil {
		return nil, err
	}
	if j.To != "" {
		if err := j.writeState(); err != nil {
			return nil, err
		}
	}
	if j.hasCommands() {
		if err := j.runCommands(ctx); err != nil {
			return nil, err
		}
	}
	if err := j.findDoubts(); err != nil {
		return nil, err
	}
	report := j.report()
	if j.HTML != "" {
		return report, j.writeHTML(report)
	}
	return report, nil
}

func (j *oracle) enumerate(ctx context.Context) error {
	v := j.reader.View(nil)
	err := j.run.Crashes(follow(v), func(st replay.State) error {
		j.add(st, v.Class())
		return ctx.Err()
	})
	if j.crashes = len(j.states); err == nil && j.Power {
		j.bounds, err = j.run.PowerLosses(func(st replay.State, ended bool) error {
			if j.results[st.ID] == nil {
				j.add(st, j.reader.viewOf(st.Tree).Class())
			}
			if ended {
				j.afterEnd = append(j.afterEnd, j.results[st.ID])
			}
			return ctx.Err()
		})
	}
	return cmp.Or(err, j.reader.err)
}

func (j *oracle) add(s replay.State, view model.Class) {
	r := j.results[s.ID]
	if r == nil {
		r = &result{view: view}
		j.results[s.ID] = r
	}
	if j.hasCommands() || j.HTML != "" || j.To != "" && j.State == len(j.states) {
		r.tree = s.Tree
	}
	j.states = append(j.states, state{r, s.Change, replay.DescribeLoss(s.Lost)})
}

func (j *oracle) last() state { return j.states[j.crashes-1] }

// writeState builds the state beside its place and renames it in, so that it appears whole.
func (j *oracle) writeState() error {
	if j.State >= len(j.states) {
		return fmt.Errorf("there is no state %d; they go from 0 to %d", j.State, len(j.states)-1)
	}
	target, err := wholefile.Locate(j.To)
	if err != nil {
		return err
	}
	temp, err := os.MkdirTemp(filepath.Dir(target.Path), ".commitcheck-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	built := filepath.Join(temp, "state")
	if err := j.run.WriteOut(j.states[j.State].tree, built); err != nil {
		return err
	}
	if _, err := os.Lstat(built); errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("in state %d the directory does not exist, so there is nothing to write", j.State)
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

func (j *oracle) findDoubts() error {
	switch {
	case j.crashes == 1:
		j.doubts = append(j.doubts, fmt.Sprintf("The job changed nothing in %s. Is that where it writes?", j.rec.Dir))
	case j.last().view == model.Old && j.Reader == model.Marker && j.Read == "":
		j.doubts = append(j.doubts, "The marker reader sees nothing new when the job has ended. Does the job write _SUCCESS?")
	case j.last().view == model.Old:
		j.doubts = append(j.doubts, "The reader gets the same before and after the job, so it cannot tell old from new.")
	}
	if j.rec.Mapped {
		j.doubts = append(j.doubts, "The job wrote through mmap, whose stores arrive late and merged, so states are missing.")
	}
	for _, how := range j.rec.Unseen {
		j.doubts = append(j.doubts, "The job "+how+", so states may be missing.")
	}
	if j.bounds.Stopped != "" {
		j.doubts = append(j.doubts, "The search for losses of power stopped early: "+j.bounds.Stopped+".")
	}
	link, err := j.run.OutwardLink(string(j.rec.Dir))
	if link != "" {
		j.doubts = append(j.doubts, fmt.Sprintf("A symbolic link leads out of the directory, to %q, and what happens there is not recorded.", link))
	}
	return err
}

// distinct returns each result once, in order of first appearance.
func (j *oracle) distinct() []*result {
	var all []*result
	seen := map[*result]bool{}
	for _, s := range j.states {
		if !seen[s.result] {
			all, seen[s.result] = append(all, s.result), true
		}
	}
	return all
}

// durable reports whether the new output survives any loss of power after the job.
func (j *oracle) durable() bool {
	return !slices.ContainsFunc(j.afterEnd, func(r *result) bool { return r.view != j.last().view })
}
