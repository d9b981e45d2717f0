package store

import (
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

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
func (b *bulk[T]) add(t *tx, n int, row func(int) T) error {
	if n < minCopyRows {
		for i := range n {
			b.rows = append(b.rows, new(row(i)))
		}
		return nil
	}
	stream := &copyStream[T]{fields: b.table.all, row: row, rows: n, unread: []byte(copyHeader)}
	_, err := t.conn.Conn().PgConn().CopyFrom(t.ctx, stream, b.table.copySQL)
	return err
}

// finish queues the INSERT of the gathered rows.
func (b *bulk[T]) finish(t *tx) { b.table.insert(t, b.rows) }

// The rest of this file writes COPY's binary format, which the manual of Postgres describes under
// COPY. After a header, each row is its number of fields, and each field is its length and its bytes.
// All numbers are big-endian.
//
// pgx has an encoder of its own, but it looks up a plan for every value. Here each column's encoder
// is chosen once, with its table. docs/performance.md says how much that saves.
const (
	// copyHeader is the format's signature, followed by no flags and no extension.
	copyHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	// nullLength stands in the place of a length for NULL.
	nullLength = -1
	// jsonbVersion is the byte that comes before the text of a jsonb value.
	jsonbVersion = 1
)

// postgresEpoch is the moment from which Postgres counts a timestamp's microseconds.
var postgresEpoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()

// A copyStream is an io.Reader that makes and encodes rows as they are read.
type copyStream[T any] struct {
	fields  []field[T]
	row     func(int) T
	current T      // used again for each row, since the garbage of 200,000 would double the heap
	rows    int    // how many there are in all
	next    int    // the first that is not encoded yet
	buffer  []byte // used again for each run of rows
	unread  []byte // encoded, and not yet handed to the reader
}

func (s *copyStream[T]) Read(into []byte) (int, error) {
	if len(s.unread) == 0 {
		if s.next == s.rows {
			return 0, io.EOF
		}
		s.encodeMore(len(into))
	}
	n := copy(into, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// encodeMore encodes whole rows until it has at least size bytes, or there are no more rows.
func (s *copyStream[T]) encodeMore(size int) {
	s.buffer = s.buffer[:0]
	for s.next < s.rows && len(s.buffer) < size {
		s.current = s.row(s.next)
		s.next++
		s.buffer = binary.BigEndian.AppendUint16(s.buffer, uint16(len(s.fields)))
		for _, f := range s.fields {
			s.buffer = f.appendBinary(s.buffer, &s.current)
		}
	}
	s.unread = s.buffer
}

// binaryEncoder gives the function that appends a V as one field. It panics if there
// is none, which happens as the program starts, when the tables are declared.
func binaryEncoder[V any](sqlType string) func([]byte, V) []byte {
	var encoder any
	var zero V
	switch any(zero).(type) {
	case int32:
		encoder = appendInteger
	case *int32:
		encoder = appendOptionalInteger
	case int64:
		encoder = appendBigint
	case bool:
		encoder = appendBoolean
	case string:
		encoder = appendText
	case pgtype.Timestamptz:
		encoder = appendTimestamp
	case []byte:
		encoder = appendBytes
		if sqlType == "jsonb" {
			encoder = appendJSONB
		}
	default:
		panic(fmt.Sprintf("no binary form for a %T as %s", zero, sqlType))
	}
	return encoder.(func([]byte, V) []byte)
}

func appendLength(out []byte, length int) []byte {
	return binary.BigEndian.AppendUint32(out, uint32(length))
}

func appendInteger(out []byte, value int32) []byte {
	out = appendLength(out, 4)
	return binary.BigEndian.AppendUint32(out, uint32(value))
}

func appendOptionalInteger(out []byte, value *int32) []byte {
	if value == nil {
		return appendLength(out, nullLength)
	}
	return appendInteger(out, *value)
}

func appendBigint(out []byte, value int64) []byte {
	out = appendLength(out, 8)
	return binary.BigEndian.AppendUint64(out, uint64(value))
}

func appendBoolean(out []byte, value bool) []byte {
	out = appendLength(out, 1)
	if value {
		return append(out, 1)
	}
	return append(out, 0)
}

func appendText(out []byte, value string) []byte {
	out = appendLength(out, len(value))
	return append(out, value...)
}

func appendTimestamp(out []byte, value pgtype.Timestamptz) []byte {
	if !value.Valid {
		return appendLength(out, nullLength)
	}
	return appendBigint(out, value.Time.UnixMicro()-postgresEpoch)
}

// appendBytes serves both bytea and json.
func appendBytes(out, value []byte) []byte {
	if value == nil {
		return appendLength(out, nullLength)
	}
	out = appendLength(out, len(value))
	return append(out, value...)
}

func appendJSONB(out, value []byte) []byte {
	if value == nil {
		return appendLength(out, nullLength)
	}
	out = appendLength(out, 1+len(value))
	out = append(out, jsonbVersion)
	return append(out, value...)
}
