package explore

import "github.com/commitcheck/commitcheck/internal/sim"

// hashSet is the set of visited states under hash compaction (Wolper and Leroy):
// it keeps a 128-bit hash of each, in one flat table that the garbage collector
// need not scan. With each goes the intersection of the sleep sets with which it
// was reached. Any number of goroutines may call covers while none adds.
type hashSet struct {
	slots []slot
	size  int
}

type slot struct {
	key [2]uint64
	// awake is the complement of those asleep, so that only an empty slot has none.
	awake sim.ProcessSet
}

const slotBytes = 24

func (h *hashSet) slot(key [2]uint64) *slot {
	mask := uint64(len(h.slots) - 1)
	for i := key[0] & mask; ; i = (i + 1) & mask {
		if s := &h.slots[i]; s.key == key || s.awake == 0 {
			return s
		}
	}
}

// covers reports whether key has been added with no others asleep than these.
func (h *hashSet) covers(key [2]uint64, asleep sim.ProcessSet) bool {
	return h.slots != nil && ^asleep&^h.slot(key).awake == 0
}

// add reports whether the state must be expanded: it is new, or some process is
// awake in it for the first time. It also returns those that have always slept.
func (h *hashSet) add(key [2]uint64, asleep sim.ProcessSet) (always sim.ProcessSet, isNew bool) {
	if 10*h.size >= 7*len(h.slots) {
		old := h.slots
		h.slots = make([]slot, max(64, 2*len(old)))
		for _, s := range old {
			if s.awake != 0 {
				*h.slot(s.key) = s
			}
		}
	}
	s := h.slot(key)
	before := s.awake
	if before == 0 {
		h.size++
	}
	*s = slot{key, before | ^asleep}
	return ^s.awake, s.awake != before
}
