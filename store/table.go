package store

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A table holds the statements that read and write rows of T, all built from one list of fields.
//
// A write sends each column as one array, and unnest turns the arrays back into rows. So one prepared
// statement serves any number of rows. For a table with the key k and the changing column v:
//
//	INSERT INTO example (k, v) SELECT * FROM unnest($1::bigint[], $2::text[])
//	UPDATE example t SET v = u.v FROM unnest($1::bigint[], $2::text[]) u (k, v) WHERE t.k = u.k
type table[T any] struct {
	name    string
	all     []field[T] // what an insert sends
	updated []field[T] // what an update sends: the key, and the columns that can change
	read    []field[T] // what load selects
	columns string     // the same as SQL, under the table's alias

	insertSQL, updateSQL, copySQL string
}

// newTable declares a table by its key, the columns that never change after the insert, and those that do.
func newTable[T any](name, alias string, key, fixed, changing []field[T]) *table[T] {
	fields := slices.Concat(key, fixed, changing)
	all := slices.DeleteFunc(slices.Clone(fields), func(f field[T]) bool { return f.lookUp != "" })
	updated := slices.Concat(key, changing)
	read := slices.DeleteFunc(fields, func(f field[T]) bool { return f.target == nil })

	selected := make([]string, len(read))
	for i, f := range read {
		selected[i] = cmp.Or(f.lookUp, alias+"."+f.name)
	}
	allNames := joinColumns(all, "%s", ", ")
	updatedNames := joinColumns(updated, "%s", ", ")
	assignments := joinColumns(changing, "%[1]s = u.%[1]s", ", ")
	sameKey := joinColumns(key, "t.%[1]s = u.%[1]s", " AND ")
	return &table[T]{
		name:      name,
		all:       all,
		updated:   updated,
		read:      read,
		columns:   strings.Join(selected, ", "),
		copySQL:   fmt.Sprintf("COPY %s (%s) FROM STDIN BINARY", name, allNames),
		insertSQL: fmt.Sprintf("INSERT INTO %s (%s) SELECT * FROM unnest(%s)", name, allNames, arrayParameters(all)),
		updateSQL: fmt.Sprintf("UPDATE %s t SET %s FROM unnest(%s) u (%s) WHERE %s",
			name, assignments, arrayParameters(updated), updatedNames, sameKey),
	}
}

// joinColumns puts each field's name through the format, and joins the results.
func joinColumns[T any](fields []field[T], format, separator string) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = fmt.Sprintf(format, f.name)
	}
	return strings.Join(parts, separator)
}

// arrayParameters gives a parameter for each field, as in "$1::bigint[], $2::text[]".
func arrayParameters[T any](fields []field[T]) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = fmt.Sprintf("$%d::%s", i+1, f.arrayType)
	}
	return strings.Join(parts, ", ")
}

// load selects whole rows. rest is the statement from FROM on, and must use the table's alias.
func (tb *table[T]) load(t *tx, rest string, args ...any) ([]*T, error) {
	var loaded []*T
	query := t.queue("SELECT "+tb.columns+" "+rest, args...)
	query.Query(func(rows pgx.Rows) (err error) {
		loaded, err = tb.scan(rows)
		return err
	})
	err := t.flush()
	return loaded, err
}

// scan reads the result of a query that selects the table's columns.
func (tb *table[T]) scan(rows pgx.Rows) ([]*T, error) {
	var scanned []*T
	targets := make([]any, len(tb.read))
	for rows.Next() {
		row := new(T)
		for i, f := range tb.read {
			targets[i] = f.target(row)
		}
		if err := rows.Scan(targets...); err != nil {
			return scanned, err
		}
		scanned = append(scanned, row)
	}
	return scanned, rows.Err()
}

// insert queues one statement that adds the rows, if there are any.
func (tb *table[T]) insert(t *tx, rows []*T) { queueArrays(t, tb.insertSQL, tb.all, rows) }

// update queues one statement that rewrites the rows' changing columns, if there are any rows.
func (tb *table[T]) update(t *tx, rows []*T) { queueArrays(t, tb.updateSQL, tb.updated, rows) }

func queueArrays[T any](t *tx, sql string, fields []field[T], rows []*T) {
	if len(rows) == 0 {
		return
	}
	args := make([]any, len(fields))
	for i, f := range fields {
		args[i] = f.values(rows)
	}
	t.queue(sql, args...)
}
