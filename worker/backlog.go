package worker

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/store"
)

// carryBacklog starts the loops that change queued jobs. They need no cluster.
func (t *term) carryBacklog(ctx context.Context) {
	for name, step := range map[string]step{
		"apply batch-wide requests": drain(t.leader.ApplyRequests),
		"follow job dependencies":   drain(t.leader.FollowJobDependencies),
		"follow batch dependencies": drain(t.leader.FollowBatchDependencies),
		"end restart backoffs":      t.endBackoffs,
	} {
		t.repeat(ctx, loop{name: name, topics: store.TopicBacklog, step: step})
	}
}

func (t *term) endBackoffs(ctx context.Context) (time.Duration, error) {
	next, err := t.leader.EndBackoffs(ctx)
	if next.IsZero() {
		return idle, err
	}
	return min(idle, time.Until(next)), err
}
