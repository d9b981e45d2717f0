package client

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/timing"
)

const (
	// firstContact is how long a server that has never answered is tried: most likely none is running.
	firstContact = time.Second
	largestPage  = 1000
	shownDetails = 20
)

// A request makes one call with the generated client.
type request func() (*http.Response, error)

// Whether a request may be sent again when its fate is unknown: a read, or a change with an idempotency key.
const (
	repeatable = true
	onlyOnce   = false
)

// A refusal is a reply other than 200.
type refusal struct {
	api.Status
	retryAfter int // seconds
}

func (r *refusal) Error() string {
	if r.Code == http.StatusUnauthorized {
		return r.Message + " (give --token, or set BATCHYARD_TOKEN)"
	}
	if len(r.Details) == 0 {
		return r.Message
	}
	return listProblems(r.Details)
}

func listProblems(problems []api.FieldError) string {
	var lines []string
	for _, problem := range problems[:min(len(problems), shownDetails)] {
		lines = append(lines, strings.TrimPrefix(problem.Field+": "+problem.Message, ": "))
	}
	if len(problems) == 1 {
		return lines[0]
	}
	if len(problems) > shownDetails {
		lines = append(lines, fmt.Sprintf("and %d more", len(problems)-shownDetails))
	}
	return fmt.Sprintf("%d problems:\n  %s", len(problems), strings.Join(lines, "\n  "))
}

func notFound(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.Code == http.StatusNotFound
}

func readRefusal(reply *http.Response) *refusal {
	r := new(refusal)
	if json.NewDecoder(io.LimitReader(reply.Body, 4<<20)).Decode(&r.Status) != nil || r.Message == "" {
		r.Message = fmt.Sprintf("%s answered %s, and not in Batchyard's words: check --server", reply.Request.URL.Host, reply.Status)
		if location := reply.Header.Get("Location"); location != "" {
			r.Message += "; it points to " + location
		}
	}
	r.Code = reply.StatusCode
	r.retryAfter, _ = strconv.Atoi(reply.Header.Get("Retry-After")) // else our own backoff
	return r
}

// unreachable is a request with no reply, or half of one.
type unreachable struct {
	server string
	cause  error
}

func (c *client) lost(cause error) *unreachable {
	if wrapper, ok := errors.AsType[*url.Error](cause); ok {
		cause = wrapper.Err
	}
	address, _ := url.Parse(c.api.Server) // baseURL made it
	return &unreachable{address.Scheme + "://" + address.Host, cause}
}

func (u *unreachable) Error() string { return fmt.Sprintf("cannot reach %s: %v", u.server, u.cause) }

func (u *unreachable) neverSent() bool {
	failed, ok := errors.AsType[*net.OpError](u.cause)
	return ok && failed.Op == "dial"
}

// mayRetry reports whether trying again is both safe and of any use.
func mayRetry(err error, repeat bool) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.Code == http.StatusTooManyRequests || repeat && refused.Code >= http.StatusBadGateway && refused.Code <= http.StatusGatewayTimeout
	}
	lost, ok := errors.AsType[*unreachable](err)
	if !ok {
		return false
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](lost.cause)
	return !untrusted && !errors.Is(lost.cause, http.ErrSchemeMismatch) && (repeat || lost.neverSent())
}

// exchange sends a request until it has a 200 that read accepts, or trying is over. read must close the body.
func (c *client) exchange(ctx context.Context, repeat bool, send request, read func(*http.Response) error) error {
	var failing time.Time
	pauses := &backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, MaxInterval: 3 * time.Second, Multiplier: 2, RandomizationFactor: 0.3}
	for {
		err := c.try(send, read)
		if !mayRetry(err, repeat) || ctx.Err() != nil {
			return err
		}
		first := failing.IsZero()
		if first {
			failing = time.Now()
		}
		pause := pauses.NextBackOff()
		if refused, ok := errors.AsType[*refusal](err); ok {
			pause = max(pause, time.Duration(refused.retryAfter)*time.Second)
		}
		switch after := time.Since(failing) + pause; {
		case !c.patient && after > firstContact:
			return fmt.Errorf("%w\nStart a server with `batchyard dev`, or name one with --server or BATCHYARD_URL", err)
		case after > c.retryFor:
			return err
		case first && c.patient:
			c.say("%v; trying again for up to %s", err, c.retryFor)
		}
		if !timing.Sleep(ctx, pause) {
			return err
		}
	}
}

func (c *client) try(send request, read func(*http.Response) error) error {
	reply, err := send()
	if err != nil {
		lost := c.lost(err)
		c.patient = c.patient || !lost.neverSent()
		return lost
	}
	c.patient = true
	if reply.StatusCode != http.StatusOK {
		defer reply.Body.Close()
		return readRefusal(reply)
	}
	return read(reply)
}

// open returns a reply's body as a stream.
func (c *client) open(ctx context.Context, send request) (body io.ReadCloser, err error) {
	err = c.exchange(ctx, repeatable, send, func(reply *http.Response) error {
		body = reply.Body
		return nil
	})
	return body, err
}

// call decodes a reply of JSON.
func call[T any](ctx context.Context, c *client, repeat bool, send request) (T, error) {
	value, _, err := callWithHeader[T](ctx, c, repeat, send)
	return value, err
}

func callWithHeader[T any](ctx context.Context, c *client, repeat bool, send request) (value T, header http.Header, err error) {
	err = c.exchange(ctx, repeat, send, func(reply *http.Response) error {
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		if err != nil {
			return c.lost(err)
		}
		if header = reply.Header; json.Unmarshal(body, &value) != nil {
			return fmt.Errorf("%s did not answer with Batchyard's JSON: check --server", reply.Request.URL.Host)
		}
		return nil
	})
	return value, header, err
}

// pages yields every entry of a paged list, or an error as the last.
func pages[T any](ctx context.Context, c *client, page func(cursor *string) (*http.Response, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := (*string)(nil); ; {
			entries, header, err := callWithHeader[[]T](ctx, c, repeatable, func() (*http.Response, error) { return page(cursor) })
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if cursor = optional(header.Get("X-Next-Cursor")); cursor == nil {
				return
			}
		}
	}
}

// take collects up to limit entries, or all with a limit of 0.
func take[T any](entries iter.Seq2[T, error], limit int) ([]T, error) {
	taken := []T{}
	for entry, err := range entries {
		if err != nil {
			return nil, err
		}
		if taken = append(taken, entry); len(taken) == limit {
			break
		}
	}
	return taken, nil
}

func pageSize(limit int) *int {
	if limit <= 0 {
		return new(largestPage)
	}
	return new(min(limit, largestPage))
}
