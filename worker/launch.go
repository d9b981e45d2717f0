package worker

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/internal/allocate"
)

const (
	// maxClaim is how many attempts one transaction commits.
	maxClaim = 200
	// eagerAfter is how long free room near maxStarting may wait for more to join it.
	eagerAfter = 2 * time.Second
	launchPoll = 500 * time.Millisecond
)

// launcher hands free slots to queued jobs. It is the only loop that takes
// slots, so the usage that it reads cannot grow before its claim commits.
func (t *term) launcher() step {
	var allocator allocate.Allocator
	var lastEager time.Time
	return func(ctx context.Context) (time.Duration, error) {
		if t.clusterDown() {
			return idle, nil
		}
		limits := t.Config().Limits()
		usage, lanes, err := t.leader.Contenders(ctx, limits, maxClaim)
		if err != nil {
			return 0, err
		}
		eager := time.Since(lastEager) >= eagerAfter
		grants := allocator.Allocate(limits, &usage, lanes, maxClaim, eager)
		if len(grants) == 0 {
			return launchPoll, nil
		}
		if eager {
			lastEager = time.Now()
		}
		claimed, err := t.leader.Claim(ctx, grants)
		for _, ref := range claimed {
			t.sightings.follow(ref)
			t.observing.Add(ref)
		}
		return 0, err
	}
}
