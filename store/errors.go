package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// A Refusal says why the stored state does not allow a request. Nothing was changed.
type Refusal struct {
	Kind    RefusalKind
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// A RefusalKind tells refusals apart.
type RefusalKind int

// The kinds of refusal.
const (
	NotFound     RefusalKind = iota + 1
	AlreadyEnded             // a stop of what has ended
	Invalid                  // the request itself is wrong
	Conflict                 // the request does not fit the current state
	QueueFull                // the component would have too many queued jobs
	Expired                  // an event cursor is outside the stored changes
	Busy                     // the request has waited too long behind others
	Gone                     // nothing more is wanted of a runner
	Upgrading                // the request needs every replica to run this version
	TooLarge                 // a file is over a limit
	Forbidden                // the batch is outside the request's Scope, but the caller may know of it
)

// refuse makes a *Refusal.
func refuse(kind RefusalKind, format string, args ...any) error {
	return &Refusal{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// isRefusal reports whether err is a *Refusal of the kind.
func isRefusal(err error, kind RefusalKind) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Kind == kind
}

// ErrDeposed means that another replica has taken the lease.
var ErrDeposed = errors.New("another replica has taken the lease")

var errClosed = errors.New("the store is closed")

// Unavailable reports whether err means that Postgres could not be reached, took
// no writes or was too busy, so that the same call may succeed later.
func Unavailable(err error) bool {
	if err == nil {
		return false
	}
	if couldNotConnect(err) || readOnly(err) {
		return true
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return isOutageCode(pgErr.Code)
	}
	return connectionFailed(err)
}

// TimedOut reports whether Postgres ended a statement for taking too long. That is
// one kind of Unavailable, but the cause may also lie in the statement's own rows.
func TimedOut(err error) bool { return hasCode(err, codeQueryCanceled) }

func couldNotConnect(err error) bool {
	var connectErr *pgconn.ConnectError
	var settingsErr *settingsError
	return errors.As(err, &connectErr) || errors.As(err, &settingsErr)
}

// connectionFailed reports whether a call got no answer from Postgres.
func connectionFailed(err error) bool {
	var networkErr net.Error
	return errors.As(err, &networkErr) ||
		errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, io.EOF) ||
		errors.Is(err, errClosed) ||
		errors.Is(err, errUploadLost) ||
		errors.Is(err, context.DeadlineExceeded) ||
		pgconn.SafeToRetry(err) ||
		strings.Contains(err.Error(), "conn closed")
}

// readOnly reports whether a session rejected a write, or was not used because it would.
func readOnly(err error) bool {
	return hasCode(err, codeReadOnlyTransaction) ||
		errors.Is(err, pgconn.ErrReadOnlyConnection) ||
		errors.Is(err, pgconn.ErrStandbyConnection)
}

// Some of Postgres' error codes.
const (
	codeReadOnlyTransaction = "25006"
	codeIdleInTransaction   = "25P03"
	codeDeadlock            = "40P01"
	codeDuplicateTable      = "42P07"
	codeTooManyConnections  = "53300"
	codeQueryCanceled       = "57014"
	codeCannotConnectNow    = "57P03"
)

// Some classes of error code. A code's class is its first two characters.
const (
	classConnectionException   = "08"
	classInsufficientResources = "53"
	classOperatorIntervention  = "57" // includes shutdowns and statement time-outs
)

// isOutageCode reports whether an error code is about the server's state, and not about the statement.
func isOutageCode(code string) bool {
	switch code[:2] {
	case classConnectionException, classInsufficientResources, classOperatorIntervention:
		return true
	default:
		return code == codeIdleInTransaction
	}
}

// hasCode reports whether Postgres answered with the error code.
func hasCode(err error, code string) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == code
}
