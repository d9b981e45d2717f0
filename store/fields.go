package store

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// A field ties a column to a part of T, once, for reads, inserts, updates and COPY.
// The functions of this file make fields, and rows.go lists them for each table.
type field[T any] struct {
	name      string
	arrayType string // the SQL type of a parameter that holds the column for many rows
	lookUp    string // an expression that is read in place of a column; it is never written

	// target gives where a read puts the column's value. It is nil if the column is only written.
	target func(*T) any
	// values gives the column of many rows as one array, for INSERT and UPDATE.
	values func([]*T) any
	// appendBinary appends one row's value in the format of COPY.
	appendBinary func([]byte, *T) []byte
}

// encoded is the general case: a column that is read into target, and written as what encode returns.
func encoded[T, V any](name, sqlType string, target func(*T) any, encode func(*T) V) field[T] {
	appendValue := binaryEncoder[V](sqlType)
	return field[T]{
		name:      name,
		arrayType: sqlType + "[]",
		target:    target,
		values: func(rows []*T) any {
			values := make(pgtype.FlatArray[V], len(rows)) // pgx would use reflection on a plain slice
			for i, row := range rows {
				values[i] = encode(row)
			}
			return values
		},
		appendBinary: func(out []byte, row *T) []byte { return appendValue(out, encode(row)) },
	}
}

// derived is a column that is computed from the row for queries to filter by, and is never read back.
func derived[T, V any](name, sqlType string, compute func(*T) V) field[T] {
	return encoded(name, sqlType, nil, compute)
}

// lookedUp is a value that is read from another table together with the row.
func lookedUp[T, V any](expression string, at func(*T) *V) field[T] {
	return field[T]{lookUp: expression, target: func(row *T) any { return at(row) }}
}

// lookedUpDocument is lookedUp for JSON, which may be NULL.
func lookedUpDocument[T, V any](expression string, at func(*T) *V) field[T] {
	return field[T]{lookUp: expression, target: func(row *T) any { return jsonTarget{at(row)} }}
}

// plain is a column whose Go value is stored as it is. at gives the value's address within a row.
func plain[T, V any](name, sqlType string, at func(*T) *V) field[T] {
	target := func(row *T) any { return at(row) }
	encode := func(row *T) V { return *at(row) }
	return encoded(name, sqlType, target, encode)
}

// enum is a column of a named string type. sqlType is text or an enum of Postgres.
// Its values are sent as an array of text and then cast, because pgx does not know our enums.
func enum[T any, V ~string](name, sqlType string, at func(*T) *V) field[T] {
	target := func(row *T) any { return at(row) }
	encode := func(row *T) string { return string(*at(row)) }
	return encoded(name, "text[]::"+sqlType, target, encode)
}

// timestamp is a column of times, which stores the zero time as NULL.
func timestamp[T any](name string, at func(*T) *time.Time) field[T] {
	target := func(row *T) any { return (*timeTarget)(at(row)) }
	encode := func(row *T) pgtype.Timestamptz {
		value := *at(row)
		return pgtype.Timestamptz{Time: value, Valid: !value.IsZero()}
	}
	return encoded(name, "timestamptz", target, encode)
}

// A timeTarget scans a timestamp as UTC, and NULL as the zero time.
type timeTarget time.Time

func (t *timeTarget) ScanTimestamptz(value pgtype.Timestamptz) error {
	*t = timeTarget(value.Time.UTC())
	return nil
}

// document is a column that stores a value as JSON, and an empty one as NULL.
func document[T, V any](name, sqlType string, at func(*T) *V) field[T] {
	target := func(row *T) any { return jsonTarget{at(row)} }
	encode := func(row *T) []byte {
		if isEmptyDocument(reflect.ValueOf(at(row)).Elem()) {
			return nil
		}
		return marshal(at(row))
	}
	return encoded(name, sqlType, target, encode)
}

func isEmptyDocument(value reflect.Value) bool {
	switch value.Kind() {
	case reflect.Map, reflect.Slice:
		return value.Len() == 0
	default:
		return value.IsZero()
	}
}

// marshal encodes a value that is to be stored. It cannot fail, since validation admits nothing without a JSON form.
func marshal(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("store a %T: %v", value, err))
	}
	return text
}

// A jsonTarget scans JSON into the value that it points to. NULL leaves the value as it is.
type jsonTarget struct{ into any }

func (t jsonTarget) ScanBytes(text []byte) error {
	if text == nil {
		return nil
	}
	return json.Unmarshal(text, t.into)
}
