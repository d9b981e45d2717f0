package store

import (
	"context"
	"slices"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
)

// reapStep bounds the rows that one statement deletes, so that a clean-up holds its locks briefly.
const reapStep = 2000

// jobCanBeReaped is the condition that the job j was removed by itself, its attempts are released
// and its dependants are up to date. Nothing changes it after that, so its batch needs no lock.
const jobCanBeReaped = `
	j.removed AND NOT j.untold
	AND NOT EXISTS (SELECT FROM attempts a WHERE a.batch = j.batch AND a.seq = j.seq AND NOT a.released OFFSET 0)`

// batchCanBeReaped is the condition that the batch b was removed, and neither the cluster nor the notifier needs it.
const batchCanBeReaped = `
	b.removed
	AND NOT EXISTS (SELECT FROM attempts WHERE batch = b.key AND NOT released OFFSET 0)
	AND ` + notifierDoneWithBatch

// ReapJobs deletes some rows of the batches' jobs that were removed one by one.
// It needs no lock on a batch, so it reports none as locked.
func (l *Leader) ReapJobs(ctx context.Context, batches []int64) (locked []int64, err error) {
	return nil, l.write(ctx, func(t *tx) error {
		jobs, err := jobKeys(t, `
			SELECT removed.*
			FROM batches b, LATERAL (
				SELECT batch, seq FROM jobs j
				WHERE component = b.component AND batch = b.key AND `+jobCanBeReaped+`
				LIMIT $2) removed
			WHERE b.key = ANY ($1)`,
			batches, shareOf(reapStep, len(batches)))
		if err != nil {
			return err
		}
		// These would go with their jobs, but one job may have thousands.
		for _, table := range []string{"outputs", "attempts"} {
			deleted, err := deleteSomeRowsOfJobs(t, table, jobs)
			if err != nil || deleted == reapStep {
				return err
			}
		}
		t.queue(`
			DELETE FROM jobs j
			USING unnest($1::bigint[], $2::integer[]) k (batch, seq)
			WHERE (j.batch, j.seq) = (k.batch, k.seq)`,
			keyArrays(jobs)...)
		return nil
	})
}

// deleteSomeRowsOfJobs deletes up to reapStep of the jobs' rows in a table, and counts them.
func deleteSomeRowsOfJobs(t *tx, table string, jobs []batch.JobKey) (int, error) {
	return t.exec(`
		DELETE FROM `+table+`
		WHERE ctid = ANY (ARRAY(
			SELECT r.ctid
			FROM unnest($1::bigint[], $2::integer[]) k (batch, seq),
				LATERAL (SELECT ctid FROM `+table+` WHERE batch = k.batch AND seq = k.seq OFFSET 0) r
			LIMIT $3))`,
		append(keyArrays(jobs), reapStep)...)
}

// ReapBatches deletes some rows of removed batches, with a share for each. A batch's own row goes
// last, so that it is found again while anything is left. A batch that it cannot take now counts as
// locked whatever the cause, since the next turn no longer finds one that is gone.
func (l *Leader) ReapBatches(ctx context.Context, batches []int64) (locked []int64, err error) {
	err = l.write(ctx, func(t *tx) error {
		taken, err := column[int64](t, `
			SELECT key FROM batches b
			WHERE key = ANY ($1) AND `+batchCanBeReaped+`
			FOR UPDATE SKIP LOCKED`,
			batches)
		if err != nil {
			return err
		}
		locked = without(batches, taken)

		emptied := taken
		for _, table := range []string{"outputs", "attempts", "jobs", "specs", "job_dependencies", "file_lists", "batch_inputs"} {
			emptied, err = deleteSomeRows(t, table, emptied)
			if err != nil {
				return err
			}
		}
		t.queue(`DELETE FROM lanes WHERE batch = ANY ($1)`, emptied)
		t.queue(`DELETE FROM batches WHERE key = ANY ($1)`, emptied)
		return nil
	})
	return locked, err
}

// deleteSomeRows deletes a share of reapStep from each batch's rows in a table, and returns the batches that have none left.
// It counts the rows that it chose and not those that it deleted, since ReapJobs may be deleting the same ones.
func deleteSomeRows(t *tx, table string, batches []int64) (emptied []int64, err error) {
	unfinished, err := column[int64](t, `
		WITH chosen AS (
			SELECT k.key, share.ctid AS place
			FROM unnest($1::bigint[]) k (key), LATERAL (SELECT ctid FROM `+table+` WHERE batch = k.key LIMIT $2) share
		), deleted AS (
			DELETE FROM `+table+` WHERE ctid = ANY (ARRAY(SELECT place FROM chosen))
		)
		SELECT key FROM chosen GROUP BY key HAVING count(*) = $2`,
		batches, shareOf(reapStep, len(batches)))
	return without(batches, unfinished), err
}

// without gives the keys that are not among the others.
func without(keys, others []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(keys), func(key int64) bool { return slices.Contains(others, key) })
}

// Expire removes those of the batches that ended before the cutoff. ReapBatches deletes their rows later.
func (l *Leader) Expire(ctx context.Context, batches []int64, cutoff time.Time) (locked []int64, err error) {
	return l.editFree(ctx, batches, func(e *edit) error {
		for _, b := range e.batches {
			// A batch may have been restarted since it was found.
			if !b.Ended.IsZero() && b.Ended.Before(cutoff) {
				b.Remove()
			}
		}
		return nil
	})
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
