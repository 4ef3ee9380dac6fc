// Package sample has a mutant of each kind.
package sample

type store struct{ discarded int }

func (s *store) Discard() error {
	s.discarded++
	return nil
}

func clamp(n, limit int, on bool) int {
	if on &&
		n > limit {
		return limit - 1 + 1
	}
	return n
}

func untested(s *store) bool { return s.Discard() == nil }
