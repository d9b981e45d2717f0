package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// onEach runs a request on each of the component's batches that match a condition, whose arguments start at $2.
// It commits a chunk of batches at a time. A batch that cannot be changed keeps no other from it, and its error
// is returned at the end.
func (s *Store) onEach(ctx context.Context, call Call, apply func(*edit, *editedBatch), where string, args ...any) error {
	args = append([]any{call.Component}, args...)
	inScope := `component = $1`
	if owner := ScopeOf(ctx).Owner; owner != "" {
		args = append(args, owner)
		inScope = fmt.Sprintf(`%s = $1 AND owner <> '' AND owner = $%d`, componentInOwnerIndexes, len(args))
	}
	sql := `SELECT key FROM batches b WHERE ` + inScope + ` AND NOT removed AND (` + where + `)`
	var keys []int64
	err := s.read(ctx, func(t *tx) (err error) {
		keys, err = column[int64](t, sql, args...)
		return err
	})
	if err != nil {
		return err
	}

	applyToLocked := func(e *edit) error {
		for _, b := range e.batches {
			if !b.Removed { // it may have been deleted since the keys were read
				apply(e, b)
			}
		}
		return e.applyRequests()
	}

	// A group does not wait for a lock, since it would hold all its other batches meanwhile.
	var singly []int64
	for group := range slices.Chunk(keys, chunk) {
		var skipped []int64
		err := s.request(ctx, call, func(e *edit) (err error) {
			skipped, err = e.lockFree(group)
			if err != nil {
				return err
			}
			return applyToLocked(e)
		})
		switch {
		case Unavailable(err) || ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case err != nil:
			singly = append(singly, group...)
		default:
			singly = append(singly, skipped...)
		}
	}

	var firstErr error
	for _, key := range singly {
		err := s.request(ctx, call, func(e *edit) error {
			if err := e.lock(key); err != nil {
				return err
			}
			return applyToLocked(e)
		})
		if Unavailable(err) || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return firstErr
}
