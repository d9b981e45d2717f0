package store

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestScaleUpSeesASubmitThatIsCommitting(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	draft := draftOf(t, api.BatchScheduleDescription{JobScheduleDescriptions: make([]api.JobScheduleDescription, 1)})
	scaled := make(chan error, 1)
	noError(t, s.write(ctx, func(submit *tx) error {
		noError(t, insertBatches(submit, []*submission{{call: testCall, draft: draft, maxQueued: 2}}))
		go func() { scaled <- s.UpdateBatch(ctx, testCall, s.name, api.BatchUpdate{Count: new(int32(2))}, 2) }()

		// The submit commits only once the scale-up waits for it, or has finished without doing so.
		const blocksAnother = `
			SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))`
		var blocked bool
		for !blocked && len(scaled) == 0 {
			noError(t, submit.each(blocksAnother, nil, []any{&blocked}, func() {}))
		}
		return nil
	}))
	if err := <-scaled; err == nil || !strings.Contains(err.Error(), "maxQueued") {
		t.Errorf("got %v, want a full queue", err)
	}
}
