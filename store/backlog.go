package store

import (
	"context"
	"fmt"
	"time"
)

// ApplyRequests carries the batches' pending requests to more of their jobs.
func (l *Leader) ApplyRequests(ctx context.Context, batches []int64) (locked []int64, err error) {
	return l.editFree(ctx, batches, (*edit).applyRequests)
}

// NextJobWait reports whether some job's backoff, or its wait for its own start time, is over.
// next is when the first of the others will be, or zero if no other job waits so.
func (l *Leader) NextJobWait(ctx context.Context, now time.Time) (due bool, next time.Time, err error) {
	return l.nextNotBefore(ctx, "jobs", now)
}

// NextStartTime is NextJobWait for the start times of whole batches.
func (l *Leader) NextStartTime(ctx context.Context, now time.Time) (due bool, next time.Time, err error) {
	return l.nextNotBefore(ctx, "batches", now)
}

func (l *Leader) nextNotBefore(ctx context.Context, table string, now time.Time) (due bool, next time.Time, err error) {
	sql := fmt.Sprintf(`
		SELECT coalesce((SELECT min(not_before) FROM %[1]s) <= $1, false),
			(SELECT min(not_before) FROM %[1]s WHERE not_before > $1)`,
		table)
	err = l.read(ctx, func(t *tx) error {
		return t.scanRow(sql, []any{now}, &due, (*timeTarget)(&next))
	})
	return due, next, err
}

// EndWaitsForStartTime lets the jobs of those batches start whose time has come.
func (l *Leader) EndWaitsForStartTime(ctx context.Context, batches []int64) (locked []int64, err error) {
	return l.editFree(ctx, batches, func(e *edit) error {
		for _, b := range e.batches {
			b.EndWaitForStartTime(e.now)
		}
		return nil
	})
}

// EndJobWaits queues up to a chunk of the batches' jobs whose backoff, or wait for their start time, is over.
func (l *Leader) EndJobWaits(ctx context.Context, batches []int64) (locked []int64, err error) {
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
