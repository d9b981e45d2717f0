package store

import "github.com/jackc/pgx/v5"

// minCopyRows is the number of rows from which COPY beats one INSERT of arrays.
const minCopyRows = 500

// A bulk inserts rows into one table. Short runs of rows are gathered for one INSERT, and long ones
// are streamed with COPY, so that a submit of 100,000 jobs never has them all in memory.
type bulk[T any] struct {
	table *table[T]
	rows  []*T // waiting for finish
}

// add inserts n rows, which it gets by calling row with 0 to n-1.
// A long run is sent at once, ahead of any statements that the transaction has queued.
func (b *bulk[T]) add(t *tx, n int, row func(int) *T) error {
	if n < minCopyRows {
		for i := range n {
			b.rows = append(b.rows, row(i))
		}
		return nil
	}

	fields := b.table.all
	values := make([]any, len(fields)) // pgx encodes each row before it asks for the next
	valuesOf := func(i int) ([]any, error) {
		next := row(i)
		for column, f := range fields {
			values[column] = f.value(next)
		}
		return values, nil
	}
	_, err := t.conn.CopyFrom(t.ctx, pgx.Identifier{b.table.name}, columnNames(fields), pgx.CopyFromSlice(n, valuesOf))
	return err
}

// finish queues the INSERT of the gathered rows.
func (b *bulk[T]) finish(t *tx) { b.table.insert(t, b.rows) }
