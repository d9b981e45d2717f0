package worker

import (
	"context"

	"github.com/batchyard/batchyard/store"
)

// reap starts the loops that take old and removed rows out of the store.
func (t *term) reap(ctx context.Context) {
	t.repeat(ctx, loop{name: "reap removed rows", topics: store.TopicRemoved, step: drain(t.leader.Reap)})
	t.repeat(ctx, loop{name: "expire finished batches", step: drain(func(ctx context.Context) (bool, error) {
		return t.leader.Expire(ctx, t.Config().Retention.FinishedFor)
	})})
	t.repeat(ctx, loop{name: "trim changes and keys", step: drain(func(ctx context.Context) (bool, error) {
		return t.leader.Trim(ctx, t.Config().Retention.EventsFor)
	})})
}
