package store

import (
	"context"

	"github.com/batchyard/batchyard/api"
)

// newestOfOwner finds the key of an owner's newest batch. It asks for a range of one owner and
// orders by owner. Given "=", Postgres may walk all batches by key, for a caller that has none.
const newestOfOwner = `
	SELECT key FROM batches
	WHERE component = $1 AND owner >= $2 AND owner <= $2 AND owner <> '' AND origin = '' AND NOT removed
	ORDER BY owner DESC, key DESC
	LIMIT 1`

// newestOfParent finds the key of the newest batch that a job submitted.
// OFFSET 0 keeps Postgres from answering max by the same walk.
const newestOfParent = `
	SELECT max(key)
	FROM (
		SELECT key FROM batches
		WHERE component = $1 AND parent <> '' AND parent = $2 AND NOT removed
		OFFSET 0
	) children`

// Latest reads the newest batch, or wrapper of a single job, that an owner submitted itself, and not through a job or a schedule.
// With a parent it reads the newest that this job submitted. It gives nil if there is none.
func (s *Store) Latest(ctx context.Context, view View, owner, parent string) (latest *api.BatchStatus, err error) {
	newest := newestOfOwner
	submitter := owner
	if parent != "" {
		newest = newestOfParent
		submitter = parent
	}
	err = s.read(ctx, func(t *tx) error {
		found, err := batchTable.load(t, `FROM batches b WHERE key = (`+newest+`)`, view.Component, submitter)
		if err != nil || len(found) == 0 {
			return err
		}
		latest = new(found[0].Status(view.Rules))
		return nil
	})
	return latest, err
}
