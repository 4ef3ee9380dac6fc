package replay

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/commitcheck/commitcheck/internal/record/recording"
)

// ID is equal for states with the same names and contents. It is a sum over
// entries, so that following a change costs only what the change touches.
type ID [2]uint64

func (id *ID) add(e Entry, n int) {
	key := binary.BigEndian.AppendUint32([]byte(e.Path), uint32(e.Content))
	if e.Dir {
		key = append(key, 0)
	}
	h := xxh3.Hash128(key)
	id[0] += uint64(n) * h.Hi
	id[1] += uint64(n) * h.Lo
}

// State is one way in which the directory can be left.
type State struct {
	ID ID
	// Tree is a snapshot, which later states do not change.
	Tree *Tree
	// Change is the index of the last change made, or -1.
	Change int
	// Lost has the unsynced changes that a loss of power undid.
	Lost []string
}

// Crashes visits the tree from before the run, and the tree after each change
// that alters it. Before each visit, watch is called for each entry that has come
// (n is 1) or gone (-1).
func (r *Replay) Crashes(watch func(e Entry, n int), visit func(State) error) error {
	p := r.start.clone()
	var id ID
	count := func(n int, paths ...string) {
		for _, path := range paths {
			each(&p.tree, path, func(e Entry) {
				id.add(e, n)
				watch(e, n)
			})
		}
	}
	p.around = func(step func(), paths ...string) {
		count(-1, paths...)
		step()
		count(1, paths...)
	}
	count(1, root)
	err := visit(State{ID: id, Tree: &r.Old, Change: -1})
	for i := r.rec.Start; err == nil && i < len(r.rec.Changes); i++ {
		before := id
		p.play(i)
		if id != before {
			err = visit(State{ID: id, Tree: &Tree{p.tree.Snapshot()}, Change: i})
		}
	}
	return err
}

// The search for power losses stops at whichever of these comes first.
const (
	maxUnsynced = 300
	maxEntries  = 20_000_000 // in all the trees rebuilt
)

// PowerBounds says how far a search for power losses went.
type PowerBounds struct {
	// Every says that each subset of the unsynced changes was lost in turn.
	Every bool
	// Stopped says which limit ended the search early, if one did.
	Stopped string
}

// PowerLosses visits the trees that a loss of power can leave, some more than
// once. Nothing is synced between the run's last change and the job's exit, so the
// losses after that change have exited set.
func (r *Replay) PowerLosses(visit func(s State, exited bool) error) (PowerBounds, error) {
	p := r.start.clone()
	p.tree.KeepJournal()
	bounds := PowerBounds{Every: true}
	everySubset := true // at the latest point that was searched
	entries := 0
	for i := r.rec.Start; i < len(r.rec.Changes) && bounds.Stopped == ""; i++ {
		p.play(i)
		unsynced := p.tree.Unsynced()
		exited := i == len(r.rec.Changes)-1
		if len(unsynced) >= maxUnsynced && !exited {
			bounds.Stopped = fmt.Sprintf("%d changes were unsynced at once", maxUnsynced)
		}
		// Once there are too many for every subset, the losses at a later
		// point include those at this one, until a sync takes some away.
		if !everySubset && !exited && bounds.Stopped == "" && !isSync(&r.rec.Changes[i+1]) {
			continue
		}
		var losses [][]int
		losses, everySubset = p.tree.PowerLosses()
		bounds.Every = bounds.Every && everySubset
		for _, loss := range losses {
			if entries > maxEntries {
				bounds.Stopped = fmt.Sprintf("the trees rebuilt came to %d entries", maxEntries)
				break
			}
			s := State{Tree: &Tree{p.tree.Lose(loss)}, Change: i, Lost: make([]string, len(loss))}
			for k, lost := range loss {
				s.Lost[k] = unsynced[lost]
			}
			s.Tree.Each(func(e Entry) {
				s.ID.add(e, 1)
				entries++
			})
			if err := visit(s, exited); err != nil {
				return bounds, err
			}
		}
	}
	return bounds, nil
}

func isSync(c *recording.Change) bool {
	return c.Op == recording.Sync || c.Op == recording.SyncDir || c.Op == recording.SyncAll
}

var (
	linkCopy    = regexp.MustCompile(" " + linking + `\d+/copy`)
	outsideItem = regexp.MustCompile(" /" + recording.Outside + `/(\d+)(/item)?`)
)

var storeNames = strings.NewReplacer(" "+root+"/", " ", " "+root, " the directory")

// DescribeLoss says what a loss of power undid.
func DescribeLoss(lost []string) string {
	text := strings.Join(lost[:min(len(lost), 2)], "; ")
	text = linkCopy.ReplaceAllString(text, " a link")
	text = outsideItem.ReplaceAllString(text, " outside item $1")
	text = storeNames.Replace(text)
	if len(lost) > 2 {
		text += fmt.Sprintf("; and %d more", len(lost)-2)
	}
	return text
}
