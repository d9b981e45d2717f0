package store

import (
	"context"

	"github.com/batchyard/batchyard/internal/batch"
)

// A job may depend on other jobs of its batch, and counts how many of those are unmet or broken. A job
// can have more dependants than one transaction should change, so its own change only sets its flag
// DependantsStale (the column untold). The worker then updates the dependants a chunk at a time. Each row
// of job_dependencies keeps the state that its dependant has counted (the column heard), so no change is
// counted twice or missed, even if the needed job changes again meanwhile.

// namedDependencies is how many of its unmet dependencies a job's message names.
const namedDependencies = 5

// FollowJobDependencies applies the new states of some jobs to those
// that depend on them, and reports whether it found any to apply.
func (l *Leader) FollowJobDependencies(ctx context.Context) (bool, error) {
	var found bool
	err := l.edit(ctx, func(e *edit) error {
		keys, err := jobKeys(e.tx, `
			SELECT batch, seq FROM jobs j
			WHERE untold AND NOT (SELECT removed FROM batches WHERE key = j.batch)
			LIMIT 100`)
		if err != nil {
			return err
		}
		found = len(keys) > 0
		needed, err := e.lockJobs(keys)
		if err != nil {
			return err
		}

		budget := chunk
		for _, j := range needed {
			updated, err := e.updateDependants(j, budget)
			if err != nil {
				return err
			}
			budget -= updated
			if budget == 0 {
				break
			}
		}
		return nil
	})
	return found, err
}

// updateDependants applies the job's state to at most limit of its dependants, and returns to how many.
func (e *edit) updateDependants(needed *batch.Job, limit int) (int, error) {
	state := needed.DependencyState()
	stale, err := dependencyTable.load(e.tx, `
		FROM job_dependencies d
		WHERE batch = $1 AND needed = $2 AND heard = ANY ($3)
		LIMIT $4`,
		needed.Key.Batch, needed.Key.Seq, statesOtherThan(state), limit)
	if err != nil {
		return 0, err
	}
	needed.DependantsStale = len(stale) == limit // there may be more

	keys := make([]batch.JobKey, len(stale))
	for i, dependency := range stale {
		keys[i] = batch.JobKey{Batch: dependency.batch, Seq: dependency.dependant}
	}
	if _, err := e.load(byJobKeys, keyArrays(keys)...); err != nil {
		return 0, err
	}
	b := e.byKey[needed.Key.Batch]
	for _, dependency := range stale {
		// A dependant that a scale-down removed may be gone.
		if dependant := b.bySeq[dependency.dependant]; dependant != nil {
			dependant.ApplyDependency(b.Batch, dependency.applied, state, e.now)
		}
		dependency.applied = state
	}
	dependencyTable.update(e.tx, stale)
	return len(stale), nil
}

// statesOtherThan lists the other states, because an index can serve "= ANY" and cannot serve "<>".
func statesOtherThan(state batch.DependencyState) []string {
	var others []string
	for _, other := range []batch.DependencyState{batch.DependencyPending, batch.DependencyMet, batch.DependencyBroken} {
		if other != state {
			others = append(others, string(other))
		}
	}
	return others
}

// nameDependencies fills in WaitsFor, for those of the jobs that have unmet dependencies.
func nameDependencies(t *tx, jobs []*batch.Job) error {
	var keys []batch.JobKey
	waiting := map[batch.JobKey]*batch.Job{}
	for _, j := range jobs {
		if j.Unmet > 0 {
			keys = append(keys, j.Key)
			waiting[j.Key] = j
		}
	}
	if len(keys) == 0 {
		return nil
	}

	const sql = `
		SELECT k.batch, k.seq, s.job_id
		FROM unnest($1::bigint[], $2::integer[]) k (batch, seq),
			LATERAL (
				SELECT needed FROM job_dependencies
				WHERE batch = k.batch AND dependant = k.seq AND heard <> 'Met'
				ORDER BY needed
				LIMIT $3) d,
			specs s
		WHERE s.batch = k.batch AND s.position = d.needed`
	batches, seqs := splitJobKeys(keys)
	var key batch.JobKey
	var neededID string
	return t.each(sql, []any{batches, seqs, namedDependencies}, []any{&key.Batch, &key.Seq, &neededID}, func() {
		j := waiting[key]
		j.WaitsFor = append(j.WaitsFor, neededID)
	})
}
