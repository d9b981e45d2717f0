package store

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

func TestReaperAndTrimWaitForTheNotifier(t *testing.T) {
	t.Parallel()
	s, ctx := newLedStore(t, api.JobScheduleDescription{}), t.Context()
	must := func(_ bool, err error) { t.Helper(); noError(t, err) }
	expectAfterCleanUp := func(want string) {
		t.Helper()
		must(s.leader.Reap(ctx))
		must(s.leader.Trim(ctx, -batch.WebhookPatience))
		var got string
		noError(t, s.requests.QueryRow(ctx, `SELECT format('%s jobs, %s changes, %s deliveries',
			(SELECT count(*) FROM jobs), (SELECT count(*) FROM changes), (SELECT count(*) FROM deliveries))`).Scan(&got))
		if got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	noError(t, s.leader.SetNotified(ctx, []string{testCall.Component}))
	noError(t, s.DeleteBatch(ctx, testCall, s.name))
	expectAfterCleanUp("1 jobs, 0 changes, 0 deliveries")

	must(s.leader.Sequence(ctx))
	expectAfterCleanUp("1 jobs, 2 changes, 0 deliveries")

	must(s.leader.Notify(ctx, func(string) []batch.StatusRule { return nil }))
	expectAfterCleanUp("0 jobs, 0 changes, 2 deliveries")
}
