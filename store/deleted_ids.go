package store

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// deletedIDLifetime is how long the id of a deleted batch or job is remembered.
const deletedIDLifetime = 24 * time.Hour

// findDeleted looks in three places. A removed batch or job keeps its row while anything
// of it is in the cluster. When the row is deleted, a trigger copies its id to deleted_ids.
const findDeleted = `
	(SELECT name, NULL::integer
		FROM batches
		WHERE component = $1 AND batch_id <> '' AND batch_id = $2 AND removed AND $4 IN ('', owner)
		LIMIT 1)
	UNION ALL
	(SELECT b.name, j.seq
		FROM jobs j JOIN batches b ON b.key = j.batch
		WHERE j.component = $1 AND j.job_id <> '' AND j.job_id = $2 AND (j.removed OR b.removed) AND $4 IN ('', b.owner)
		LIMIT 1)
	UNION ALL
	(SELECT batch_name, seq
		FROM deleted_ids
		WHERE component = $1 AND id = $2 AND deleted > $3 AND $4 IN ('', owner)
		ORDER BY deleted DESC, batch_name DESC)
	LIMIT 1`

// Deleted gives one batch or job that had the id and was deleted in the last day, or none.
func (s *Store) Deleted(ctx context.Context, component, id string) ([]api.Deleted, error) {
	found := []api.Deleted{}
	err := s.read(ctx, func(t *tx) error {
		var name string
		var seq *int32 // nil for a batch
		args := []any{component, id, t.now.Add(-deletedIDLifetime), t.scope().Owner}
		return t.each(findDeleted, args, []any{&name, &seq}, func() {
			if seq != nil {
				name = batch.JobName(name, *seq)
			}
			found = []api.Deleted{{ID: id, Name: name}}
		})
	})
	return found, err
}
