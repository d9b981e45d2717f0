package store

import (
	"context"
	"slices"
)

// onEach runs a request on each of the component's batches that match a condition, whose arguments start
// at $2. It commits a chunk of batches at a time, so after an error the earlier chunks stay changed.
func (s *Store) onEach(ctx context.Context, call Call, apply func(*edit, *editedBatch), where string, args ...any) error {
	sql := `SELECT key FROM batches WHERE component = $1 AND NOT removed AND ` + where
	args = append([]any{call.Component}, args...)
	var keys []int64
	err := s.read(ctx, func(t *tx) (err error) {
		keys, err = column[int64](t, sql, args...)
		return err
	})
	if err != nil {
		return err
	}

	for some := range slices.Chunk(keys, chunk) {
		err := s.request(ctx, call, func(e *edit) error {
			if err := e.lock(some); err != nil {
				return err
			}
			for _, b := range e.batches {
				if !b.Removed { // it may have been deleted since the keys were read
					apply(e, b)
				}
			}
			return e.applyRequests()
		})
		if err != nil {
			return err
		}
	}
	return nil
}
