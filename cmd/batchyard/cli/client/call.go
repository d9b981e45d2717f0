package client

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
	"github.com/batchyard/batchyard/internal/timing"
)

// firstContactTimeout is how long a server that has never accepted a connection is tried.
// It is short, because most likely no server is running.
const firstContactTimeout = time.Second

// A request makes one call with the generated client.
type request func() (*http.Response, error)

// A repeatRule says whether a request may be sent again when the server may already have acted on it.
type repeatRule bool

const (
	// repeatable is for reads, for changes that do no harm twice, and for those with an idempotency key.
	repeatable repeatRule = true
	onlyOnce   repeatRule = false
)

// call sends a request, with retries, and decodes its reply of JSON.
func call[T any](ctx context.Context, c *client, repeat repeatRule, send request) (T, error) {
	value, _, err := callWithHeader[T](ctx, c, repeat, send)
	return value, err
}

// callWithHeader is call for a caller that also needs the reply's header.
func callWithHeader[T any](ctx context.Context, c *client, repeat repeatRule, send request) (T, http.Header, error) {
	var value T
	var header http.Header
	err := c.sendWithRetries(ctx, repeat, send, func(reply *http.Response) error {
		header = reply.Header
		return c.readJSON(reply, &value)
	})
	return value, header, err
}

// readJSON decodes and closes a reply's body.
func (c *client) readJSON(reply *http.Response, into any) error {
	body, err := c.readBody(reply)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("%s did not answer with Batchyard's JSON: check --server", reply.Request.URL.Host)
	}
	return nil
}

// readBody reads and closes a reply's body. One that breaks off is a connectionError, so it can be retried.
func (c *client) readBody(reply *http.Response) ([]byte, error) {
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return nil, c.connectionError(err)
	}
	return body, nil
}

// open sends a request, with retries, and returns its reply's body as a stream.
func (c *client) open(ctx context.Context, send request) (io.ReadCloser, error) {
	var body io.ReadCloser
	err := c.sendWithRetries(ctx, repeatable, send, func(reply *http.Response) error {
		body = reply.Body
		return nil
	})
	return body, err
}

// sendWithRetries sends a request until it gets a 200 that read accepts, an error that
// mayRetry rules out, or --retry-for has passed since the first failure. read must close the body.
func (c *client) sendWithRetries(ctx context.Context, repeat repeatRule, send request, read func(*http.Response) error) error {
	return c.sendWhileAdvancing(ctx, repeat, func() bool { return false }, send, read)
}

// sendWhileAdvancing is sendWithRetries for a transfer, which may take far longer than --retry-for.
// That time starts again after each try that advanced says has come further than those before it.
func (c *client) sendWhileAdvancing(
	ctx context.Context, repeat repeatRule, advanced func() bool, send request, read func(*http.Response) error,
) error {
	pauses := &backoff.ExponentialBackOff{
		InitialInterval:     200 * time.Millisecond,
		MaxInterval:         3 * time.Second,
		Multiplier:          2,
		RandomizationFactor: 0.3,
	}
	var failingSince time.Time
	for {
		err := c.sendOnce(send, read)
		if !mayRetry(err, repeat) || ctx.Err() != nil {
			return err
		}
		firstFailure := failingSince.IsZero()
		cameFurther := advanced()
		if firstFailure || cameFurther {
			failingSince = time.Now()
			pauses.Reset()
		}
		pause := pauses.NextBackOff()
		if reply, ok := errors.AsType[*errorReply](err); ok {
			pause = max(pause, reply.retryAfter)
		}

		elapsedAtNextTry := time.Since(failingSince) + pause
		if !c.expectServer.Load() && elapsedAtNextTry > firstContactTimeout {
			return fmt.Errorf("%w\nStart a server with `batchyard dev`, or name one with --server or BATCHYARD_URL", err)
		}
		if elapsedAtNextTry > c.retryFor {
			return err
		}
		if firstFailure && c.expectServer.Load() {
			c.say("%v; trying again for up to %s", err, c.retryFor)
		}
		if !timing.Sleep(ctx, pause) {
			return err
		}
	}
}

func (c *client) sendOnce(send request, read func(*http.Response) error) error {
	reply, err := send()
	if err != nil {
		lost := c.connectionError(err)
		if !lost.neverSent() {
			c.expectServer.Store(true)
		}
		return lost
	}
	c.expectServer.Store(true)
	if reply.StatusCode != http.StatusOK && reply.StatusCode != http.StatusPartialContent {
		defer reply.Body.Close()
		return readErrorReply(reply)
	}
	return read(reply)
}

// mayRetry reports whether trying again is both safe and of any use.
func mayRetry(err error, repeat repeatRule) bool {
	if reply, ok := errors.AsType[*errorReply](err); ok {
		switch reply.Code {
		case http.StatusTooManyRequests:
			return true // the server did nothing
		case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
			return repeat == repeatable
		}
		return false
	}
	lost, ok := errors.AsType[*connectionError](err)
	if !ok {
		return false
	}
	if _, unreadable := errors.AsType[*localfiles.ReadError](lost.cause); unreadable {
		return false
	}
	// Waiting cures neither a certificate that is not trusted nor HTTPS sent to a server of plain HTTP.
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](lost.cause)
	if untrusted || errors.Is(lost.cause, http.ErrSchemeMismatch) {
		return false
	}
	return repeat == repeatable || lost.neverSent()
}
