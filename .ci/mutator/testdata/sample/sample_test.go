package sample

import "testing"

func TestClamp(t *testing.T) {
	t.Run("on", func(t *testing.T) {
		if clamp(5, 3, true) != 3 || clamp(3, 3, true) != 3 {
			t.Fail()
		}
	})
	t.Run("off", func(t *testing.T) {
		if clamp(5, 3, false) != 5 {
			t.Fail()
		}
	})
}

func TestDiscard(t *testing.T) {
	if s := new(store); s.Discard() != nil || s.discarded != 1 {
		t.Fail()
	}
}
