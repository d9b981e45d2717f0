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

// maxKeyBytes is the longest Idempotency-Key.
const maxKeyBytes = 255

// A change is a checked request that is ready to commit. Its reply is known before
// the commit, so that an idempotency key and the reply can be stored in the same transaction.
type change struct {
	render func(*jsonStream) error
	commit func(store.Call) error // nil in a dry run
}

// A planner checks a decoded body and prepares its change. mistyped lists the fields that could not be decoded.
type planner func(mistyped batch.Problems) (change, error)

// changeOnce serves a route that takes an Idempotency-Key. It decodes the body into a value, calls prepare,
// commits the change and replies. If an earlier request with the same key has committed, it repeats that reply instead.
func (c *call) changeOnce(key *string, strict *bool, into any, prepare planner) {
	if err := checkKey(key); err != nil {
		c.fail(err)
		return
	}
	text, mistyped, err := c.decodeChange(into, orElse(strict, false))
	if err != nil {
		c.fail(err)
		return
	}
	storeKey := c.idempotencyKey(key, text)
	c.releaseText()
	c.changeAndReply(storeKey, prepare, mistyped)
}

// checkKey checks an Idempotency-Key, if there is one.
func checkKey(key *string) error {
	if key != nil && (*key == "" || !storable(*key, maxKeyBytes)) {
		return invalid("Idempotency-Key", "must be 1 to %d bytes of UTF-8", maxKeyBytes)
	}
	return nil
}

// changeAndReply is the part of changeOnce that follows the reading of the request. key may be nil.
func (c *call) changeAndReply(key *store.IdempotencyKey, prepare planner, mistyped batch.Problems) {
	if key == nil {
		c.changeWithoutKey(prepare, mistyped)
		return
	}
	reply, err := c.changeWithKey(key, prepare, mistyped)
	if err != nil {
		c.submitted = ""
	}
	if replay, ok := errors.AsType[*store.Replay](err); ok {
		c.sendRecorded(replay.Reply)
		return
	}
	if err != nil {
		c.fail(err)
		return
	}
	c.sendRecorded(reply)
}

func (c *call) changeWithoutKey(prepare planner, mistyped batch.Problems) {
	planned, err := prepare(mistyped)
	if err != nil {
		c.fail(err)
		return
	}
	if planned.commit != nil {
		if err := planned.commit(c.storeCall()); err != nil {
			c.submitted = ""
			c.fail(err)
			return
		}
	}
	c.reply(jsonType, c.inRenderSlots(planned.render))
}

// changeWithKey gives the reply that it has stored with the key. If the key was used before, the error is a *store.Replay.
func (c *call) changeWithKey(key *store.IdempotencyKey, prepare planner, mistyped batch.Problems) ([]byte, error) {
	storeCall := c.storeCall()
	storeCall.Key = key

	planned, err := prepare(mistyped)
	if err != nil {
		// A request that was valid the first time may not be any more, as after a
		// change to the configuration. A repeat of it must still get the first reply.
		recalled := c.server.store.Recall(c.ctx, storeCall)
		if replay, ok := errors.AsType[*store.Replay](recalled); ok {
			return nil, replay
		}
		return nil, err
	}
	key.Render = func() ([]byte, error) { return recordReply(planned.render) }
	if err := planned.commit(storeCall); err != nil {
		return nil, err
	}
	return key.Reply, nil
}

// idempotencyKey adds a digest of the request, by which the store tells a repeat from another request with the same key.
// It gives nil for a request with no key.
func (c *call) idempotencyKey(key *string, body []byte) *store.IdempotencyKey {
	if key == nil {
		return nil
	}
	digest := sha256.New()
	target := c.routing.URLParam("batchName") + c.routing.URLParam("jobName") + "?" + c.request.URL.Query().Get("phase")
	fmt.Fprintf(digest, "%q", strings.ToLower(target))
	digest.Write(body)
	// The jobs of a batch run the same program, and so are likely to pick the same keys.
	// Adding the job's name gives each job keys of its own, which all of its attempts share.
	route := strings.TrimSpace(c.route + " " + c.parent())
	return &store.IdempotencyKey{Route: route, Key: *key, Digest: digest.Sum(nil)}
}

// recordReply renders a reply for storing. A long one is gzipped: 100,000 job statuses are 40 MB of near repeats.
func recordReply(render func(*jsonStream) error) ([]byte, error) {
	var overflow lazyGzip
	out := newJSONStream(&overflow)
	if err := render(out); err != nil {
		return nil, err
	}
	if overflow.writer == nil {
		return out.buffer.Bytes(), nil // the reply is so short that the stream never flushed
	}
	if err := out.flush(); err != nil {
		return nil, err
	}
	if err := overflow.writer.Close(); err != nil {
		return nil, err
	}
	return overflow.zipped.Bytes(), nil
}

// A lazyGzip puts off the cost of a gzip.Writer until there is something to write.
type lazyGzip struct {
	zipped bytes.Buffer
	writer *gzip.Writer
}

func (z *lazyGzip) Write(data []byte) (int, error) {
	if z.writer == nil {
		z.writer, _ = gzip.NewWriterLevel(&z.zipped, gzip.BestSpeed) // fails only for an unknown level
	}
	return z.writer.Write(data)
}

// sendRecorded answers with what recordReply made.
func (c *call) sendRecorded(recorded []byte) {
	if !decode.Zipped(recorded) {
		c.send(http.StatusOK, jsonType, recorded)
		return
	}
	c.Header().Set("Content-Type", jsonType)
	reader, err := gzip.NewReader(bytes.NewReader(recorded))
	if err != nil {
		c.fail(err)
		return
	}
	if _, err := io.Copy(c, reader); err != nil {
		c.fail(err)
	}
}
