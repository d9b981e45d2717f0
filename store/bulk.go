package store

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// minCopyRows is the number of rows from which COPY beats one INSERT of arrays.
const minCopyRows = 500

// A bulk gathers rows to insert, and streams long runs of them with COPY.
type bulk[T any] struct {
	table *table[T]
	rows  []*T
}

func (b *bulk[T]) add(t *tx, n int, row func(int) *T) error {
	if n < minCopyRows {
		for i := range n {
			b.rows = append(b.rows, row(i))
		}
		return nil
	}
	names := make([]string, len(b.table.all))
	for i, f := range b.table.all {
		names[i] = f.name
	}
	_, err := t.conn.Conn().PgConn().CopyFrom(t.ctx, &copyStream[T]{fields: b.table.all, row: row, rows: n, unread: []byte(copyHeader)},
		fmt.Sprintf("COPY %s (%s) FROM STDIN BINARY", b.table.name, strings.Join(names, ", ")))
	return err
}

func (b *bulk[T]) finish(t *tx) { b.table.insert(t, b.rows) }

// copyHeader is the signature of COPY's binary format, with no flags and no extension.
const copyHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"

// A copyStream encodes rows as they are read. pgx's own encoder looks up a plan
// for every value, which was over half of the server's time in a large submit.
type copyStream[T any] struct {
	fields         []field[T]
	row            func(int) *T
	rows, next     int
	buffer, unread []byte
}

func (s *copyStream[T]) Read(into []byte) (int, error) {
	if len(s.unread) == 0 {
		if s.next == s.rows {
			return 0, io.EOF
		}
		for s.buffer = s.buffer[:0]; s.next < s.rows && len(s.buffer) < len(into); s.next++ {
			row := s.row(s.next)
			s.buffer = binary.BigEndian.AppendUint16(s.buffer, uint16(len(s.fields)))
			for _, f := range s.fields {
				s.buffer = f.appendBinary(s.buffer, row)
			}
		}
		s.unread = s.buffer
	}
	n := copy(into, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

var postgresEpoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()

// binaryForm gives the function that appends a value's length and bytes.
func binaryForm[V any](sqlType string) func([]byte, V) []byte {
	length := func(out []byte, n int) []byte { return binary.BigEndian.AppendUint32(out, uint32(n)) }
	const null = -1
	integer := func(out []byte, v int32) []byte { return binary.BigEndian.AppendUint32(length(out, 4), uint32(v)) }
	bigint := func(out []byte, v int64) []byte { return binary.BigEndian.AppendUint64(length(out, 8), uint64(v)) }
	var version []byte
	if sqlType == "jsonb" {
		version = []byte{1}
	}
	for _, form := range []any{
		integer, bigint,
		func(out []byte, v string) []byte { return append(length(out, len(v)), v...) },
		func(out []byte, v bool) []byte {
			if v {
				return append(length(out, 1), 1)
			}
			return append(length(out, 1), 0)
		},
		func(out []byte, v *int32) []byte {
			if v == nil {
				return length(out, null)
			}
			return integer(out, *v)
		},
		func(out []byte, v []byte) []byte {
			if v == nil {
				return length(out, null)
			}
			return append(append(length(out, len(version)+len(v)), version...), v...)
		},
		func(out []byte, v pgtype.Timestamptz) []byte {
			if !v.Valid {
				return length(out, null)
			}
			return bigint(out, v.Time.UnixMicro()-postgresEpoch)
		},
	} {
		if fits, ok := form.(func([]byte, V) []byte); ok {
			return fits
		}
	}
	panic(fmt.Sprintf("no binary form for a %T as %s", *new(V), sqlType)) // when the tables are declared
}
