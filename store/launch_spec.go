package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A LaunchSpec is what an attempt's manifest is made from, beyond its job and batch.
type LaunchSpec struct {
	// Wanted is false if a request or a takeover has come since the decision to create the Job.
	Wanted        bool
	Revision      *batch.Revision
	Settings      batch.Settings
	HasPayload    bool
	PayloadSecret *api.PayloadSecretRef
}

// LaunchSpec reads the settings of the job's current attempt, just before its Job is created.
func (l *Leader) LaunchSpec(ctx context.Context, b *batch.Batch, j *batch.Job) (LaunchSpec, error) {
	if j.Key.IsRunner() {
		return l.runnerLaunchSpec(ctx, b, j.Key)
	}

	var launch LaunchSpec
	err := l.read(ctx, func(t *tx) error {
		l.queueWantedCheck(t, j, &launch.Wanted)
		specs, err := loadSpecSummaries(t, []*batch.Job{j})
		if err != nil {
			return err
		}
		launch.Revision, err = l.store.revision(t, b.Revision)
		if err != nil {
			return err
		}
		// These are the overrides of the claim. The job's own may belong to its next attempt.
		launch.Settings = specs.effectiveSettings(launch.Revision, j, j.Current.Policy.Overrides)
		spec := specs.of(j)
		launch.HasPayload = spec.payloadBytes > 0
		launch.PayloadSecret = spec.PayloadSecret
		return nil
	})
	return launch, err
}

// queueWantedCheck asks whether the job's attempt should still be created, and sets wanted at the next
// round trip. A create can wait long behind others, and a job that was stopped meanwhile must not start.
// The condition repeats a part of batch.Decide, and a test checks that the two agree.
//
// Any batch-wide request that the job has not seen counts against it. That is measured by j.Applied and
// not by the batch's LastRequest, because the edit that decided to create may itself have ended with a
// request, as when a failure in it exceeds the batch's tolerance.
func (l *Leader) queueWantedCheck(t *tx, j *batch.Job, wanted *bool) {
	query := t.queue(`
		SELECT EXISTS (
			SELECT FROM lease, batches b JOIN jobs j ON j.batch = b.key
			WHERE epoch = $1 AND b.key = $2 AND j.seq = $3
				AND NOT (b.removed OR b.suspended OR b.not_before IS NOT NULL OR j.removed OR j.held OR j.restart OR j.stop IS NOT NULL
					OR b.until_met AND j.attempt = 1
					OR b.last_request > $4))`,
		l.Epoch, j.Key.Batch, j.Key.Seq, j.Applied)
	query.QueryRow(func(row pgx.Row) error { return row.Scan(wanted) })
}
