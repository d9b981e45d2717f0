package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// namedDependencies is how many of its unmet dependencies a job's message names.
const namedDependencies = 5

// readUpstream learns how a new batch's upstream batches stand. The share lock
// keeps them so until linkUpstream's rows are committed.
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
	if len(b.Pending) > 0 {
		t.wake |= TopicBacklog
	}
	return nil
}

func linkUpstream(t *tx, b *batch.Batch) {
	for _, upstream := range b.After {
		if upstream.State != batch.DependencyMet {
			t.queue(`INSERT INTO batch_dependencies VALUES ($1, $2, $3, true)`, upstream.Name, b.Key, string(upstream.State))
		}
	}
}

func (e *edit) markDependantBatchesStale(b *batch.Batch) {
	e.queue(`UPDATE batch_dependencies SET standing = $2, heard = false WHERE needed = $1 AND standing <> 'Met'`, b.Name, string(b.DependencyState())).
		Exec(func(tag pgconn.CommandTag) error {
			if tag.RowsAffected() > 0 {
				e.wake |= TopicBacklog
			}
			return nil
		})
}

// FollowBatchDependencies lets some batches hear how their upstream batches
// stand, and reports whether it found any.
func (l *Leader) FollowBatchDependencies(ctx context.Context) (found bool, err error) {
	err = l.edit(ctx, func(e *edit) error {
		keys, err := column[int64](e.tx, `SELECT dependant FROM batch_dependencies WHERE NOT heard LIMIT 100`)
		if found = len(keys) > 0; err != nil || !found {
			return err
		}
		if err := e.lock(keys); err != nil {
			return err
		}
		var dependant int64
		var needed string
		var standing batch.DependencyState
		return e.each(`UPDATE batch_dependencies SET heard = true WHERE dependant = ANY ($1) AND NOT heard RETURNING dependant, needed, standing`,
			[]any{keys}, []any{&dependant, &needed, &standing}, func() {
				if b := e.byKey[dependant]; !b.Removed {
					b.ApplyDependency(needed, standing, e.now)
				}
			})
	})
	return found, err
}

// FollowJobDependencies lets some jobs hear how the jobs that they need stand,
// and reports whether it found any.
func (l *Leader) FollowJobDependencies(ctx context.Context) (found bool, err error) {
	err = l.edit(ctx, func(e *edit) error {
		keys, err := jobKeys(e.tx, `SELECT batch, seq FROM jobs j WHERE untold AND NOT (SELECT removed FROM batches WHERE key = j.batch) LIMIT 100`)
		if found = len(keys) > 0; err != nil {
			return err
		}
		needed, err := e.lockJobs(keys)
		budget := chunk
		for _, j := range needed {
			if err != nil || budget == 0 {
				break
			}
			budget, err = e.updateDependants(j, budget)
		}
		return err
	})
	return found, err
}

// updateDependants tells up to budget of the job's dependants, and returns what is left of it.
func (e *edit) updateDependants(needed *batch.Job, budget int) (int, error) {
	standing := needed.DependencyState()
	var stale []string
	for _, other := range []batch.DependencyState{batch.DependencyPending, batch.DependencyMet, batch.DependencyBroken} {
		if other != standing {
			stale = append(stale, string(other))
		}
	}
	edges, err := dependencyTable.load(e.tx, `FROM job_dependencies d WHERE batch = $1 AND needed = $2 AND heard = ANY ($3) LIMIT $4`,
		needed.Key.Batch, needed.Key.Seq, stale, budget)
	if err != nil {
		return 0, err
	}
	needed.DependantsStale = len(edges) == budget

	keys := make([]batch.JobKey, len(edges))
	for i, edge := range edges {
		keys[i] = batch.JobKey{Batch: edge.batch, Seq: edge.dependant}
	}
	if _, err := e.load(byJobKeys, keyArrays(keys)...); err != nil {
		return 0, err
	}
	b := e.byKey[needed.Key.Batch]
	for _, edge := range edges {
		if dependant := b.loaded[edge.dependant]; dependant != nil {
			dependant.ApplyDependency(b.Batch, edge.applied, standing, e.now)
		}
		edge.applied = standing
	}
	dependencyTable.update(e.tx, edges)
	return budget - len(edges), nil
}

func jobKeys(t *tx, sql string, args ...any) (keys []batch.JobKey, err error) {
	var key batch.JobKey
	err = t.each(sql, args, []any{&key.Batch, &key.Seq}, func() { keys = append(keys, key) })
	return keys, err
}

// nameDependencies fills in what the jobs wait for.
func nameDependencies(t *tx, jobs []*batch.Job) error {
	var keys []batch.JobKey
	waiting := map[batch.JobKey]*batch.Job{}
	for _, j := range jobs {
		if j.Unmet > 0 {
			keys, waiting[j.Key] = append(keys, j.Key), j
		}
	}
	if len(keys) == 0 {
		return nil
	}
	var key batch.JobKey
	var id string
	return t.each(`SELECT k.batch, k.seq, s.job_id FROM unnest($1::bigint[], $2::integer[]) k (batch, seq),
			LATERAL (SELECT needed FROM job_dependencies WHERE batch = k.batch AND dependant = k.seq AND heard <> 'Met' ORDER BY needed LIMIT $3) d,
			specs s WHERE s.batch = k.batch AND s.position = d.needed`, append(keyArrays(keys), namedDependencies),
		[]any{&key.Batch, &key.Seq, &id}, func() { waiting[key].WaitsFor = append(waiting[key].WaitsFor, id) })
}
