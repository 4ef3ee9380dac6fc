package sim

import "math/bits"

// ProcessSet is a set of processes. It holds only the first MaxSet, so only a System
// with no more than that can be reduced.
type ProcessSet uint64

// MaxSet is the capacity of a ProcessSet.
const MaxSet = 64

// Only returns the set of p alone.
func Only(p int) ProcessSet { return 1 << p }

// Has reports whether p is in the set.
func (set ProcessSet) Has(p int) bool { return set&Only(p) != 0 }

// Len returns the number of processes in the set.
func (set ProcessSet) Len() int { return bits.OnesCount64(uint64(set)) }

// Lowest returns the first process of a set that is not empty.
func (set ProcessSet) Lowest() int { return bits.TrailingZeros64(uint64(set)) }

// All yields the processes in order.
func (set ProcessSet) All(yield func(p int) bool) {
	for ; set != 0; set &= set - 1 {
		if !yield(set.Lowest()) {
			return
		}
	}
}
