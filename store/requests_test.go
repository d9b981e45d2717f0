package store

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestScaleUpSeesASubmitThatIsCommitting(t *testing.T) {
	t.Parallel()
	s, ctx := newLedStore(t, api.JobScheduleDescription{}), t.Context()
	scaled := make(chan error, 1)
	noError(t, s.write(ctx, func(submit *tx) error {
		noError(t, insertBatches(submit, []*submission{{call: testCall, maxQueued: 2,
			draft: draftOf(t, api.BatchScheduleDescription{JobScheduleDescriptions: make([]api.JobScheduleDescription, 1)})}}))
		go func() { scaled <- s.UpdateBatch(ctx, testCall, s.name, api.BatchUpdate{Count: new(int32(2))}, 2) }()
		for blocked := false; !blocked && len(scaled) == 0; {
			err := submit.each(`SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))`,
				nil, []any{&blocked}, func() {})
			noError(t, err)
		}
		return nil
	}))
	if err := <-scaled; err == nil || !strings.Contains(err.Error(), "maxQueued") {
		t.Errorf("got %v, want a full queue", err)
	}
}
