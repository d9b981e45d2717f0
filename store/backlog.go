package store

import (
	"context"
	"time"
)

// ApplyRequests carries the batches' pending requests to more of their jobs.
func (l *Leader) ApplyRequests(ctx context.Context, batches []int64) (locked []int64, err error) {
	return l.editFree(ctx, batches, (*edit).applyRequests)
}

// NextBackoff reports whether some job's next attempt is due. next is
// when the first of the others will be, or zero if no other is backing off.
func (l *Leader) NextBackoff(ctx context.Context, now time.Time) (due bool, next time.Time, err error) {
	const sql = `
		SELECT coalesce((SELECT min(not_before) FROM jobs) <= $1, false),
			(SELECT min(not_before) FROM jobs WHERE not_before > $1)`
	err = l.read(ctx, func(t *tx) error {
		return t.scanRow(sql, []any{now}, &due, (*timeTarget)(&next))
	})
	return due, next, err
}

// EndBackoffs queues up to a chunk of the batches' jobs whose next attempt is due.
func (l *Leader) EndBackoffs(ctx context.Context, batches []int64) (locked []int64, err error) {
	return l.editFree(ctx, batches, func(e *edit) error {
		e.queue(inIndexOrder)
		for _, b := range e.batches {
			jobs, err := e.load(`
				FROM jobs j
				WHERE component = $1 AND batch = $2 AND not_before <= $3
				ORDER BY not_before
				LIMIT $4`,
				b.Component, b.Key, e.now, shareOf(chunk, len(e.batches)))
			if err != nil {
				return err
			}
			for _, j := range jobs {
				j.EndBackoff(e.now)
			}
		}
		return nil
	})
}
