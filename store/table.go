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
//	INSERT INTO example (k, v) SELECT unnest($1::bigint[]), unnest($2::text[])
//	UPDATE example t SET v = u.v FROM (SELECT unnest($1::bigint[]), unnest($2::text[])) u (k, v) WHERE t.k = u.k
//
// In a select list the arrays are read side by side. With "FROM unnest(...)", Postgres would first copy each to a buffer.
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
	updatedNames := joinColumns(updated, "%s", ", ")
	assignments := joinColumns(changing, "%[1]s = u.%[1]s", ", ")
	sameKey := joinColumns(key, "t.%[1]s = u.%[1]s", " AND ")
	tb := &table[T]{
		name:    name,
		updated: updated,
		read:    read,
		columns: strings.Join(selected, ", "),
		updateSQL: fmt.Sprintf("UPDATE %s t SET %s FROM (SELECT %s) u (%s) WHERE %s",
			name, assignments, unnestParameters(updated), updatedNames, sameKey),
	}
	tb.setInserted(all)
	return tb
}

// setInserted chooses the fields that INSERT and COPY send.
func (tb *table[T]) setInserted(fields []field[T]) {
	names := joinColumns(fields, "%s", ", ")
	tb.all = fields
	tb.copySQL = fmt.Sprintf("COPY %s (%s) FROM STDIN BINARY", tb.name, names)
	tb.insertSQL = fmt.Sprintf("INSERT INTO %s (%s) SELECT %s", tb.name, names, unnestParameters(fields))
}

// withDefaults gives a copy of the table whose inserts leave the named columns to their defaults in the schema.
func (tb *table[T]) withDefaults(columns ...string) *table[T] {
	hasDefault := func(f field[T]) bool { return slices.Contains(columns, f.name) }
	narrow := *tb
	narrow.setInserted(slices.DeleteFunc(slices.Clone(tb.all), hasDefault))
	return &narrow
}

// joinColumns puts each field's name through the format, and joins the results.
func joinColumns[T any](fields []field[T], format, separator string) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = fmt.Sprintf(format, f.name)
	}
	return strings.Join(parts, separator)
}

// unnestParameters gives a parameter for each field, as in "unnest($1::bigint[]), unnest($2::text[])".
func unnestParameters[T any](fields []field[T]) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = fmt.Sprintf("unnest($%d::%s)", i+1, f.arrayType)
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
