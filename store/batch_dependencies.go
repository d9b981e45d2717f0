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

// checkUpstream refuses a new batch that names an upstream batch which does not exist. It takes no
// lock, so it can come before the rows of a large submit, and spares those if the submit is to fail.
func checkUpstream(t *tx, b *batch.Batch) error {
	return eachUpstream(t, b, "", func(*batch.Batch) {})
}

// CheckAfter is checkUpstream for a dry run, which has no commit to do it.
func (s *Store) CheckAfter(ctx context.Context, draft *Draft) error {
	if len(draft.Batch.After) == 0 {
		return nil
	}
	return s.read(ctx, func(t *tx) error { return checkUpstream(t, draft.Batch) })
}

// readUpstream gives a new batch the current state of its upstream batches. The share lock keeps them
// from changing until linkUpstream's rows are committed. A change in between would never reach this batch.
// Their write-backs wait for as long, so this comes at the end of a submit.
func readUpstream(t *tx, b *batch.Batch) error {
	err := eachUpstream(t, b, "FOR SHARE", func(upstream *batch.Batch) {
		b.ApplyDependency(upstream.Name, upstream.DependencyState(), t.now)
	})
	// An upstream batch that has already failed leaves a request to stop this one's jobs.
	if len(b.Pending) > 0 {
		t.wake |= TopicBacklog
	}
	return err
}

func eachUpstream(t *tx, b *batch.Batch, lock string, visit func(*batch.Batch)) error {
	var problems batch.Problems
	for i, upstream := range b.After {
		found, err := findBatchIn(t, t.scope().forAfter(upstream.Read), b.Component, upstream.Name, lock)
		switch {
		case isRefusal(err, NotFound):
			problems = append(problems, api.FieldError{Field: fmt.Sprintf("after[%d]", i), Message: err.Error()})
		case err != nil:
			return err
		default:
			visit(found)
		}
	}
	if problems != nil {
		return problems
	}
	return nil
}

// linkUpstream records what a new batch waits for. A dependency that is met stays so, and needs no row unless it is read.
func linkUpstream(t *tx, b *batch.Batch) {
	for _, upstream := range b.After {
		if upstream.State != batch.DependencyMet || upstream.Read {
			t.queue(`INSERT INTO batch_dependencies (needed, dependant, standing, heard, is_read) VALUES ($1, $2, $3, true, $4)`,
				upstream.Name, b.Key, string(upstream.State), upstream.Read)
		}
	}
}

// keepUpstreamForReading keeps the batches in `after` from expiring, for an open batch that gets its first job that reads them.
// Only one that is met can lack a row.
func keepUpstreamForReading(t *tx, b *batch.Batch) {
	for i := range b.After {
		upstream := &b.After[i]
		if upstream.Read {
			continue
		}
		upstream.Read = true
		t.queue(`
			INSERT INTO batch_dependencies (needed, dependant, standing, heard, is_read) VALUES ($1, $2, 'Met', true, true)
			ON CONFLICT (dependant, needed) DO UPDATE SET is_read = true`,
			upstream.Name, b.Key)
	}
}

// batchIsAwaited is the condition that an unfinished batch has jobs that will read the results of the batch b.
const batchIsAwaited = `EXISTS (
	SELECT FROM batch_dependencies d JOIN batches reader ON reader.key = d.dependant
	WHERE d.needed = b.name AND d.is_read AND reader.ended IS NULL AND NOT reader.removed
	OFFSET 0)`

// markDependantBatchesStale records the batch's new state for those that wait for it, and wakes the worker if any do.
func (e *edit) markDependantBatchesStale(b *batch.Batch) {
	update := e.queue(`
		UPDATE batch_dependencies
		SET standing = $2, heard = false, component = $3
		WHERE needed = $1 AND standing <> 'Met'`,
		b.Name, string(b.DependencyState()), b.Component)
	update.Exec(func(tag pgconn.CommandTag) error {
		if tag.RowsAffected() > 0 {
			e.wake |= TopicBacklog
		}
		return nil
	})
}

// FollowBatchDependencies applies the new states of their upstream batches to the dependants.
func (l *Leader) FollowBatchDependencies(ctx context.Context, dependants []int64) (locked []int64, err error) {
	return l.editFree(ctx, dependants, (*edit).applyUpstreamStates)
}

func (e *edit) applyUpstreamStates() error {
	const sql = `
		UPDATE batch_dependencies
		SET heard = true
		WHERE dependant = ANY ($1) AND NOT heard
		RETURNING dependant, needed, standing`
	var dependant int64
	var upstream string
	var state batch.DependencyState
	return e.each(sql, []any{e.keys()}, []any{&dependant, &upstream, &state}, func() {
		b := e.byKey[dependant]
		if !b.Removed {
			b.ApplyDependency(upstream, state, e.now)
		}
	})
}
