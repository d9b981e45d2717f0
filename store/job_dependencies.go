package store

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/batchyard/batchyard/internal/batch"
)

// A job may depend on other jobs of its batch, and counts how many of those are unmet or broken. A job
// can have more dependants than one transaction should change, so its own change only sets its flag
// DependantsStale (the column untold). The worker then updates the dependants a chunk at a time. Each row
// of job_dependencies keeps the state that its dependant has counted (the column heard), so no change is
// counted twice or missed, even if the needed job changes again meanwhile.

// namedDependencies is how many of its unmet dependencies a job's message names.
const namedDependencies = 5

// dependencyStep is how many rows of job_dependencies one transaction changes at most. They are much
// cheaper than jobs, and in a dense layer the same chunk of dependants has many of them.
const dependencyStep = 10 * chunk

// FollowJobDependencies applies the new states of some of the batches' jobs to those that depend on them.
func (l *Leader) FollowJobDependencies(ctx context.Context, batches []int64) (locked []int64, err error) {
	return l.editFree(ctx, batches, func(e *edit) error {
		e.queue(inIndexOrder)
		for _, b := range e.batches {
			err := e.updateDependants(b, shareOf(chunk, len(e.batches)), shareOf(dependencyStep, len(e.batches)))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// markNeeded notes that jobs which are being added depend on these earlier ones. The new rows of job_dependencies count
// each as pending. So one that has ended gets stale dependants, just as if it had ended now, and the worker does the rest.
// The edit must not have loaded the jobs: there may be very many.
func (e *edit) markNeeded(b *editedBatch, seqs []int32) error {
	if len(seqs) == 0 {
		return nil
	}
	const sql = `
		WITH old AS (
			SELECT j.* FROM unnest($2::integer[]) k (seq),
				LATERAL (SELECT ctid, needed, untold, ended FROM jobs WHERE batch = $1 AND seq = k.seq OFFSET 0) j
			WHERE NOT j.needed OR j.ended IS NOT NULL AND NOT j.untold
		), marked AS (
			UPDATE jobs SET needed = true, untold = untold OR ended IS NOT NULL
			WHERE ctid = ANY (ARRAY(SELECT ctid FROM old))
		)
		SELECT count(*) FROM old WHERE ended IS NOT NULL AND NOT untold`
	var newlyStale int32
	if err := e.scanRow(sql, []any{b.Key, seqs}, &newlyStale); err != nil {
		return err
	}
	if newlyStale > 0 {
		b.JobsWithStaleDependants += newlyStale
		e.wake |= TopicBacklog
	}
	return nil
}

// A staleDependency is a row of job_dependencies whose dependant has yet to count the needed job's state.
type staleDependency struct {
	row               pgtype.TID
	needed, dependant int32
	counted           batch.DependencyState
}

// updateDependants applies the states of up to maxJobs needed jobs to up to maxJobs dependants, through up to maxRows rows.
func (e *edit) updateDependants(b *editedBatch, maxJobs, maxRows int) error {
	needed, err := e.load(`FROM jobs j WHERE untold AND batch = $1 ORDER BY seq LIMIT $2`, b.Key, maxJobs)
	if err != nil {
		return err
	}
	// A needed job may also be a dependant, and change below. It is then marked again, and has another turn.
	states := map[int32]batch.DependencyState{}
	for _, j := range needed {
		states[j.Key.Seq] = j.DependencyState()
	}

	stale, err := loadStaleDependencies(e.tx, b.Key, needed, maxJobs, maxRows)
	if err != nil {
		return err
	}
	chosen, dependants := limitDependants(b.Key, stale, maxJobs)
	markCounted(e.tx, chosen, states)
	// One row for each needed job is enough to show that it has more.
	left, err := loadStaleDependencies(e.tx, b.Key, needed, 1, math.MaxInt32)
	if err != nil {
		return err
	}
	for _, j := range needed {
		j.DependantsStale = false
	}
	for _, dependency := range left {
		b.bySeq[dependency.needed].DependantsStale = true
	}

	if _, err := e.loadByKeys(dependants); err != nil {
		return err
	}
	for _, dependency := range chosen {
		// A dependant that a scale-down removed may be gone.
		if dependant := b.bySeq[dependency.dependant]; dependant != nil {
			dependant.ApplyDependency(b.Batch, dependency.counted, states[dependency.needed], e.now)
		}
	}
	return nil
}

// loadStaleDependencies reads up to perJob stale rows of each needed job, and up to limit in all.
//
// Only the index by needed job has the order that is asked for. Without that, Postgres
// may choose the primary key while it has no statistics, and read the whole batch for each job.
func loadStaleDependencies(t *tx, batchKey int64, needed []*batch.Job, perJob, limit int) ([]staleDependency, error) {
	var seqs []int32
	var staleStates []string
	for _, j := range needed {
		for _, state := range statesOtherThan(j.DependencyState()) {
			seqs = append(seqs, j.Key.Seq)
			staleStates = append(staleStates, state)
		}
	}
	const sql = `
		SELECT d.*
		FROM unnest($2::integer[], $3::text[]) k (needed, heard), LATERAL (
			SELECT ctid, needed, dependant, heard FROM job_dependencies
			WHERE batch = $1 AND needed = k.needed AND heard BETWEEN k.heard AND k.heard
			ORDER BY heard
			LIMIT $4) d
		LIMIT $5`
	var row staleDependency
	var stale []staleDependency
	args := []any{batchKey, seqs, staleStates, perJob, limit}
	err := t.each(sql, args, []any{&row.row, &row.needed, &row.dependant, &row.counted}, func() {
		stale = append(stale, row)
	})
	return stale, err
}

// limitDependants chooses the rows of the first dependants, up to most of those.
func limitDependants(batchKey int64, stale []staleDependency, most int) (chosen []staleDependency, dependants []batch.JobKey) {
	isChosen := map[int32]bool{}
	for _, dependency := range stale {
		if !isChosen[dependency.dependant] && len(dependants) < most {
			isChosen[dependency.dependant] = true
			dependants = append(dependants, batch.JobKey{Batch: batchKey, Seq: dependency.dependant})
		}
		if isChosen[dependency.dependant] {
			chosen = append(chosen, dependency)
		}
	}
	return chosen, dependants
}

// markCounted stores the needed jobs' states in the rows. It finds them by their place in the table,
// which cannot change while their batch is locked, so that Postgres cannot choose a wrong index.
func markCounted(t *tx, dependencies []staleDependency, states map[int32]batch.DependencyState) {
	rowsByState := map[batch.DependencyState][]pgtype.TID{}
	for _, dependency := range dependencies {
		state := states[dependency.needed]
		rowsByState[state] = append(rowsByState[state], dependency.row)
	}
	for state, rows := range rowsByState {
		t.queue(`UPDATE job_dependencies SET heard = $2 WHERE ctid = ANY ($1::tid[])`, rows, string(state))
	}
}

// statesOtherThan lists the other states, because an index can find each of those and cannot serve "<>".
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
	var anyEnd []bool
	waiting := map[batch.JobKey]*batch.Job{}
	for _, j := range jobs {
		if j.Unmet > 0 {
			keys = append(keys, j.Key)
			anyEnd = append(anyEnd, j.AnyEnd)
			waiting[j.Key] = j
		}
	}
	if len(keys) == 0 {
		return nil
	}

	// Only the primary key has this order. In the order of needed alone, Postgres may take
	// the other index while it has no statistics, and read the whole batch for each job.
	const sql = `
		SELECT k.batch, k.seq, (SELECT job_id FROM specs WHERE batch = k.batch AND position = d.needed)
		FROM unnest($1::bigint[], $2::integer[], $4::boolean[]) k (batch, seq, any_end),
			LATERAL (
				SELECT needed FROM job_dependencies
				WHERE batch = k.batch AND dependant BETWEEN k.seq AND k.seq
					AND (heard = 'Pending' OR heard = 'Broken' AND NOT k.any_end)
				ORDER BY dependant, needed
				LIMIT $3) d`
	t.queue(inIndexOrder)
	batches, seqs := splitJobKeys(keys)
	var key batch.JobKey
	var neededID string
	return t.each(sql, []any{batches, seqs, namedDependencies, anyEnd}, []any{&key.Batch, &key.Seq, &neededID}, func() {
		j := waiting[key]
		j.WaitsFor = append(j.WaitsFor, neededID)
	})
}
