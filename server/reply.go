package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	jsonType = "application/json; charset=utf-8"
	// writeTimeout drops a client that stops reading. It holds for each write, so a long stream is safe.
	writeTimeout = 30 * time.Second
	flushBytes   = 64 << 10
)

// send writes a whole reply.
func (c *call) send(code int, contentType string, body []byte) {
	c.Header().Set("Content-Type", contentType)
	c.Header().Set("Content-Length", strconv.Itoa(len(body)))
	c.WriteHeader(code)
	_, _ = c.Write(body) // a client that has left needs no answer
}

// answer replies with value as JSON, or else with the error.
func (c *call) answer(value any, err error) {
	var body []byte
	if err == nil {
		body, err = json.Marshal(value)
	}
	if err != nil {
		c.fail(err)
		return
	}
	c.send(http.StatusOK, jsonType, body)
}

func (c *call) acknowledge(err error, format string, args ...any) {
	c.answer(c.acknowledgement(fmt.Sprintf(format, args...)), err)
}

func (c *call) acknowledgement(message string) api.Status {
	return api.Status{Status: "Success", Code: http.StatusOK, Message: message, Warnings: c.warnings}
}

// reply answers with what render writes, however long. Its last part is held
// back, so a short reply has a length and can still become an error.
func (c *call) reply(contentType string, render func(*stream) error) {
	c.Header().Set("Content-Type", contentType)
	s := newStream(c)
	switch err := render(s); {
	case err != nil:
		c.fail(err)
	case c.status == 0:
		c.send(http.StatusOK, contentType, s.buffer.Bytes())
	default:
		_ = s.flush() // a client that has left needs no answer
	}
}

// A stream writes JSON in bounded memory.
type stream struct {
	out     io.Writer
	buffer  bytes.Buffer
	encoder *json.Encoder
	comma   bool // the open list has an item
}

func newStream(out io.Writer) *stream {
	s := &stream{out: out}
	s.encoder = json.NewEncoder(&s.buffer)
	return s
}

func (s *stream) flush() error {
	_, err := s.buffer.WriteTo(s.out)
	return err
}

// line writes a value and a line break.
func (s *stream) line(value any) error {
	if s.buffer.Len() >= flushBytes {
		if err := s.flush(); err != nil {
			return err
		}
	}
	return s.encoder.Encode(value)
}

// item writes a value, as part of the open list if there is one.
func (s *stream) item(value any) error {
	if s.comma {
		s.buffer.WriteByte(',')
	}
	s.comma = true
	err := s.line(value)
	if err == nil {
		s.buffer.Truncate(s.buffer.Len() - len("\n"))
	}
	return err
}

func (s *stream) job(status api.JobStatus) error { return s.item(&status) }

// list writes the items that fill adds.
func (s *stream) list(fill func() error) error {
	s.buffer.WriteByte('[')
	s.comma = false
	err := fill()
	s.buffer.WriteByte(']')
	s.comma = true
	return err
}

// batch writes a batch with the jobStatuses that fill adds.
func (s *stream) batch(status api.BatchStatus, fill func() error) error {
	if err := s.item(status); err != nil {
		return err
	}
	s.buffer.Truncate(s.buffer.Len() - len("}"))
	s.buffer.WriteString(`,"jobStatuses":`)
	err := s.list(fill)
	s.buffer.WriteByte('}')
	return err
}
