package batch

import "time"

// due reports whether a deadline has come. A zero deadline never does.
func due(deadline, now time.Time) bool {
	return !deadline.IsZero() && !now.Before(deadline)
}

// earliest gives the earlier of two times, ignoring one that is zero.
func earliest(a, b time.Time) time.Time {
	switch {
	case a.IsZero():
		return b
	case !b.IsZero() && b.Before(a):
		return b
	default:
		return a
	}
}

// latest gives the later of two times.
func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// timeText gives a time as messages and the API write it.
func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339) }
