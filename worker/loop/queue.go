package loop

import (
	"context"

	"k8s.io/client-go/util/workqueue"

	"github.com/batchyard/batchyard/internal/timing"
)

// maxGroup is how many keys are handed out together, and so share a transaction.
const maxGroup = 200

// A Queue holds the keys that need another look, each once.
//
// A key that has been taken is not handed out again until Done is called for it,
// however often it is added meanwhile. So no two goroutines work on one key.
type Queue[Key comparable] struct {
	workqueue.TypedDelayingInterface[Key]
	pace *pace
}

// NewQueue makes a queue that shuts down when ctx ends.
func NewQueue[Key comparable](ctx context.Context, clock timing.Clock, activity Activity) *Queue[Key] {
	keys := workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[Key]{
		Clock: clock.WithTickerAndDelayedExecution,
	})
	context.AfterFunc(ctx, keys.ShutDown)
	return &Queue[Key]{TypedDelayingInterface: keys, pace: newPace(clock, activity)}
}

// TakeGroup waits for a key, and takes it with those that have gathered behind it.
// It returns nil once ctx has ended. Only one goroutine may call it.
func (q *Queue[Key]) TakeGroup(ctx context.Context) []Key {
	q.pace.adjust()
	first, shutDown := q.Get()
	if shutDown {
		return nil
	}
	// A full group has nothing to gain by waiting.
	if q.Len() < maxGroup {
		q.pace.wait(ctx)
	}

	group := []Key{first}
	for len(group) < maxGroup && q.Len() > 0 {
		key, shutDown := q.Get()
		if shutDown {
			return nil
		}
		group = append(group, key)
	}
	if ctx.Err() != nil {
		return nil
	}
	return group
}
