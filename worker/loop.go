package worker

import (
	"context"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/client-go/util/workqueue"

	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
)

const (
	// idle is how long a loop waits for a signal before it looks anyway.
	idle = 2 * time.Second
	// retryAfter spaces the tries of a step that failed.
	retryAfter = time.Second
)

type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// A step does a bounded piece of work, and says how long to wait for a signal before the next.
type step func(context.Context) (time.Duration, error)

// drain repeats do at once for as long as it reports more work.
func drain(do func(context.Context) (bool, error)) step {
	return func(ctx context.Context) (time.Duration, error) {
		if more, err := do(ctx); more || err != nil {
			return 0, err
		}
		return idle, nil
	}
}

type loop struct {
	name    string
	topics  store.Topic
	due     signal
	step    step
	gathers func() bool // whether it may slow down with a busy cluster; nil is never
}

// newPace lets a quiet loop answer a signal at once, and makes a busy one gather its work.
func newPace() *rate.Limiter { return rate.NewLimiter(rate.Every(quickestPace), 8) }

const quickestPace, slowestPace = 50 * time.Millisecond, 500 * time.Millisecond

// keepPace slows a loop by a millisecond for each recent sighting. A transaction costs
// as much as ten of its rows, and a cluster that busy takes far longer than the pause.
func (t *term) keepPace(pace *rate.Limiter) {
	pace.SetLimit(rate.Every(min(max(quickestPace, time.Duration(t.sightings.recentNews())*time.Millisecond), slowestPace)))
}

func (t *term) repeat(ctx context.Context, l loop) {
	raised, stop := t.Store.Subscribe(l.topics)
	t.loops.Go(func() {
		defer stop()
		pace, failing := newPace(), false
		for ctx.Err() == nil {
			wait, err := l.step(ctx)
			if err != nil && (!failing || !store.Unavailable(err)) { // an outage is logged once
				t.failed(ctx, l.name, err)
			}
			if failing = err != nil; failing {
				timing.Sleep(ctx, retryAfter)
			} else if wait > 0 {
				select {
				case <-ctx.Done():
				case <-raised:
				case <-l.due:
				case <-time.After(wait):
				}
				if pace.SetLimit(rate.Every(quickestPace)); l.gathers != nil && l.gathers() {
					t.keepPace(pace)
				}
				_ = pace.Wait(ctx) // fails only when ctx ends
			}
		}
	})
}

// maxGroup is how many attempts share a transaction.
const maxGroup = 200

// takeGroup waits for a key and takes those queued with it. It returns none once the term is over.
func (t *term) takeGroup(ctx context.Context, queue workqueue.TypedDelayingInterface[store.AttemptRef], pace *rate.Limiter) (group []store.AttemptRef) {
	t.keepPace(pace)
	for len(group) == 0 || len(group) < maxGroup && queue.Len() > 0 {
		ref, over := queue.Get()
		if over || len(group) == 0 && queue.Len() < maxGroup && pace.Wait(ctx) != nil || ctx.Err() != nil {
			return nil
		}
		group = append(group, ref)
	}
	return group
}
