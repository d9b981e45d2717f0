package store

import (
	"context"

	"github.com/batchyard/batchyard/api"
)

// Latest reads the newest batch, or wrapper of a single job, that an owner submitted itself.
// With a parent it reads the newest that this job submitted. It gives nil if there is none.
func (s *Store) Latest(ctx context.Context, view View, owner, parent string) (latest *api.BatchStatus, err error) {
	// Ordering by owner, within a range of one, keeps Postgres from walking all batches by key for a caller that has none.
	newest := `SELECT key FROM batches WHERE component = $1 AND owner >= $2 AND owner <= $2
		AND owner <> '' AND parent = '' AND NOT removed ORDER BY owner DESC, key DESC LIMIT 1`
	submitter := owner
	if parent != "" {
		newest = `SELECT max(key) FROM (
			SELECT key FROM batches WHERE component = $1 AND parent <> '' AND parent = $2 AND NOT removed OFFSET 0) children`
		submitter = parent
	}
	err = s.read(ctx, func(t *tx) error {
		found, err := batchTable.load(t, `FROM batches b WHERE key = (`+newest+`)`, view.Component, submitter)
		if len(found) > 0 {
			latest = new(found[0].Status(view.Rules))
		}
		return err
	})
	return latest, err
}
