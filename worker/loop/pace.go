package loop

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/batchyard/batchyard/internal/timing"
)

const (
	// shortestPause and longestPause bound the time between the steps of a loop that is woken without end.
	shortestPause = 50 * time.Millisecond
	longestPause  = 500 * time.Millisecond
	// pausePerChange lengthens the pause for each recent change in the cluster.
	pausePerChange = time.Millisecond
	// stepsWithoutPause is how many steps a loop that has been quiet may take at once.
	stepsWithoutPause = 8
)

// An Activity tells about how many Jobs and pods have changed in the last two seconds.
type Activity func() float64

// A pace lets a quiet loop answer at once, and makes a busy one gather its work.
//
// A transaction costs as much as ten of its rows, so few large ones are cheaper
// than many small ones. The pause is longest at about 250 changes a second. A
// cluster that busy takes far longer than that over each job, so nobody misses the time.
type pace struct {
	clock    timing.Clock
	activity Activity // nil keeps the shortest pause
	limiter  *rate.Limiter
}

func newPace(clock timing.Clock, activity Activity) *pace {
	return &pace{
		clock:    clock,
		activity: activity,
		limiter:  rate.NewLimiter(rate.Every(shortestPause), stepsWithoutPause),
	}
}

// pauseFor gives the time between steps after that many recent changes.
func pauseFor(changes float64) time.Duration {
	pause := time.Duration(changes) * pausePerChange
	return min(max(pause, shortestPause), longestPause)
}

// adjust sets the pause by how busy the cluster is.
func (p *pace) adjust() {
	if p.activity != nil {
		p.limiter.SetLimitAt(p.clock.Now(), rate.Every(pauseFor(p.activity())))
	}
}

// wait returns when the next step may begin, or ctx has ended.
func (p *pace) wait(ctx context.Context) {
	now := p.clock.Now()
	delay := p.limiter.ReserveN(now, 1).DelayFrom(now)
	if delay > 0 {
		p.clock.Sleep(ctx, delay)
	}
}
