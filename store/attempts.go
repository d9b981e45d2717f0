package store

import (
	"context"
	"slices"

	"github.com/batchyard/batchyard/internal/batch"
)

// An AttemptRef finds an attempt both in the store and in the cluster.
type AttemptRef struct {
	Job       batch.JobKey
	JobName   string
	Number    int32
	Component string
	Cluster   string
}

// Name is that of the attempt's Kubernetes Job.
func (r AttemptRef) Name() string { return batch.AttemptName(r.JobName, r.Number) }

func attemptRefOf(b *batch.Batch, a *batch.Attempt) AttemptRef {
	return AttemptRef{
		Job:       a.Job,
		JobName:   batch.JobName(b.Name, a.Job.Seq),
		Number:    a.Number,
		Component: b.Component,
		Cluster:   a.Cluster,
	}
}

// Observe calls decide on each of the jobs that still exists, and commits the changes that it makes to them.
// It leaves out the jobs of batches that another transaction holds, and returns those batches' keys.
func (l *Leader) Observe(
	ctx context.Context, keys []batch.JobKey, decide func(*batch.Batch, *batch.Job),
) (locked []int64, err error) {
	batches, _ := splitJobKeys(keys)
	return l.editFree(ctx, batches, func(e *edit) error {
		jobs, err := e.loadByKeys(keys)
		if err != nil {
			return err
		}
		for _, j := range jobs {
			decide(e.byKey[j.Key.Batch].Batch, j)
		}
		return nil
	})
}

// An UnreleasedAttempt is one that may have objects in the cluster.
type UnreleasedAttempt struct {
	AttemptRef
	UID   string // of its Job, or empty if none has been seen
	Ended bool
}

// These join the attempts a to their batches b and their jobs j. OFFSET 0 makes Postgres look each
// row up by its key. A plain join that was planned while the tables were small would compare all pairs.
const (
	lookUpBatch = `, LATERAL (SELECT * FROM batches WHERE key = a.batch OFFSET 0) b`
	lookUpJob   = `, LATERAL (SELECT * FROM jobs WHERE batch = a.batch AND seq = a.seq OFFSET 0) j`
)

// jobIsHalting is batch.Job.Halting for the job j of the batch b.
const jobIsHalting = `(b.removed OR j.removed OR j.restart OR j.stop IS NOT NULL)`

// UnreleasedAttempts lists every attempt that may have objects in the cluster.
func (l *Leader) UnreleasedAttempts(ctx context.Context, cluster string) ([]UnreleasedAttempt, error) {
	return l.listAttempts(ctx, `attempts`, ` WHERE NOT a.released AND a.runner = 0 AND a.cluster = $1`, cluster)
}

// PendingStops lists a cluster's live attempts on which a request has yet to take effect. A request changes
// nothing in the cluster, so without this list the worker would have no cause to look at them.
//
// They are the attempts that must shut down or move, and those with no Job yet that are held, or were held and
// may now go on. The condition repeats a part of batch.Decide, and a test checks that the two agree.
//
// A job that is running in a shared pod is not among them, since its runner hears of the stop by itself. One
// that is between runs ends in the edit that halts it, unless its whole batch is removed, which loads no job.
// Such a job has nothing in any cluster, so it is listed for each, and none that is away can hold it up.
func (l *Leader) PendingStops(ctx context.Context, cluster string) ([]UnreleasedAttempt, error) {
	inCluster, err := l.listAttempts(ctx, `attempts`, `
		LEFT JOIN LATERAL (SELECT * FROM jobs WHERE batch = a.batch AND seq = a.seq OFFSET 0) j ON true
		WHERE a.ended IS NULL AND a.runner = 0 AND a.cluster = $1 AND CASE
			WHEN a.seq < 0 THEN b.removed OR (SELECT dismissed FROM runners WHERE batch = a.batch AND seq = a.seq)
			ELSE `+jobIsHalting+` OR a.moving
				OR a.uid = '' AND (b.suspended OR b.not_before IS NOT NULL OR j.held OR a.reason IN ('Suspended', 'Scheduled'))
		END`, cluster)
	if err != nil {
		return nil, err
	}

	const sharedOfRemovedBatches = `(
		SELECT a.* FROM batches b, LATERAL (
			SELECT * FROM attempts WHERE ended IS NULL AND (runner = 0) = false AND batch = b.key OFFSET 0) a
		WHERE b.removed AND b.reuse_pods)`
	betweenRuns, err := l.listAttempts(ctx, sharedOfRemovedBatches, lookUpJob+` WHERE NOT j.running`)
	return append(inCluster, betweenRuns...), err
}

// listAttempts selects from some attempts a and their batches b. rest is the end of the statement.
func (l *Leader) listAttempts(ctx context.Context, from, rest string, args ...any) ([]UnreleasedAttempt, error) {
	sql := `
		SELECT a.batch, a.seq, a.number, a.component, a.cluster, b.name, a.uid, a.ended IS NOT NULL
		FROM ` + from + ` a` + lookUpBatch + rest
	var attempts []UnreleasedAttempt
	err := l.read(ctx, func(t *tx) error {
		var a UnreleasedAttempt
		var batchName string
		targets := []any{&a.Job.Batch, &a.Job.Seq, &a.Number, &a.Component, &a.Cluster, &batchName, &a.UID, &a.Ended}
		return t.each(sql, args, targets, func() {
			a.JobName = batch.JobName(batchName, a.Job.Seq)
			attempts = append(attempts, a)
		})
	})
	return attempts, err
}

// EndedAttempts reads those of the attempts that have ended and are not yet released.
func (l *Leader) EndedAttempts(ctx context.Context, refs []AttemptRef) ([]*batch.Attempt, error) {
	var attempts []*batch.Attempt
	err := l.read(ctx, func(t *tx) (err error) {
		attempts, err = attemptTable.load(t, byAttemptKeys+`
			WHERE a.ended IS NOT NULL AND NOT a.released`,
			refArrays(refs)...)
		return err
	})
	return attempts, err
}

// Release records that nothing of the ended attempts is left in the cluster.
// Of each of their jobs that repeats for ever, it keeps the last keepAttempts attempts. Of a runner it keeps nothing.
func (l *Leader) Release(ctx context.Context, refs []AttemptRef, keepAttempts int) error {
	return l.write(ctx, func(t *tx) error {
		t.queue(`
			UPDATE attempts a SET released = true
			FROM unnest($1::bigint[], $2::integer[], $3::integer[]) k (batch, seq, number)
			WHERE (a.batch, a.seq, a.number) = (k.batch, k.seq, k.number) AND NOT a.released`,
			refArrays(refs)...)
		deleteAttempts(t, slices.DeleteFunc(slices.Clone(refs), func(ref AttemptRef) bool { return !ref.Job.IsRunner() }))
		cutHistories(t, refs, keepAttempts)
		return nil
	})
}

// cutHistories deletes the jobs' old attempts, and their logs with them. Usually that is one
// for each job. After the limit has been lowered, it takes several releases to reach it.
func cutHistories(t *tx, refs []AttemptRef, keep int) {
	// The current attempt may not have begun, and the one before then has the job's only log.
	keep = max(keep, 2)
	var keys []batch.JobKey
	for _, ref := range refs {
		// The job is at least one attempt further on, if it repeats.
		if int(ref.Number) >= keep {
			keys = append(keys, ref.Job)
		}
	}
	if len(keys) == 0 {
		return
	}
	batches, seqs := splitJobKeys(keys)
	t.queue(`
		DELETE FROM attempts
		WHERE ctid = ANY (ARRAY(
			SELECT old.ctid
			FROM unnest($1::bigint[], $2::integer[]) k (batch, seq),
				LATERAL (SELECT attempt FROM jobs WHERE batch = k.batch AND seq = k.seq OFFSET 0) j,
				LATERAL (
					SELECT ctid FROM attempts
					WHERE batch = k.batch AND seq = k.seq AND number <= j.attempt - $3 AND expendable AND released
					ORDER BY number
					LIMIT $4) old
		))`,
		batches, seqs, keep, shareOf(reapStep, len(keys)))
}
