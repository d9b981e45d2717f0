package store

import (
	"bytes"
	"context"
	"time"
)

// keyLifetime is how long an idempotency key is remembered.
const keyLifetime = 24 * time.Hour

// An IdempotencyKey makes a request happen once. It is committed with the
// request's effect, together with the reply that the caller is about to send.
type IdempotencyKey struct {
	Route, Key string
	Digest     []byte // of the request
	Reply      []byte
	// Render, if set, makes Reply. It is called only once the request has been admitted,
	// since rendering the reply to a large submit is a good part of that submit's work.
	Render func() ([]byte, error)
}

// renderReply fills in the Reply of the call's key, if it has a key whose reply is still to be made.
func renderReply(call Call) (err error) {
	key := call.Key
	if key == nil || key.Render == nil || key.Reply != nil {
		return nil
	}
	key.Reply, err = key.Render()
	return err
}

// A Replay is returned as an error when the same request has already been carried out.
type Replay struct{ Reply []byte }

func (*Replay) Error() string { return "the request has already been carried out" }

// A key belongs to its owner, so two callers may use the same key for different requests. But during
// an upgrade a retry may reach a 1.0.0 replica, which knows no owners and looks only under the plain
// route. So the first owner to use a key takes that shared row, and any other gets a row of its own,
// under a route that includes the owner.

func sharedRoute(call Call) string { return call.Key.Route }

func ownRoute(call Call) string { return call.Key.Route + "\n" + call.Owner }

// Recall returns a *Replay or a Conflict if the call's key has been used, and nil if not.
func (s *Store) Recall(ctx context.Context, call Call) error {
	return s.read(ctx, func(t *tx) error {
		return recall(t, call, ownRoute(call), sharedRoute(call))
	})
}

// recall is Recall within a transaction. The first of the routes that has a row for the caller decides.
//
// A row that 1.0.0 wrote answers any caller. Such a row is known by its column owned, which this version
// sets equal to created. 1.0.0 leaves it NULL or, if it reuses an expired row, at an earlier time.
func recall(t *tx, call Call, routes ...string) error {
	const sql = `
		SELECT digest, reply
		FROM unnest($2::text[]) WITH ORDINALITY r (route, rank),
		LATERAL (
			SELECT * FROM idempotency_keys k
			WHERE (k.component, k.route, k.key) = ($1, r.route, $3)
			OFFSET 0) k
		WHERE created > $4 AND (owner = $5 OR owned IS DISTINCT FROM created)
		ORDER BY rank
		LIMIT 1`
	args := []any{call.Component, routes, call.Key.Key, t.now.Add(-keyLifetime), call.Owner}
	var digest, reply []byte
	var used bool
	err := t.each(sql, args, []any{&digest, &reply}, func() { used = true })
	switch {
	case err != nil:
		return err
	case !used:
		return nil
	case !bytes.Equal(digest, call.Key.Digest):
		return refuse(Conflict, "this Idempotency-Key was used for another request in the last 24 hours: use a new key")
	default:
		return &Replay{Reply: reply}
	}
}

// useKey stores the call's key, if it has one. For a key that has been used, it returns what Recall does.
func useKey(t *tx, call Call) error {
	if call.Key == nil {
		return nil
	}
	// This locks the shared row even if it does not take it, so concurrent uses of a key wait here for each other.
	tookSharedRow, err := storeKey(t, call, sharedRoute(call))
	if err != nil {
		return err
	}
	if tookSharedRow {
		// The shared row may have been another owner's, and have expired while this owner's own row has not.
		return recall(t, call, ownRoute(call))
	}
	if err := recall(t, call, ownRoute(call), sharedRoute(call)); err != nil {
		return err
	}
	_, err = storeKey(t, call, ownRoute(call))
	return err
}

// useKeyWithFreshReply is useKey for a request whose reply depends on what its transaction has read.
// A transaction that is run again may have read something else, so any earlier rendering is dropped.
func useKeyWithFreshReply(t *tx, call Call) error {
	if call.Key == nil {
		return nil
	}
	call.Key.Reply = nil
	if err := renderReply(call); err != nil {
		return err
	}
	return useKey(t, call)
}

// storeKey writes the key under a route, unless a row that has not expired is there.
func storeKey(t *tx, call Call, route string) (stored bool, err error) {
	key := call.Key
	rows, err := t.exec(`
		INSERT INTO idempotency_keys AS k (component, route, key, digest, reply, created, owner, owned)
		VALUES ($1, $2, $3, $4, coalesce($5::bytea, ''), $6, $7, $6)
		ON CONFLICT (component, route, key) DO UPDATE
		SET digest = excluded.digest, reply = excluded.reply, created = $6, owner = $7, owned = $6
		WHERE k.created <= $8`,
		call.Component, route, key.Key, key.Digest, key.Reply, t.now, call.Owner, t.now.Add(-keyLifetime))
	return rows == 1, err
}
