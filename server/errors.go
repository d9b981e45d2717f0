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
	// statusClientLeft is nginx's code for a client that hung up. It appears only in logs and metrics.
	statusClientLeft = 499
	// retrySeconds is the usual Retry-After. It suits an outage, which is often a short failover.
	retrySeconds = 2
	// queueFullSeconds is the Retry-After for a full queue or a long line of requests, which take longer to clear.
	queueFullSeconds = 10
	// maxMessageBytes cuts short a message that lists many problems or quotes long input.
	maxMessageBytes = 4096
)

var errDraining = refuse(http.StatusServiceUnavailable, "this replica is shutting down; ask again")

// An httpError is an error together with the HTTP reply that reports it.
type httpError struct {
	code       int
	message    string
	details    []api.FieldError
	retryAfter int   // in seconds; it is sent only with 429 and 503
	fault      error // for the log and not the client; nil if the caller is to blame
}

func (e *httpError) Error() string { return e.message }

// refuse makes the error that answers a request with an HTTP status and a message.
func refuse(code int, format string, args ...any) *httpError {
	return &httpError{code: code, message: fmt.Sprintf(format, args...), retryAfter: retrySeconds}
}

// invalid makes the 422 for one field or parameter.
func invalid(field, format string, args ...any) error {
	return batch.Problems{{Field: field, Message: fmt.Sprintf(format, args...)}}
}

var refusalCodes = map[store.RefusalKind]int{
	store.NotFound:     http.StatusNotFound,
	store.AlreadyEnded: http.StatusBadRequest,
	store.Invalid:      http.StatusUnprocessableEntity,
	store.Conflict:     http.StatusConflict,
	store.QueueFull:    http.StatusTooManyRequests,
	store.Busy:         http.StatusTooManyRequests,
	store.Gone:         http.StatusGone,
	store.Upgrading:    http.StatusServiceUnavailable,
	store.TooLarge:     http.StatusRequestEntityTooLarge,
	store.Forbidden:    http.StatusForbidden,
	store.Expired:      http.StatusGone,
}

func notFound(err error) bool {
	refused, ok := errors.AsType[*store.Refusal](err)
	return ok && refused.Kind == store.NotFound
}

func forbidden(err error) bool {
	refused, ok := errors.AsType[*store.Refusal](err)
	return ok && refused.Kind == store.Forbidden
}

// asHTTPError chooses the reply for any error.
func (c *call) asHTTPError(err error) *httpError {
	if own, ok := errors.AsType[*httpError](err); ok {
		return own
	}
	if problems, ok := errors.AsType[batch.Problems](err); ok {
		return &httpError{code: http.StatusUnprocessableEntity, message: problems.Error(), details: problems}
	}
	if refused, ok := errors.AsType[*store.Refusal](err); ok {
		return &httpError{code: refusalCodes[refused.Kind], message: refused.Message, retryAfter: queueFullSeconds}
	}
	if c.ctx.Err() != nil {
		return refuse(statusClientLeft, "the client closed the connection")
	}

	// The rest are not the caller's doing. Their text goes to the log and stays out of the reply.
	failure := &httpError{code: http.StatusServiceUnavailable, retryAfter: retrySeconds, fault: err}
	_, fromBucket := errors.AsType[*store.BucketError](err)
	switch {
	case fromBucket:
		failure.message = "the bucket for files is not available; the server's log has the cause under request " + c.id
	case errors.Is(err, auth.ErrIssuerDown):
		failure.message = auth.ErrIssuerDown.Error()
	case store.Unavailable(err):
		failure.message = "the database is not available; try again, with the same Idempotency-Key if you sent one"
	default:
		failure.code = http.StatusInternalServerError
		failure.message = "something went wrong; the server's log has the cause under request " + c.id
	}
	return failure
}

// fail answers with an error. If the reply has already begun, it panics to make
// net/http cut the connection, so that no client mistakes part of a reply for the whole.
func (c *call) fail(err error) {
	failure := c.asHTTPError(err)
	if failure.fault != nil {
		c.fault = failure.fault
	}
	if c.replyBegun() {
		panic(http.ErrAbortHandler)
	}
	switch failure.code {
	case http.StatusUnauthorized:
		c.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		c.Header().Set("Retry-After", strconv.Itoa(failure.retryAfter))
	}
	body, _ := json.Marshal(api.Status{ // every field has a JSON form
		Status:   "Failure",
		Code:     failure.code,
		Reason:   reasonOf(failure.code),
		Message:  failure.message[:min(len(failure.message), maxMessageBytes)],
		Details:  failure.details,
		Warnings: c.warnings,
	})
	c.send(failure.code, jsonType, body)
}

// reasonOf gives the one-word reason of an error reply, such as NotFound.
func reasonOf(code int) string {
	switch code {
	case http.StatusUnprocessableEntity:
		return "Invalid"
	case http.StatusInternalServerError:
		return "InternalError"
	}
	return strings.ReplaceAll(http.StatusText(code), " ", "")
}
