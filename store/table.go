package store

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// A field ties a column to a part of T, once, for reads, inserts and updates.
type field[T any] struct {
	name, arrayType string
	target          func(*T) any // nil if the column is only written
	appendBinary    func([]byte, *T) []byte
	values          func([]*T) any
}

func encoded[T, V any](name, sqlType string, target func(*T) any, encode func(*T) V) field[T] {
	appendValue := binaryForm[V](sqlType)
	return field[T]{
		name: name, arrayType: sqlType + "[]", target: target,
		appendBinary: func(out []byte, row *T) []byte { return appendValue(out, encode(row)) },
		values: func(rows []*T) any {
			values := make(pgtype.FlatArray[V], len(rows)) // spares pgx its reflection
			for i, row := range rows {
				values[i] = encode(row)
			}
			return values
		},
	}
}

func plain[T, V any](name, sqlType string, at func(*T) *V) field[T] {
	return encoded(name, sqlType, func(row *T) any { return at(row) }, func(row *T) V { return *at(row) })
}

// enum is a column of a string type. sqlType is text or an enum.
func enum[T any, V ~string](name, sqlType string, at func(*T) *V) field[T] {
	return encoded(name, "text[]::"+sqlType, func(row *T) any { return at(row) }, func(row *T) string { return string(*at(row)) })
}

// timestamp stores the zero time as NULL.
func timestamp[T any](name string, at func(*T) *time.Time) field[T] {
	return encoded(name, "timestamptz", func(row *T) any { return (*timeTarget)(at(row)) },
		func(row *T) pgtype.Timestamptz { return pgtype.Timestamptz{Time: *at(row), Valid: !at(row).IsZero()} })
}

type timeTarget time.Time

func (t *timeTarget) ScanTimestamptz(value pgtype.Timestamptz) error {
	*t = timeTarget(value.Time.UTC())
	return nil
}

// document stores a value as JSON, and an empty one as NULL.
func document[T, V any](name, sqlType string, at func(*T) *V) field[T] {
	return encoded(name, sqlType, func(row *T) any { return jsonTarget{at(row)} }, func(row *T) []byte {
		value := reflect.ValueOf(at(row)).Elem()
		if kind := value.Kind(); value.IsZero() || (kind == reflect.Map || kind == reflect.Slice) && value.Len() == 0 {
			return nil
		}
		return marshal(at(row))
	})
}

func marshal(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("store a %T: %v", value, err)) // validation admits nothing without a JSON form
	}
	return text
}

type jsonTarget struct{ into any }

func (t jsonTarget) ScanBytes(text []byte) error {
	if text == nil {
		return nil
	}
	return json.Unmarshal(text, t.into)
}

// A table holds the set-based statements for rows of T.
type table[T any] struct {
	name                 string
	all, updated         []field[T]
	columns              string // what load reads, under the alias
	insertSQL, updateSQL string
}

func newTable[T any](name, alias string, key, fixed, changing []field[T]) *table[T] {
	list := func(fields []field[T], separator string, format func(int, field[T]) string) string {
		var parts []string
		for i, f := range fields {
			if part := format(i, f); part != "" {
				parts = append(parts, part)
			}
		}
		return strings.Join(parts, separator)
	}
	named := func(format string) func(int, field[T]) string {
		return func(_ int, f field[T]) string { return fmt.Sprintf(format, f.name) }
	}
	array := func(i int, f field[T]) string { return fmt.Sprintf("$%d::%s", i+1, f.arrayType) }

	t := &table[T]{name: name}
	t.all = append(append(append(t.all, key...), fixed...), changing...)
	t.updated = append(append(t.updated, key...), changing...)
	t.columns = list(t.all, ", ", func(_ int, f field[T]) string {
		if f.target == nil {
			return ""
		}
		return alias + "." + f.name
	})
	t.insertSQL = fmt.Sprintf("INSERT INTO %s (%s) SELECT * FROM unnest(%s)", name, list(t.all, ", ", named("%s")), list(t.all, ", ", array))
	t.updateSQL = fmt.Sprintf("UPDATE %s t SET %s FROM unnest(%s) u (%s) WHERE %s", name, list(changing, ", ", named("%[1]s = u.%[1]s")),
		list(t.updated, ", ", array), list(t.updated, ", ", named("%s")), list(key, " AND ", named("t.%[1]s = u.%[1]s")))
	return t
}

// load selects the table's columns. rest is the statement from FROM on, and must use the table's alias.
func (tb *table[T]) load(t *tx, rest string, args ...any) (loaded []*T, err error) {
	t.queue("SELECT "+tb.columns+" "+rest, args...).Query(func(rows pgx.Rows) error {
		targets := make([]any, 0, len(tb.all))
		for rows.Next() {
			row := new(T)
			targets = targets[:0]
			for _, f := range tb.all {
				if f.target != nil {
					targets = append(targets, f.target(row))
				}
			}
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			loaded = append(loaded, row)
		}
		return rows.Err()
	})
	err = t.flush()
	return loaded, err
}

func (tb *table[T]) insert(t *tx, rows []*T) { queueArrays(t, tb.insertSQL, tb.all, rows) }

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
