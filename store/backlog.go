package store

import (
	"context"
	"time"
)

// ApplyRequests carries pending batch-wide requests to more jobs, and reports
// whether it found any. The batches that have waited longest go first.
func (l *Leader) ApplyRequests(ctx context.Context) (found bool, err error) {
	err = l.edit(ctx, func(e *edit) error {
		keys, err := column[int64](e.tx, `SELECT key FROM batches WHERE pending IS NOT NULL ORDER BY updated LIMIT 20`)
		if found = len(keys) > 0; err != nil {
			return err
		}
		if err := e.lock(keys); err != nil {
			return err
		}
		return e.applyRequests()
	})
	return found, err
}

// EndBackoffs queues some jobs whose next attempt is due, and returns when the next one is, if any.
func (l *Leader) EndBackoffs(ctx context.Context) (next time.Time, err error) {
	err = l.edit(ctx, func(e *edit) error {
		keys, err := jobKeys(e.tx, `SELECT batch, seq FROM jobs WHERE not_before <= $1 ORDER BY not_before LIMIT $2`, e.now, chunk)
		if err != nil {
			return err
		}
		if next = e.now; len(keys) < chunk {
			err = e.each(`SELECT min(not_before) FROM jobs WHERE not_before > $1`, []any{e.now}, []any{(*timeTarget)(&next)}, func() {})
			if err != nil {
				return err
			}
		}
		jobs, err := e.lockJobs(keys)
		for _, j := range jobs {
			j.EndBackoff(e.now)
		}
		return err
	})
	return next, err
}
