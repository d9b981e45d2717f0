package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A batch may run `after` other batches, its upstream. An edit of an upstream batch does not lock its
// dependants, of which there may be any number. It only writes its new state to their rows in the table
// batch_dependencies (the column standing), and marks those rows as not yet applied (the column heard).
// The worker then applies them to the dependants, in FollowBatchDependencies.

// readUpstream gives a new batch the current state of its upstream batches. The share lock keeps them
// from changing until linkUpstream's rows are committed. A change in between would never reach this batch.
func readUpstream(t *tx, b *batch.Batch) error {
	var problems batch.Problems
	for i, upstream := range b.After {
		found, err := findBatch(t, b.Component, upstream.Name, "FOR SHARE")
		switch {
		case isRefusal(err, NotFound):
			problems = append(problems, api.FieldError{Field: fmt.Sprintf("after[%d]", i), Message: err.Error()})
		case err != nil:
			return err
		default:
			b.ApplyDependency(upstream.Name, found.DependencyState(), t.now)
		}
	}
	if problems != nil {
		return problems
	}
	// An upstream batch that has already failed leaves a request to stop this one's jobs.
	if len(b.Pending) > 0 {
		t.wake |= TopicBacklog
	}
	return nil
}

// linkUpstream records what a new batch waits for. A dependency that is met stays so, and needs no row.
func linkUpstream(t *tx, b *batch.Batch) {
	for _, upstream := range b.After {
		if upstream.State != batch.DependencyMet {
			t.queue(`INSERT INTO batch_dependencies VALUES ($1, $2, $3, true)`, upstream.Name, b.Key, string(upstream.State))
		}
	}
}

// markDependantBatchesStale records the batch's new state for those that wait for it, and wakes the worker if any do.
func (e *edit) markDependantBatchesStale(b *batch.Batch) {
	update := e.queue(`
		UPDATE batch_dependencies
		SET standing = $2, heard = false
		WHERE needed = $1 AND standing <> 'Met'`,
		b.Name, string(b.DependencyState()))
	update.Exec(func(tag pgconn.CommandTag) error {
		if tag.RowsAffected() > 0 {
			e.wake |= TopicBacklog
		}
		return nil
	})
}

// FollowBatchDependencies applies the new states of upstream batches to some
// of their dependants, and reports whether it found any to apply.
func (l *Leader) FollowBatchDependencies(ctx context.Context) (bool, error) {
	var found bool
	err := l.edit(ctx, func(e *edit) error {
		keys, err := column[int64](e.tx, `SELECT dependant FROM batch_dependencies WHERE NOT heard LIMIT 100`)
		if err != nil {
			return err
		}
		found = len(keys) > 0
		if !found {
			return nil
		}
		return e.applyUpstreamStates(keys)
	})
	return found, err
}

func (e *edit) applyUpstreamStates(dependants []int64) error {
	if err := e.lock(dependants); err != nil {
		return err
	}
	const sql = `
		UPDATE batch_dependencies
		SET heard = true
		WHERE dependant = ANY ($1) AND NOT heard
		RETURNING dependant, needed, standing`
	var dependant int64
	var upstream string
	var state batch.DependencyState
	return e.each(sql, []any{dependants}, []any{&dependant, &upstream, &state}, func() {
		b := e.byKey[dependant]
		if !b.Removed {
			b.ApplyDependency(upstream, state, e.now)
		}
	})
}
