package faultfs

import (
	"errors"
	"fmt"
)

// maxUnsynced bounds the survivors, whose number grows with its square.
const maxUnsynced = 200

// Survivor is one state in which a power loss could leave the store.
type Survivor struct {
	Lost []string // the unsynced changes that were undone, such as "data of /out/f"
	FS   *FS      // the store after power returns
}

// PowerLosses returns what losing power now could leave, the smallest loss first,
// and leaves f as it is. It needs [Local], and an earlier [FS.Settle] from which
// to count. If every is false there were too many, and it chose the losses of
// all changes from some point on, plus at most one earlier change.
func (f *FS) PowerLosses() (survivors []Survivor, every bool, err error) {
	s := f.lock("PowerLosses")
	defer s.mu.Unlock()
	if !s.tree.KeepsJournal() {
		return nil, false, errors.New("faultfs: PowerLosses needs the Local store and an earlier call of Settle")
	}
	unsynced := s.tree.Unsynced()
	if len(unsynced) > maxUnsynced {
		return nil, false, fmt.Errorf("faultfs: PowerLosses takes at most %d unsynced changes, and there are %d", maxUnsynced, len(unsynced))
	}
	losses, every := s.tree.PowerLosses()
	for _, lost := range losses {
		survivor := Survivor{FS: standalone(s.tree.Lose(lost))}
		for _, i := range lost {
			survivor.Lost = append(survivor.Lost, unsynced[i])
		}
		survivors = append(survivors, survivor)
	}
	return survivors, every, nil
}
