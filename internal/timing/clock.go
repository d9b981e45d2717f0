package timing

import (
	"context"
	"time"

	"k8s.io/utils/clock"
)

// A Clock tells the time and waits. Code that is given one can be tested on a
// clock that the test moves, from k8s.io/utils/clock/testing.
type Clock struct {
	clock.WithTickerAndDelayedExecution
}

// RealClock is the machine's own.
func RealClock() Clock {
	return Clock{clock.RealClock{}}
}

// Until is time.Until by this clock.
func (c Clock) Until(t time.Time) time.Duration {
	return t.Sub(c.Now())
}

// Sleep waits for d, and reports whether it passed before the context ended.
func (c Clock) Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-c.After(d):
		return ctx.Err() == nil
	}
}

// Sleep is Clock.Sleep on the real clock.
func Sleep(ctx context.Context, d time.Duration) bool {
	return RealClock().Sleep(ctx, d)
}
