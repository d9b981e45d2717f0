package store

import (
	"context"
	"time"
)

// ApplyRequests carries pending batch-wide requests to more jobs, and reports
// whether it found any. The batches that have waited longest go first.
func (l *Leader) ApplyRequests(ctx context.Context) (bool, error) {
	var found bool
	err := l.edit(ctx, func(e *edit) error {
		keys, err := column[int64](e.tx, `
			SELECT key FROM batches
			WHERE pending IS NOT NULL
			ORDER BY updated
			LIMIT 20`)
		if err != nil {
			return err
		}
		found = len(keys) > 0
		if err := e.lock(keys); err != nil {
			return err
		}
		return e.applyRequests()
	})
	return found, err
}

// EndBackoffs queues up to a chunk of the jobs whose next attempt is due. It
// returns when to call it again, or the zero time if no other job is backing off.
func (l *Leader) EndBackoffs(ctx context.Context) (time.Time, error) {
	var next time.Time
	err := l.edit(ctx, func(e *edit) error {
		due, err := jobKeys(e.tx, `
			SELECT batch, seq FROM jobs
			WHERE not_before <= $1
			ORDER BY not_before
			LIMIT $2`,
			e.now, chunk)
		if err != nil {
			return err
		}
		next = e.now // after a full chunk, more may be due already
		if len(due) < chunk {
			const sql = `SELECT min(not_before) FROM jobs WHERE not_before > $1`
			if err := e.scanRow(sql, []any{e.now}, (*timeTarget)(&next)); err != nil {
				return err
			}
		}

		jobs, err := e.lockJobs(due)
		if err != nil {
			return err
		}
		for _, j := range jobs {
			j.EndBackoff(e.now)
		}
		return nil
	})
	return next, err
}
