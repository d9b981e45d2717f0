package store

import (
	"bytes"
	"context"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
)

const keyLifetime = 24 * time.Hour

// A Call says who asks, and of which component.
type Call struct {
	Component string
	Actor     string
	Key       *IdempotencyKey
	Revision  *batch.Revision // the current one, whose limits bind a restart's overrides
}

// An IdempotencyKey makes a request happen once. It is committed with the
// request's effect, together with the reply that the caller is about to send.
type IdempotencyKey struct {
	Route, Key string
	Digest     []byte // of the request
	Reply      []byte
}

// A Replay is returned as an error when the same request has already been carried out.
type Replay struct{ Reply []byte }

func (*Replay) Error() string { return "the request has already been carried out" }

// Recall returns a *Replay or a Conflict if the call's key has been used, and nil if not.
func (s *Store) Recall(ctx context.Context, call Call) error {
	return s.read(ctx, func(t *tx) error { return recall(t, call) })
}

func recall(t *tx, call Call) error {
	var digest, reply []byte
	var found error
	err := t.each(`SELECT digest, reply FROM idempotency_keys WHERE (component, route, key) = ($1, $2, $3) AND created > $4`,
		[]any{call.Component, call.Key.Route, call.Key.Key, t.now.Add(-keyLifetime)}, []any{&digest, &reply}, func() {
			if found = (&Replay{reply}); !bytes.Equal(digest, call.Key.Digest) {
				found = refuse(Conflict, "this Idempotency-Key was used for another request in the last 24 hours: use a new key")
			}
		})
	if err != nil {
		return err
	}
	return found
}

// useKey waits for a concurrent use of the key to commit or fail.
func useKey(t *tx, call Call) error {
	key := call.Key
	if key == nil {
		return nil
	}
	stored, err := t.exec(`INSERT INTO idempotency_keys AS k VALUES ($1, $2, $3, $4, coalesce($5::bytea, ''), $6)
		ON CONFLICT (component, route, key) DO UPDATE SET digest = excluded.digest, reply = excluded.reply, created = $6 WHERE k.created <= $7`,
		call.Component, key.Route, key.Key, key.Digest, key.Reply, t.now, t.now.Add(-keyLifetime))
	if err != nil || stored == 1 {
		return err
	}
	return recall(t, call)
}
