package launch

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/worker/loop"
	"github.com/batchyard/batchyard/worker/workertest"
)

func TestASlotWaitsForASlowTransactionButNotForOneThatStaysOpen(t *testing.T) {
	for name, c := range map[string]struct {
		lockedFor time.Duration
		winner    string
	}{
		"slow":       {lockedFor: time.Second, winner: "first"},
		"stays open": {lockedFor: lockPatience + time.Second, winner: "second"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newSharingRig(t, "    maxParallel: 1")
			clock, fake := workertest.FakeClock()
			r.launcher.Clock = clock
			r.SubmitAs("first", jobsWithCPU("1"))
			r.SubmitAs("second", jobsWithCPU("1"))

			holder, err := pgx.ConnectConfig(t.Context(), r.db.Config())
			workertest.NoError(t, err)
			defer holder.Close(t.Context())
			_, err = holder.Exec(t.Context(), `BEGIN; SELECT FROM batches WHERE owner = 'first' FOR NO KEY UPDATE`)
			workertest.NoError(t, err)
			for began := clock.Now(); clock.Since(began) < c.lockedFor; fake.Step(5 * loop.LockedWait) {
				r.launchOnce()
			}
			_, err = holder.Exec(t.Context(), `COMMIT`)
			workertest.NoError(t, err)

			r.launchAll()
			r.want(`SELECT coalesce(string_agg(owner, ' '), 'nobody') FROM attempts`, c.winner)
		})
	}
}
