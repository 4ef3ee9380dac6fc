package committer

import (
	"cmp"
	"slices"
	"unicode/utf16"
)

// Spark replaces partitions in the iteration order of Scala 2.13's sets. That
// order decides what a crash leaves, and which of two nested partitions is lost.

// smallSetSize is the size up to which an immutable set keeps insertion order.
const smallSetSize = 4

func javaHash(s string) (h uint32) {
	for _, unit := range utf16.Encode([]rune(s)) {
		h = 31*h + uint32(unit)
	}
	return h
}

// scalaMutableSetOrder orders values as a mutable.HashSet of 16 buckets does. A
// set that has outgrown them is past smallSetSize, where this order is lost.
func scalaMutableSetOrder(values []string) []string {
	spread := func(s string) int32 {
		h := javaHash(s)
		return int32(h ^ h>>16)
	}
	return slices.SortedStableFunc(slices.Values(values), func(a, b string) int {
		x, y := spread(a), spread(b)
		return cmp.Or(cmp.Compare(x&15, y&15), cmp.Compare(x, y))
	})
}

// scalaSetOrder orders distinct values as an immutable Set built from them does.
func scalaSetOrder(values []string) []string {
	if len(values) <= smallSetSize {
		return values
	}
	return appendTrie(nil, values, 0)
}

// appendTrie walks a hash trie of 32 slots a level: first the values that have
// a slot to themselves, then the subtrees.
func appendTrie(order, values []string, shift uint) []string {
	if shift >= 32 { // equal hashes
		return append(order, values...)
	}
	var slots [32][]string
	for _, v := range values {
		h := javaHash(v)
		h += ^(h << 9)
		h ^= h >> 14
		h += h << 4
		h ^= h >> 10
		slots[h>>shift&31] = append(slots[h>>shift&31], v)
	}
	for _, slot := range slots {
		if len(slot) == 1 {
			order = append(order, slot[0])
		}
	}
	for _, slot := range slots {
		if len(slot) > 1 {
			order = appendTrie(order, slot, shift+5)
		}
	}
	return order
}
