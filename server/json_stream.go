package server

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/batchyard/batchyard/api"
)

// flushBytes is how much a jsonStream gathers before it writes.
const flushBytes = 64 << 10

// A jsonStream writes JSON of any length in bounded memory.
//
// It flushes before a value and never after one. So the last value is always still in the buffer,
// where item and batch can trim its end, and a short reply is never flushed at all.
type jsonStream struct {
	out        io.Writer
	buffer     bytes.Buffer
	encoder    *json.Encoder
	needsComma bool // the open list already has an item
}

func newJSONStream(out io.Writer) *jsonStream {
	s := &jsonStream{out: out}
	s.encoder = json.NewEncoder(&s.buffer)
	return s
}

func (s *jsonStream) flush() error {
	_, err := s.buffer.WriteTo(s.out)
	return err
}

// line writes a value and a line break.
func (s *jsonStream) line(value any) error {
	if s.buffer.Len() >= flushBytes {
		if err := s.flush(); err != nil {
			return err
		}
	}
	return s.encoder.Encode(value)
}

// item writes a value, as part of the open list if there is one.
func (s *jsonStream) item(value any) error {
	if s.needsComma {
		s.buffer.WriteByte(',')
	}
	s.needsComma = true
	if err := s.line(value); err != nil {
		return err
	}
	s.buffer.Truncate(s.buffer.Len() - len("\n"))
	return nil
}

// job is item in the form that the store takes as a callback.
func (s *jsonStream) job(status api.JobStatus) error { return s.item(&status) }

// list writes the items that fill adds.
func (s *jsonStream) list(fill func() error) error {
	s.buffer.WriteByte('[')
	s.needsComma = false
	err := fill()
	s.buffer.WriteByte(']')
	s.needsComma = true
	return err
}

// batch writes a batch with the jobStatuses that fill adds.
func (s *jsonStream) batch(status api.BatchStatus, fill func() error) error {
	if err := s.item(status); err != nil {
		return err
	}
	// Reopen the object that was just written, to add one more field.
	s.buffer.Truncate(s.buffer.Len() - len("}"))
	s.buffer.WriteString(`,"jobStatuses":`)
	err := s.list(fill)
	s.buffer.WriteByte('}')
	return err
}
