package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

const (
	// statusClientLeft is never seen by a client, only in logs.
	statusClientLeft = 499
	// retrySeconds suits an outage, which is often a failover. A full queue takes longer.
	retrySeconds     = 2
	queueFullSeconds = 10
	maxMessageBytes  = 4096
)

var errDraining = refuse(http.StatusServiceUnavailable, "this replica is shutting down; ask again")

// A refusal is an error with its HTTP status.
type refusal struct {
	code       int
	message    string
	details    []api.FieldError
	retryAfter int
}

func (r *refusal) Error() string { return r.message }

func refuse(code int, format string, args ...any) *refusal {
	return &refusal{code: code, message: fmt.Sprintf(format, args...), retryAfter: retrySeconds}
}

func invalid(field, format string, args ...any) error {
	return batch.Problems{{Field: field, Message: fmt.Sprintf(format, args...)}}
}

var refusalCodes = map[store.RefusalKind]int{
	store.NotFound:     http.StatusNotFound,
	store.AlreadyEnded: http.StatusBadRequest,
	store.Invalid:      http.StatusUnprocessableEntity,
	store.Conflict:     http.StatusConflict,
	store.QueueFull:    http.StatusTooManyRequests,
	store.Expired:      http.StatusGone,
}

func notFound(err error) bool {
	var refused *store.Refusal
	return errors.As(err, &refused) && refused.Kind == store.NotFound
}

// judge says how to answer err, and keeps for the log what is not the caller's doing.
func (c *call) judge(err error) *refusal {
	if own, ok := errors.AsType[*refusal](err); ok {
		return own
	}
	if problems, ok := errors.AsType[batch.Problems](err); ok {
		return &refusal{code: http.StatusUnprocessableEntity, message: problems.Error(), details: problems}
	}
	if stored, ok := errors.AsType[*store.Refusal](err); ok {
		return &refusal{code: refusalCodes[stored.Kind], message: stored.Message, retryAfter: queueFullSeconds}
	}
	if c.ctx.Err() != nil {
		return refuse(statusClientLeft, "the client closed the connection")
	}
	switch c.fault = err; {
	case errors.Is(err, auth.ErrIssuerDown):
		return refuse(http.StatusServiceUnavailable, "%v", auth.ErrIssuerDown)
	case store.Unavailable(err):
		return refuse(http.StatusServiceUnavailable, "the database is not available; try again, with the same Idempotency-Key if you sent one")
	}
	return refuse(http.StatusInternalServerError, "something went wrong; the server's log has the cause under request %s", c.id)
}

// fail answers with an error. A reply that has begun is cut off, so that no client takes it for whole.
func (c *call) fail(err error) {
	r := c.judge(err)
	if c.status != 0 {
		panic(http.ErrAbortHandler)
	}
	switch r.code {
	case http.StatusUnauthorized:
		c.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		c.Header().Set("Retry-After", strconv.Itoa(r.retryAfter))
	}
	body, _ := json.Marshal(api.Status{ // every field has a JSON form
		Status: "Failure", Code: r.code, Reason: reasonOf(r.code), Message: r.message[:min(len(r.message), maxMessageBytes)],
		Details: r.details, Warnings: c.warnings,
	})
	c.send(r.code, jsonType, body)
}

func reasonOf(code int) string {
	switch code {
	case http.StatusUnprocessableEntity:
		return "Invalid"
	case http.StatusInternalServerError:
		return "InternalError"
	}
	return strings.ReplaceAll(http.StatusText(code), " ", "")
}
