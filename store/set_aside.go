package store

import (
	"context"
	"maps"
	"slices"
)

// batchIsSetAside is the condition that the worker keeps failing on the batch b.
const batchIsSetAside = `b.key = ANY (ARRAY(SELECT batch FROM set_aside))`

// RecordSetAside replaces the list of batches on which the worker keeps failing. Each batch's key
// comes with what the worker could not do, which reads then give in the batch's message.
func (l *Leader) RecordSetAside(ctx context.Context, actions map[int64]string) error {
	batches := slices.Collect(maps.Keys(actions))
	texts := make([]string, len(batches))
	for i, key := range batches {
		texts[i] = actions[key]
	}
	return l.write(ctx, func(t *tx) error {
		t.queue(`DELETE FROM set_aside`)
		t.queue(`INSERT INTO set_aside SELECT * FROM unnest($1::bigint[], $2::text[])`, batches, texts)
		return nil
	})
}

// BatchName gives a batch's name for the log, or nothing if the batch is gone.
// It reads no other column, since one of those may be what is wrong with the batch.
func (l *Leader) BatchName(ctx context.Context, key int64) (name string, err error) {
	err = l.read(ctx, func(t *tx) error {
		return t.scanRow(`SELECT name FROM batches WHERE key = $1`, []any{key}, &name)
	})
	return name, err
}
