package store

import (
	"context"
	"time"
)

// reapStep bounds the rows that one statement of the reaper deletes.
const reapStep = 2000

const released = `NOT EXISTS (SELECT FROM attempts a WHERE (a.batch, a.seq) = (j.batch, j.seq) AND NOT a.released)`

// Reap deletes some rows of removed jobs and batches that the cluster has let
// go of, and reports whether it found any.
func (l *Leader) Reap(ctx context.Context) (found bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		// Nothing changes a removed job whose attempts are released, so its batch needs no lock.
		jobs, err := t.exec(`DELETE FROM jobs WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM jobs j WHERE removed AND NOT untold AND `+released+` LIMIT $1))`, reapStep)
		if found = jobs > 0; err != nil {
			return err
		}
		batches, err := column[int64](t, `SELECT key FROM batches b WHERE removed
			AND NOT EXISTS (SELECT FROM attempts WHERE batch = b.key AND NOT released) AND `+announced+`
			ORDER BY key LIMIT $1 FOR UPDATE SKIP LOCKED`, chunk)
		if err != nil || len(batches) == 0 {
			return err
		}
		found = true
		for _, table := range []string{"jobs", "specs", "job_dependencies"} {
			rows, err := t.exec(`DELETE FROM `+table+` WHERE ctid = ANY (ARRAY(SELECT ctid FROM `+table+` WHERE batch = ANY ($1) LIMIT $2))`, batches, reapStep)
			if err != nil || rows == reapStep {
				return err
			}
		}
		t.queue(`DELETE FROM lanes WHERE batch = ANY ($1)`, batches)
		t.queue(`DELETE FROM batches WHERE key = ANY ($1)`, batches)
		return nil
	})
	return found, err
}

// Expire removes some batches that ended longer ago than keep, and reports whether there may be more.
func (l *Leader) Expire(ctx context.Context, keep time.Duration) (more bool, err error) {
	err = l.edit(ctx, func(e *edit) error {
		limit := e.now.Add(-keep)
		keys, err := column[int64](e.tx, `SELECT key FROM batches WHERE ended < $1 AND NOT removed ORDER BY ended LIMIT $2`, limit, chunk)
		if more = len(keys) == chunk; err != nil {
			return err
		}
		err = e.lock(keys)
		for _, b := range e.batches {
			if !b.Ended.IsZero() && b.Ended.Before(limit) { // not restarted meanwhile
				b.Remove()
			}
		}
		return err
	})
	return more, err
}

// Trim deletes some expired idempotency keys and deleted ids, and changes older than keep, and reports whether there may be more.
func (l *Leader) Trim(ctx context.Context, keep time.Duration) (more bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		keys, err := t.exec(`DELETE FROM idempotency_keys WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM idempotency_keys WHERE created < $1 LIMIT $2))`, t.now.Add(-keyLifetime), reapStep)
		if err != nil {
			return err
		}
		ids, err := forgetDeletedIDs(t)
		if err != nil {
			return err
		}
		changes, err := column[int](t, `WITH last AS (
				SELECT max(position) AS position FROM (SELECT position, sequenced FROM changes ORDER BY position LIMIT $2) c
				WHERE sequenced < $1 AND position <= `+lastNotified+`
			), gone AS (
				DELETE FROM changes WHERE position <= (SELECT position FROM last) RETURNING 1
			)
			UPDATE feed SET trimmed = last.position FROM last WHERE last.position IS NOT NULL RETURNING (SELECT count(*) FROM gone)`,
			t.now.Add(-keep), reapStep)
		more = keys == reapStep || ids == reapStep || len(changes) > 0 && changes[0] == reapStep
		return err
	})
	return more, err
}
