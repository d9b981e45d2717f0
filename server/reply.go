package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	jsonType = "application/json; charset=utf-8"
	// writeTimeout drops a client that stops reading. It applies to each write, so it does not limit a reply's length.
	writeTimeout = 30 * time.Second
)

// send writes a whole reply.
func (c *call) send(code int, contentType string, body []byte) {
	c.Header().Set("Content-Type", contentType)
	c.Header().Set("Content-Length", strconv.Itoa(len(body)))
	c.WriteHeader(code)
	_, _ = c.Write(body) // a client that has left needs no answer
}

// answer replies with the error if there is one, and otherwise with value as JSON.
func (c *call) answer(value any, err error) {
	if err != nil {
		c.fail(err)
		return
	}
	body, err := json.Marshal(value)
	if err != nil {
		c.fail(err)
		return
	}
	c.send(http.StatusOK, jsonType, body)
}

// acknowledge replies with the error if there is one, and otherwise with a message of success.
func (c *call) acknowledge(err error, format string, args ...any) {
	c.answer(c.acknowledgement(fmt.Sprintf(format, args...)), err)
}

func (c *call) acknowledgement(message string) api.Status {
	return api.Status{Status: "Success", Code: http.StatusOK, Message: message, Warnings: c.warnings}
}

// reply answers with what render writes, however long. A short reply is sent in one piece
// once render has succeeded, so it has a Content-Length, and a failure gets a proper error reply.
func (c *call) reply(contentType string, render func(*jsonStream) error) {
	c.Header().Set("Content-Type", contentType)
	out := newJSONStream(c)
	if err := render(out); err != nil {
		c.fail(err)
		return
	}
	if c.replyBegun() {
		_ = out.flush() // a client that has left needs no answer
		return
	}
	c.send(http.StatusOK, contentType, out.buffer.Bytes())
}
