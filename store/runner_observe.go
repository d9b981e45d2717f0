package store

import (
	"context"

	"github.com/batchyard/batchyard/internal/batch"
)

// A RunnerDecision applies batch.DecideRunner to a runner and the job that it holds, and returns its second result.
type RunnerDecision func(b *batch.Batch, r *batch.Runner, held *batch.Job) batch.FailedStart

// ObserveRunners is Observe for runners. Of each job that it ends and that repeats for ever, it keeps keepAttempts attempts.
func (l *Leader) ObserveRunners(
	ctx context.Context, keys []batch.JobKey, keepAttempts int, decide RunnerDecision,
) (locked []int64, err error) {
	batches, _ := splitJobKeys(keys)
	return l.editFree(ctx, batches, func(e *edit) error {
		e.keepAttempts = keepAttempts
		runners, err := e.loadRunnersByKeys(true, keys)
		if err != nil {
			return err
		}
		if err := e.loadHeldJobs(runners); err != nil {
			return err
		}

		failedInLane := map[laneKey]int{}
		for _, r := range runners {
			failed := decide(e.byKey[r.Key.Batch].Batch, r, e.heldBy(r))
			if failed.Jobs == 0 {
				continue
			}
			// The jobs that earlier runners have failed are still queued in the table, and are read again.
			lane := laneKey{batch: r.Key.Batch, shape: r.Shape}
			failedInLane[lane] += failed.Jobs
			if err := e.failQueued(r, failed, int32(failedInLane[lane])); err != nil {
				return err
			}
		}
		return nil
	})
}

// failQueued fails jobs among the first few of the lane of a runner that could not start.
func (e *edit) failQueued(r *batch.Runner, failed batch.FailedStart, among int32) error {
	b := e.byKey[r.Key.Batch]
	if b.Removed || b.HoldsJobs() {
		return nil
	}
	lane := laneKey{batch: b.Key, shape: r.Shape}
	queued, err := e.loadQueued(map[laneKey]int32{lane: among})
	if err != nil {
		return err
	}
	specs, err := loadSpecSummaries(e.tx, queued[lane])
	if err != nil {
		return err
	}
	revision, err := e.store.revision(e.tx, b.Revision)
	if err != nil {
		return err
	}

	for _, j := range queued[lane] {
		settings := specs.effectiveSettings(revision, j, j.Overrides)
		if failed.Jobs > 0 && failed.Covers(r, j, settings, e.now) {
			failed.Jobs--
			j.FailForRunner(b.Batch, r, revision.AttemptPolicy(settings), failed.Cause, e.now)
		}
	}
	return nil
}
