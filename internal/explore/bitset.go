package explore

import "slices"

// bitset is a set of small numbers. Only set, add and remove change one in place.
type bitset []uint64

func (b bitset) with(bit int) bitset {
	one := make(bitset, bit/64+1)
	one.set(bit)
	return b.union(one)
}

func (b bitset) set(bit int) { b[bit/64] |= 1 << (bit % 64) }

func (b bitset) covers(o bitset) bool {
	for i, word := range o {
		if i < len(b) && word&^b[i] != 0 || i >= len(b) && word != 0 {
			return false
		}
	}
	return true
}

func (b bitset) union(o bitset) bitset {
	if b.covers(o) {
		return b
	}
	if o.covers(b) {
		return o
	}
	sum := make(bitset, max(len(b), len(o)))
	sum.add(b)
	sum.add(o)
	return sum
}

func (b bitset) without(o bitset) bitset {
	rest := slices.Clone(b)
	rest.remove(o)
	return rest
}

func (b bitset) remove(o bitset) {
	for i := range min(len(b), len(o)) {
		b[i] &^= o[i]
	}
}

func (b bitset) meets(o bitset) bool {
	for i := range min(len(b), len(o)) {
		if b[i]&o[i] != 0 {
			return true
		}
	}
	return false
}

func (b bitset) add(o bitset) {
	for i, word := range o {
		b[i] |= word
	}
}
