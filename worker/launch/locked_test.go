package launch

import (
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/worker/workertest"
)

const attemptsByOwner = `
	SELECT coalesce(string_agg(owner || ' ' || n, ', ' ORDER BY owner), 'none')
	FROM (SELECT owner, count(*) AS n FROM attempts GROUP BY owner) counted`

func alike(jobs int) []api.JobScheduleDescription {
	return jobsWithCPU(slices.Repeat([]string{"1"}, jobs)...)
}

// launchWhileLocked launches for a while, as a transaction holds the batches of the owner "locked".
func (r *sharingRig) launchWhileLocked(length time.Duration) {
	holder, err := pgx.ConnectConfig(r.t.Context(), r.db.Config())
	workertest.NoError(r.t, err)
	defer holder.Close(r.t.Context())

	_, err = holder.Exec(r.t.Context(), `BEGIN; SELECT FROM batches WHERE owner = 'locked' FOR NO KEY UPDATE`)
	workertest.NoError(r.t, err)
	for began := r.clock.Now(); r.clock.Since(began) < length; r.clock.Step(50 * time.Millisecond) {
		r.launchOnce()
	}
	_, err = holder.Exec(r.t.Context(), `COMMIT`)
	workertest.NoError(r.t, err)
}

func TestTwoBriefLocksThatAreFarApartCostABatchNoSlot(t *testing.T) {
	r := newSharingRig(t, "    maxParallel: 1")
	r.SubmitAs("locked", alike(1))
	r.SubmitAs("other", alike(1))
	r.launchWhileLocked(briefLock / 2)
	r.clock.Step(2 * lockPatience)
	r.launchWhileLocked(briefLock / 2)
	r.launchAll()
	r.want(attemptsByOwner, "locked 1")
}

func TestABatchThatIsLockedWithShortGapsLeavesNoSlotIdleForLong(t *testing.T) {
	r := newSharingRig(t, "    maxParallel: 1")
	r.SubmitAs("locked", alike(1))
	r.SubmitAs("other", alike(1))
	for range 6 {
		r.launchWhileLocked(lockPatience / 5)
		r.launchOnce()
	}
	r.want(`SELECT count(*)::text FROM attempts`, "1")
}

func TestALockedBatchKeepsOnlyItsOwnSlotsAndOnlyForAWhile(t *testing.T) {
	const slow = time.Second
	const staysOpen = lockPatience + time.Second
	for name, c := range map[string]struct {
		config        string
		lockedBatches []int // the jobs of each; they have a higher priority than the other batch's 30 jobs
		lockedFor     time.Duration
		meanwhile     string
		afterwards    string
	}{
		"the only slot": {
			config: "    maxParallel: 1", lockedBatches: []int{1}, lockedFor: slow,
			meanwhile: "none", afterwards: "locked 1",
		},
		"more than half of the slots": {
			config: "    maxParallel: 20", lockedBatches: []int{12}, lockedFor: slow,
			meanwhile: "other 8", afterwards: "locked 12, other 8",
		},
		"the overall limit": {
			config: "maxParallel: 20", lockedBatches: []int{12}, lockedFor: slow,
			meanwhile: "other 8", afterwards: "locked 12, other 8",
		},
		"a budget": {
			config: "    budget: {cpu: 20}", lockedBatches: []int{12}, lockedFor: slow,
			meanwhile: "other 8", afterwards: "locked 12, other 8",
		},
		"more than one claim takes": {
			lockedBatches: []int{maxClaim + 50}, lockedFor: slow,
			meanwhile: "other 30", afterwards: "locked 250, other 30",
		},
		"more batches than one read takes": {
			lockedBatches: slices.Repeat([]int{1}, maxClaim), lockedFor: slow,
			meanwhile: "other 30", afterwards: "locked 200, other 30",
		},
		"a transaction that stays open": {
			config: "    maxParallel: 1", lockedBatches: []int{1}, lockedFor: staysOpen,
			meanwhile: "other 1", afterwards: "other 1",
		},
		"one that holds many batches": {
			config: "    maxParallel: 1", lockedBatches: slices.Repeat([]int{1}, 20), lockedFor: staysOpen,
			meanwhile: "other 1", afterwards: "other 1",
		},
		"one that ends after all": {
			config: "    maxParallel: 40", lockedBatches: []int{20}, lockedFor: staysOpen,
			meanwhile: "other 30", afterwards: "locked 10, other 30",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newSharingRig(t, c.config)
			for _, jobs := range c.lockedBatches {
				r.SubmitAs("locked", alike(jobs))
			}
			r.exec(`UPDATE batches SET priority = 1; UPDATE lanes SET priority = 1`)
			r.SubmitAs("other", alike(30))

			r.launchWhileLocked(c.lockedFor)
			r.want(attemptsByOwner, c.meanwhile)

			r.clock.Step(retryEvery)
			r.launchAll()
			r.want(attemptsByOwner, c.afterwards)
		})
	}
}
