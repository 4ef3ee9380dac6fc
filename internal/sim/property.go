package sim

import (
	"math/bits"
	"slices"
)

// Property is something that a World evaluates in its states.
type Property struct {
	Name string
	// Meaning is a sentence, if that of the guarantee of this name does not suit the subject.
	Meaning string
	When    When
	// Inapplicable says why the settings cannot put it to the test, if they cannot.
	Inapplicable string
	// IfUntested says why a search showed nothing, if no state put it to the test.
	IfUntested string
}

// When says which states must meet a property.
type When uint8

const (
	// Always is a safety property: no state that it applies to may break it.
	Always When = iota
	// Sometimes guards against a vacuous pass. A state meets it by listing it as
	// tested, and unless some state does, no other property holds.
	Sometimes
	// Premise is Sometimes, but without it violations mean nothing either.
	Premise
)

// PropertySet is a set of a System's properties.
type PropertySet uint32

// PropertiesNamed returns the set of those in the list that have these names.
func PropertiesNamed(list []Property, names ...string) (set PropertySet) {
	for i, p := range list {
		if slices.Contains(names, p.Name) {
			set |= 1 << i
		}
	}
	return set
}

// Names returns those of the set's properties, in the order of the list.
func (set PropertySet) Names(list []Property) (names []string) {
	for i := range set.All {
		names = append(names, list[i].Name)
	}
	return names
}

// Index returns that of the set's first property.
func (set PropertySet) Index() int { return bits.TrailingZeros32(uint32(set)) }

// All yields the index of each property in the set, and the set of it alone.
func (set PropertySet) All(yield func(int, PropertySet) bool) {
	for ; set != 0; set &= set - 1 {
		if !yield(set.Index(), set&-set) {
			return
		}
	}
}

// Evaluation is a World's finding on one state.
type Evaluation struct {
	Phase int
	// Tested properties apply to this state; Broken ones fail in it.
	Tested, Broken PropertySet
	// View identifies what the oracle sees of the store.
	View [2]uint64
}
