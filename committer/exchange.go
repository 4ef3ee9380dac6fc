package committer

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/commitcheck/commitcheck/committer/hadoopfs"
)

// overwrite is Swap's commit point in mode Overwrite. It makes an exchange,
// which is unconditional, into a compare-and-swap of the destination's history,
// with no lock that a stalled or dead run could hold. In each round, a run
//
//  1. announces itself, by renaming its draft to its stage;
//  2. fences every other run, by renaming that run's stage back to its draft;
//  3. checks that the history is still the one that its own marker extends;
//  4. exchanges its stage with the destination.
//
// As in Dekker's algorithm, of two runs at least one sees the other's stage.
// Either its fence comes first, and the other's exchange finds no stage, or the
// other's exchange comes first, and step 3 sees it. The loser starts a new round.
//
// Two runs could fence each other for ever. So of two runs of one write, the one
// with the lower name gives up. Two different writes come to list each other in
// their markers, and then need no fence: whichever exchange is last, its history
// has both.
type overwrite struct {
	job     Job
	staging staging
	draft   string
	// base is the history that the draft's marker extends by writes.
	base   history
	writes []historyEntry
	// rivals are the writes that this run has had to fence after its first round.
	rivals []historyEntry
	round  int
}

const (
	draftName = "draft"
	// yieldRound is the first in which a run gives way to another of its write.
	yieldRound = 2
	// maxRounds is reached only if that many other writes commit meanwhile.
	maxRounds = historyLimit
)

// errRaced ends a round that another run has won or disturbed.
var errRaced = errors.New("another run is committing to the destination")

func (o *overwrite) stage() string { return path.Dir(o.draft) + "/" + stageName }

// publish returns nil if this run's exchange succeeded. It never repeats one
// that may have happened, since a second would bring the old data back.
func (o *overwrite) publish() error {
	err := o.tryRound()
	for errors.Is(err, errRaced) && o.round < maxRounds {
		o.round++
		if err := o.redraft(); err != nil {
			return outcomeUnknown(err)
		}
		err = o.tryRound()
	}
	if err != nil && o.round > 0 {
		return outcomeUnknown(err) // a rival's marker may list this write
	}
	return err
}

// tryRound leaves the run unannounced, unless it succeeds or the outcome is unknown.
func (o *overwrite) tryRound() error {
	store := o.staging.store
	if err := store.RenameNoReplace(o.draft, o.stage()); err != nil {
		return unknownUnlessRefused(err)
	}
	err := o.compareAndSwap()
	if err == nil {
		return nil
	}
	if !errors.Is(err, errRaced) && !refused(err) {
		return outcomeUnknown(err)
	}
	withdrawn, withdrawErr := withdraw(store, path.Dir(o.draft))
	if withdrawErr != nil {
		return outcomeUnknown(withdrawErr)
	}
	if !withdrawn {
		return errRaced
	}
	return err
}

func (o *overwrite) compareAndSwap() error {
	store := o.staging.store
	dest := o.job.Dest
	info, err := store.lstat(dest)
	if err != nil {
		return err
	}
	if info == nil {
		return racedIfMoved(store.RenameNoReplace(o.stage(), dest))
	}
	if !info.IsDir() {
		return errNotDirectory(dest, info)
	}
	// The destination may have come, or changed hands, since the draft was made.
	if err := store.copyAccess(o.stage(), dest); err != nil {
		return racedIfMoved(err)
	}
	if err := o.fenceOthers(); err != nil {
		return err
	}
	current, err := readBase(o.job)
	if err != nil {
		return err
	}
	if !slices.Equal(current.entries(), o.base.entries()) {
		return errRaced
	}
	return racedIfMoved(store.Exchange(o.stage(), dest))
}

// racedIfMoved explains a rename whose source or target came or went.
func racedIfMoved(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
		return errRaced
	}
	return err
}

// fenceOthers visits the scratch of every write to the destination.
func (o *overwrite) fenceOthers() error {
	parent := path.Dir(o.job.Dest)
	siblings, err := o.staging.store.List(parent)
	if err != nil {
		return err
	}
	for _, sibling := range siblings {
		// An escaped id has no @, so one that has is another destination's.
		id, isScratch := strings.CutPrefix(sibling.Name(), swapPrefix(o.job))
		if !isScratch || strings.Contains(id, "@") {
			continue
		}
		if err := eachRun(o.staging.store, path.Join(parent, sibling.Name()), o.fence); err != nil {
			return err
		}
	}
	return nil
}

// eachRun visits the run directories in root. It passes over those that are
// closed to this user: a run gives its scratch to the destination's owner before
// it has a stage, and nobody but that owner and root can commit.
func eachRun(store atomicStore, root string, visit func(run string) error) error {
	runs, err := store.ListIfExists(root)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	for _, run := range runs {
		if err := visit(root + "/" + run.Name()); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

// fence stops another run's exchange, unless that can do no harm.
func (o *overwrite) fence(run string) error {
	store := o.staging.store
	own := path.Dir(o.draft)
	if run == own {
		return nil
	}
	if o.round == 0 {
		_, err := withdraw(store, run)
		return err
	}
	rival, readErr := readHistory(store.FS, run+"/"+stageName)
	sameWrite := path.Dir(run) == o.staging.root
	switch {
	case readErr != nil: // a fence is always safe
	case rival.Mode == New || len(rival.Writes) == 0:
		return nil // it cannot replace a destination, or it has yet to announce itself
	case !sameWrite && sameIDs(rival.Writes, o.writes):
		return nil
	case sameWrite && o.round >= yieldRound && run > own:
		return fmt.Errorf("%s, another run of this write, is committing it", path.Base(run))
	}
	withdrawn, err := withdraw(store, run)
	if withdrawn {
		o.rivals = append(o.rivals, rival.Writes...)
	}
	return err
}

// withdraw renames a run's stage, if it has one, so that an exchange of it that
// is under way, or that reported failure, can no longer take effect.
func withdraw(store atomicStore, run string) (withdrawn bool, err error) {
	err = store.RenameNoReplace(run+"/"+stageName, run+"/"+draftName)
	if hadoopfs.Absent(err) {
		return false, nil
	}
	return err == nil, err
}

func sameIDs(a, b []historyEntry) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(e historyEntry) bool { return !hasWrite(b, e.ID) })
}

// redraft makes the draft's marker extend the destination's history as it is now.
func (o *overwrite) redraft() error {
	store := o.staging.store
	own := entryOf(o.job)
	base, err := readBase(o.job)
	if err != nil {
		return err
	}
	if base.has(own.ID) {
		return errRaced
	}
	o.base = base
	o.writes = []historyEntry{own}
	for _, rival := range o.rivals {
		if !base.has(rival.ID) && !hasWrite(o.writes, rival.ID) {
			o.writes = append(o.writes, rival)
		}
	}
	return store.rewriteDurable(o.draft+"/"+markerName, base.markerAfter(Overwrite, o.writes))
}
