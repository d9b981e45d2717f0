package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// Observe calls decide on each of the jobs that still exists, and commits what it makes of them.
func (l *Leader) Observe(ctx context.Context, keys []batch.JobKey, decide func(*batch.Batch, *batch.Job)) error {
	return l.edit(ctx, func(e *edit) error {
		jobs, err := e.lockJobs(keys)
		if err != nil {
			return err
		}
		for _, j := range jobs {
			decide(e.byKey[j.Key.Batch].Batch, j)
		}
		return nil
	})
}

// An UnreleasedAttempt attempt is one that may have objects in the cluster.
type UnreleasedAttempt struct {
	AttemptRef
	UID   string
	Ended bool
}

// These find each attempt's rows by key. As plain joins, planned while the tables are small, they compare all pairs.
const (
	lookUpBatch = `, LATERAL (SELECT * FROM batches WHERE key = a.batch OFFSET 0) b`
	lookUpJob   = `, LATERAL (SELECT * FROM jobs WHERE batch = a.batch AND seq = a.seq OFFSET 0) j`
)

// UnreleasedAttempts lists every attempt that may have objects in the cluster.
func (l *Leader) UnreleasedAttempts(ctx context.Context) ([]UnreleasedAttempt, error) {
	return l.listAttempts(ctx, ` WHERE NOT a.released`)
}

// PendingStops lists the live attempts that a wish may apply to.
func (l *Leader) PendingStops(ctx context.Context) ([]UnreleasedAttempt, error) {
	return l.listAttempts(ctx, lookUpJob+` WHERE a.ended IS NULL
		AND (b.removed OR j.removed OR j.restart OR j.stop IS NOT NULL OR a.uid = '' AND (b.suspended OR j.held OR a.reason = 'Suspended'))`)
}

func (l *Leader) listAttempts(ctx context.Context, rest string) (attempts []UnreleasedAttempt, err error) {
	err = l.read(ctx, func(t *tx) error {
		var a UnreleasedAttempt
		var batchName string
		return t.each(`SELECT a.batch, a.seq, a.number, b.name, a.uid, a.ended IS NOT NULL FROM attempts a`+lookUpBatch+rest,
			nil, []any{&a.Job.Batch, &a.Job.Seq, &a.Number, &batchName, &a.UID, &a.Ended}, func() {
				a.JobName = batch.JobName(batchName, a.Job.Seq)
				attempts = append(attempts, a)
			})
	})
	return attempts, err
}

// A LaunchSpec is what an attempt's manifest is made from, beyond its job and batch.
type LaunchSpec struct {
	Wanted        bool // false if a wish or a takeover has come since the decision to create
	Revision      *batch.Revision
	Settings      batch.Settings
	HasPayload    bool
	PayloadSecret *api.PayloadSecretRef
}

// LaunchSpec reads the wide settings of the job's current attempt.
func (l *Leader) LaunchSpec(ctx context.Context, b *batch.Batch, j *batch.Job) (recipe LaunchSpec, err error) {
	err = l.read(ctx, func(t *tx) error {
		t.queue(`SELECT EXISTS (SELECT FROM lease, batches b JOIN jobs j ON j.batch = b.key WHERE epoch = $1 AND b.key = $2 AND j.seq = $3
			AND NOT (b.removed OR b.suspended OR j.removed OR j.held OR j.restart OR j.stop IS NOT NULL
				OR b.until_met AND j.attempt = 1 OR b.last_request > $4))`,
			l.Epoch, b.Key, j.Key.Seq, j.Applied). // not b.LastRequest: the edit that decided may have ended with a request
			QueryRow(func(row pgx.Row) error { return row.Scan(&recipe.Wanted) })
		outlines, err := loadSpecSummaries(t, []*batch.Job{j})
		if err != nil {
			return err
		}
		if recipe.Revision, err = l.store.revision(t, b.Revision); err != nil {
			return err
		}
		spec := outlines[specKey{b.Key, j.Spec}]
		recipe.Settings = recipe.Revision.Effective(outlines[specKey{b.Key, defaultsPosition}].Settings, spec.Settings, j.Current.Policy.Overrides)
		recipe.HasPayload, recipe.PayloadSecret = spec.payloadBytes > 0, spec.PayloadSecret
		return nil
	})
	return recipe, err
}

// A SecretShare is one attempt's part of a shared Secret.
type SecretShare struct {
	AttemptName string
	Token       string
	Payload     []byte
}

// SecretShares gives a shared Secret's contents, for those of its attempts that are live.
func (l *Leader) SecretShares(ctx context.Context, name string) (shares []SecretShare, err error) {
	err = l.read(ctx, func(t *tx) error {
		var batchName string
		var seq, number int32
		var payload []byte
		return t.each(`SELECT b.name, a.seq, a.number, (SELECT payload FROM specs WHERE batch = j.batch AND position = j.spec)
			FROM attempts a`+lookUpBatch+lookUpJob+`
			WHERE a.ended IS NULL AND a.secret = $1`, []any{name}, []any{&batchName, &seq, &number, &payload}, func() {
			jobName := batch.JobName(batchName, seq)
			shares = append(shares, SecretShare{batch.AttemptName(jobName, number), l.store.JobToken(jobName, number), payload})
		})
	})
	return shares, err
}

// Secrets lists the shared Secrets that live attempts use, and those that none does.
func (l *Leader) Secrets(ctx context.Context) (used, spent []string, err error) {
	err = l.read(ctx, func(t *tx) error {
		if used, err = column[string](t, `SELECT DISTINCT secret FROM attempts WHERE ended IS NULL`); err == nil {
			spent, err = column[string](t, `SELECT name FROM secrets EXCEPT SELECT unnest($1::text[])`, used)
		}
		return err
	})
	return used, spent, err
}

// ForgetSecrets records that the Secrets have left the cluster.
func (l *Leader) ForgetSecrets(ctx context.Context, names []string) error {
	return l.write(ctx, func(t *tx) error {
		t.queue(`DELETE FROM secrets WHERE name = ANY ($1)`, names)
		return nil
	})
}

func refArrays(refs []AttemptRef) []any {
	attempts := make([]*batch.Attempt, len(refs))
	for i, ref := range refs {
		attempts[i] = &batch.Attempt{Job: ref.Job, Number: ref.Number}
	}
	return attemptKeyArrays(attempts)
}

// EndedAttempts reads those of the attempts that have ended and are not yet released.
func (l *Leader) EndedAttempts(ctx context.Context, refs []AttemptRef) (attempts []*batch.Attempt, err error) {
	err = l.read(ctx, func(t *tx) error {
		attempts, err = attemptTable.load(t, `FROM unnest($1::bigint[], $2::integer[], $3::integer[]) k (batch, seq, number)
			JOIN attempts a USING (batch, seq, number) WHERE a.ended IS NOT NULL AND NOT a.released`, refArrays(refs)...)
		return err
	})
	return attempts, err
}

// Release records that nothing of the ended attempts is left in the cluster.
func (l *Leader) Release(ctx context.Context, refs []AttemptRef) error {
	return l.write(ctx, func(t *tx) error {
		t.queue(`UPDATE attempts a SET released = true FROM unnest($1::bigint[], $2::integer[], $3::integer[]) k (batch, seq, number)
			WHERE (a.batch, a.seq, a.number) = (k.batch, k.seq, k.number) AND NOT a.released`, refArrays(refs)...)
		return nil
	})
}
