package server

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/decode"
	"github.com/batchyard/batchyard/store"
)

const maxKeyBytes = 255

// A change is a checked request whose reply is known before it is committed,
// so that an idempotency key can be stored with both.
type change struct {
	render func(*stream) error
	commit func(store.Call) error // nil in a dry run
}

// once decodes the body into a value, and carries out the change that plan
// makes of it, unless an earlier request with the same key already has.
func (c *call) once(key *string, strict *bool, into any, plan func(mistyped batch.Problems) (change, error)) {
	if key != nil && (*key == "" || !storable(*key, maxKeyBytes)) {
		c.fail(invalid("Idempotency-Key", "must be 1 to %d bytes of UTF-8", maxKeyBytes))
		return
	}
	text, mistyped, err := c.decodeChange(into, orElse(strict, false))
	if err != nil {
		c.fail(err)
		return
	}
	asks := c.asks()
	if key != nil {
		asks.Key = c.idempotencyKey(*key, text)
	}
	planned, err := plan(mistyped)
	switch {
	case err != nil && key != nil:
		// What was valid the first time may not be now, and still deserves its first reply.
		err = errors.Join(err, replayOnly(c.server.store.Recall(c.ctx, asks)))
	case err != nil:
	case key != nil:
		if asks.Key.Reply, err = record(planned.render); err == nil {
			err = planned.commit(asks)
		}
	case planned.commit != nil:
		err = planned.commit(asks)
	}
	switch replay, repeated := errors.AsType[*store.Replay](err); {
	case repeated:
		c.submitted = ""
		c.playBack(replay.Reply)
	case err != nil:
		c.submitted = ""
		c.fail(err)
	case key != nil:
		c.playBack(asks.Key.Reply)
	default:
		c.reply(jsonType, planned.render)
	}
}

func replayOnly(err error) error {
	if replay, ok := errors.AsType[*store.Replay](err); ok {
		return replay
	}
	return nil
}

func (c *call) idempotencyKey(key string, body []byte) *store.IdempotencyKey {
	digest := sha256.New()
	target := c.routing.URLParam("batchName") + c.routing.URLParam("jobName") + "?" + c.request.URL.Query().Get("phase")
	fmt.Fprintf(digest, "%q", strings.ToLower(target))
	digest.Write(body)
	// Jobs run the same program and so pick the same keys. Each has its own, across its attempts.
	route := strings.TrimSpace(c.route + " " + c.parent())
	return &store.IdempotencyKey{Route: route, Key: key, Digest: digest.Sum(nil)}
}

// record renders a reply for storing. A long one is gzipped: 100,000 job statuses are 40 MB of near repeats.
func record(render func(*stream) error) ([]byte, error) {
	var long zipper
	out := newStream(&long)
	if err := render(out); err != nil || long.writer == nil {
		return out.buffer.Bytes(), err
	}
	err := errors.Join(out.flush(), long.writer.Close())
	return long.zipped.Bytes(), err
}

// A zipper puts off the cost of a gzip.Writer until there is something to write.
type zipper struct {
	zipped bytes.Buffer
	writer *gzip.Writer
}

func (z *zipper) Write(data []byte) (int, error) {
	if z.writer == nil {
		z.writer, _ = gzip.NewWriterLevel(&z.zipped, gzip.BestSpeed) // fails only for an unknown level
	}
	return z.writer.Write(data)
}

func (c *call) playBack(recorded []byte) {
	if !decode.Zipped(recorded) {
		c.send(http.StatusOK, jsonType, recorded)
		return
	}
	c.Header().Set("Content-Type", jsonType)
	reader, err := gzip.NewReader(bytes.NewReader(recorded))
	if err == nil {
		_, err = io.Copy(c, reader)
	}
	if err != nil {
		c.fail(err)
	}
}
