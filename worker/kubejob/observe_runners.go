package kubejob

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

// decideRunners is decide for the attempts of runners. In each decision, a stand-in for
// a job holds the runner's attempt, so that the actions need not tell the two apart.
func (c *Controller) decideRunners(ctx context.Context, group []store.AttemptRef) (decisions, []int64, error) {
	keys, refsByKey := groupByJob(group)
	decided := decisions{}
	victims := map[store.AttemptRef]*batch.Attempt{} // of the jobs that the runners held
	launchBegan := map[store.AttemptRef]time.Time{}  // for the runners whose Job is seen for the first time
	progressed := false

	decide := func(b *batch.Batch, r *batch.Runner, held *batch.Job) batch.FailedStart {
		ref := refsByKey[r.Key][0]

		// The store repeats a transaction that deadlocked, and only its last run counts.
		delete(decided, ref)
		delete(victims, ref)
		if r.Over {
			return batch.FailedStart{}
		}
		if held != nil {
			victims[ref] = held.Current
		}

		attempt := r.Attempt
		before := *attempt
		step, failed := batch.DecideRunner(b, r, held, c.takeObservation(ref, attempt.UID), c.moment())
		standIn := &batch.Job{Key: r.Key, Component: b.Component, Attempt: ref.Number, Phase: attempt.Phase, Current: attempt}
		decided[ref] = decision{Step: step, ref: ref, batch: b, job: standIn, idleRunner: r.Job == nil}
		if before.UID == "" && attempt.UID != "" {
			launchBegan[ref] = r.Claimed
		}
		progressed = progressed || hasProgressed(&before, attempt)
		return failed
	}
	locked, err := c.Store.ObserveRunners(ctx, keys, c.Config().Retention.Attempts, decide)
	if err != nil {
		return nil, nil, err
	}

	// An earlier run of the transaction may have held a batch that the last one found locked.
	maps.DeleteFunc(decided, func(ref store.AttemptRef, _ decision) bool { return slices.Contains(locked, ref.Job.Batch) })

	if progressed {
		c.OnProgress()
	}
	for ref, d := range decided {
		if began, ok := launchBegan[ref]; ok {
			c.Metrics.Launched(d.job.Component, c.Clock.Since(began))
		}
		if victim := victims[ref]; victim != nil && batch.Ended(victim.Phase) {
			c.Metrics.Ended(victim)
		}
		if batch.Ended(d.job.Phase) {
			cause := d.job.Current.Cause
			c.Logger.Debug("runner ended", "batch", d.batch.Name, "runner", ref.JobName, "reason", cause.Reason, "message", cause.Message)
			c.releasing.Add(ref)
		}
	}
	return decided, locked, nil
}
