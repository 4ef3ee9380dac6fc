package inspect

// Margins for comparing times, in seconds.
const (
	// sameTime is how far apart two times can be without showing an order. A
	// copy of a directory gets nearly equal times, in no useful order.
	sameTime = 2
	// longBefore is the margin for a verdict of safe.
	longBefore = 60 * 60
)

// span is the range of some entries' times. It is zero if the listing has none.
type span struct{ oldest, newest int64 }

func (s *span) add(time int64) {
	if time <= 0 {
		return
	}
	if s.oldest == 0 || time < s.oldest {
		s.oldest = time
	}
	s.newest = max(s.newest, time)
}

// before reports whether times a and b are known, and a is clearly the earlier.
func before(a, b int64) bool { return a > 0 && b > 0 && b-a > sameTime }
