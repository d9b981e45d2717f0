package store

import (
	"context"
	"time"
)

// reapStep bounds the rows that one statement deletes, so that a clean-up holds its locks briefly.
const reapStep = 2000

// Reap deletes some rows of removed jobs and batches that have nothing left in
// the cluster, and reports whether it found any.
func (l *Leader) Reap(ctx context.Context) (found bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		jobs, err := deleteRemovedJobs(t)
		found = jobs > 0
		if err != nil {
			return err
		}
		batches, err := lockRemovedBatches(t)
		if err != nil || len(batches) == 0 {
			return err
		}
		found = true
		return deleteBatchRows(t, batches)
	})
	return found, err
}

// deleteRemovedJobs deletes some jobs that were removed one by one, and counts them. A job stays until its
// attempts are released and its dependants are up to date. Nothing changes it after that, so its batch needs no lock.
func deleteRemovedJobs(t *tx) (int, error) {
	return t.exec(`
		DELETE FROM jobs
		WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM jobs j
			WHERE removed AND NOT untold
				AND NOT EXISTS (SELECT FROM attempts a WHERE (a.batch, a.seq) = (j.batch, j.seq) AND NOT a.released)
			LIMIT $1
		))`,
		reapStep)
}

// lockRemovedBatches gives the keys of some removed batches that neither the cluster nor the notifier needs any more.
func lockRemovedBatches(t *tx) ([]int64, error) {
	return column[int64](t, `
		SELECT key FROM batches b
		WHERE removed
			AND NOT EXISTS (SELECT FROM attempts WHERE batch = b.key AND NOT released)
			AND `+notifierDoneWithBatch+`
		ORDER BY key
		LIMIT $1
		FOR UPDATE SKIP LOCKED`,
		chunk)
}

// deleteBatchRows empties the batches' large tables a step at a time. The batches' own
// rows go last, so that the next call finds them again if anything is left.
func deleteBatchRows(t *tx, batches []int64) error {
	for _, table := range []string{"jobs", "specs", "job_dependencies"} {
		deleted, err := t.exec(`
			DELETE FROM `+table+`
			WHERE ctid = ANY (ARRAY(SELECT ctid FROM `+table+` WHERE batch = ANY ($1) LIMIT $2))`,
			batches, reapStep)
		if err != nil || deleted == reapStep {
			return err
		}
	}
	t.queue(`DELETE FROM lanes WHERE batch = ANY ($1)`, batches)
	t.queue(`DELETE FROM batches WHERE key = ANY ($1)`, batches)
	return nil
}

// Expire removes some batches that ended longer ago than keep, and reports whether there may be more.
// Reap deletes their rows later.
func (l *Leader) Expire(ctx context.Context, keep time.Duration) (more bool, err error) {
	err = l.edit(ctx, func(e *edit) error {
		cutoff := e.now.Add(-keep)
		keys, err := column[int64](e.tx, `
			SELECT key FROM batches
			WHERE ended < $1 AND NOT removed
			ORDER BY ended
			LIMIT $2`,
			cutoff, chunk)
		more = len(keys) == chunk
		if err != nil {
			return err
		}
		if err := e.lock(keys); err != nil {
			return err
		}
		for _, b := range e.batches {
			// A batch may have been restarted between the query and the lock.
			if !b.Ended.IsZero() && b.Ended.Before(cutoff) {
				b.Remove()
			}
		}
		return nil
	})
	return more, err
}

// Trim deletes some expired idempotency keys and deleted ids, and some changes
// older than keep. It reports whether there may be more.
func (l *Leader) Trim(ctx context.Context, keep time.Duration) (more bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		keys, err := trimIdempotencyKeys(t)
		if err != nil {
			return err
		}
		ids, err := trimDeletedIDs(t)
		if err != nil {
			return err
		}
		changes, err := trimChanges(t, t.now.Add(-keep))
		more = keys == reapStep || ids == reapStep || changes == reapStep
		return err
	})
	return more, err
}

// trimIdempotencyKeys deletes some of those that have expired, and counts them.
func trimIdempotencyKeys(t *tx) (int, error) {
	return t.exec(`
		DELETE FROM idempotency_keys
		WHERE ctid = ANY (ARRAY(SELECT ctid FROM idempotency_keys WHERE created < $1 LIMIT $2))`,
		t.now.Add(-keyLifetime), reapStep)
}

// trimDeletedIDs deletes some of those that have expired, and counts them.
func trimDeletedIDs(t *tx) (int, error) {
	return t.exec(`
		DELETE FROM deleted_ids
		WHERE ctid = ANY (ARRAY(SELECT ctid FROM deleted_ids WHERE deleted < $1 LIMIT $2))`,
		t.now.Add(-deletedIDLifetime), reapStep)
}

// trimChanges deletes some changes from before the cutoff that the notifier has passed, and counts them.
// It takes only the lowest positions and records the last, so that a reader can tell that it has missed some.
func trimChanges(t *tx, cutoff time.Time) (deleted int, err error) {
	err = t.scanRow(`
		WITH last AS (
			SELECT max(position) AS position
			FROM (SELECT position, sequenced FROM changes ORDER BY position LIMIT $2) c
			WHERE sequenced < $1 AND position <= `+lastNotified+`
		), gone AS (
			DELETE FROM changes
			WHERE position <= (SELECT position FROM last)
			RETURNING 1
		)
		UPDATE feed SET trimmed = last.position
		FROM last
		WHERE last.position IS NOT NULL
		RETURNING (SELECT count(*) FROM gone)`,
		[]any{cutoff, reapStep}, &deleted)
	return deleted, err
}
