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
	Invalid
	Conflict
	QueueFull
	Expired // a position before the changes that are kept
)

func refuse(kind RefusalKind, format string, args ...any) error {
	return &Refusal{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// ErrDeposed means that another replica has taken the lease.
var ErrDeposed = errors.New("another replica has taken the lease")

var errClosed = errors.New("the store is closed")

// Unavailable reports whether err means that Postgres could not be reached, took
// no writes or was too busy, so that the same call may succeed later.
func Unavailable(err error) bool {
	var connect *pgconn.ConnectError
	var settings *settingsError
	var answer *pgconn.PgError
	var network net.Error
	switch {
	case errors.As(err, &connect), errors.As(err, &settings), readOnly(err):
		return true
	case errors.As(err, &answer):
		// Connection, resources, operator intervention; an idle transaction ended.
		class := answer.Code[:2]
		return class == "08" || class == "53" || class == "57" || answer.Code == "25P03"
	case err == nil:
		return false
	default:
		return errors.As(err, &network) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, errClosed) ||
			errors.Is(err, context.DeadlineExceeded) || pgconn.SafeToRetry(err) || strings.Contains(err.Error(), "conn closed")
	}
}

// readOnly reports whether a session refused a write, or was turned down because it would.
func readOnly(err error) bool {
	return hasCode(err, codeReadOnlyTransaction) || errors.Is(err, pgconn.ErrReadOnlyConnection) || errors.Is(err, pgconn.ErrStandbyConnection)
}

func deadlocked(err error) bool { return hasCode(err, codeDeadlock) }

// Some of Postgres' error codes.
const (
	codeReadOnlyTransaction = "25006"
	codeDeadlock            = "40P01"
	codeDuplicateTable      = "42P07"
	codeCannotConnectNow    = "57P03"
)

func hasCode(err error, code string) bool {
	var answer *pgconn.PgError
	return errors.As(err, &answer) && answer.Code == code
}

func isRefusal(err error, kind RefusalKind) bool {
	var refusal *Refusal
	return errors.As(err, &refusal) && refusal.Kind == kind
}
