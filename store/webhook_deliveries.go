package store

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// Statements here find a batch's deliveries with BETWEEN. Given =, Postgres may walk a whole backlog instead.

// abandonedFor is how long an operator has to send a delivery again.
const abandonedFor = 7 * 24 * time.Hour

// resumeDeliveries reads each changed batch's last delivery, if it is an Update that is not sealed.
func resumeDeliveries(t *tx, changes []*StoredChange) (webhooks batch.Webhooks, err error) {
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.batchName
	}
	var key int64
	var body []byte
	var unreadable error
	err = t.each(`SELECT d.key, d.body FROM (SELECT DISTINCT unnest($1::text[])) b (name),
			LATERAL (SELECT * FROM deliveries WHERE batch_name BETWEEN b.name AND b.name AND NOT abandoned ORDER BY batch_name DESC, key DESC LIMIT 1) d
		WHERE d.event = 'Update' AND NOT d.sealed`, []any{names}, []any{&key, &body},
		func() { unreadable = cmp.Or(unreadable, webhooks.Resume(key, body)) })
	return webhooks, cmp.Or(err, unreadable)
}

// saveDeliveries makes a body due at once if none of its batch is ahead of it.
func saveDeliveries(t *tx, webhooks []*batch.Webhook) {
	var components, names, events []string
	var bodies [][]byte
	var firsts []bool
	seen := map[string]bool{}
	for _, w := range webhooks {
		if w.Stored != 0 {
			t.queue(`UPDATE deliveries SET body = $2, give_up = $3 WHERE key = $1`, w.Stored, marshal(w), t.now.Add(batch.WebhookPatience))
			continue
		}
		components, names, events, bodies = append(components, w.Component), append(names, w.Name), append(events, string(w.Event)), append(bodies, marshal(w))
		firsts, seen[w.Name] = append(firsts, !seen[w.Name]), true
	}
	if len(names) == 0 {
		return
	}
	t.queue(`INSERT INTO deliveries (component, batch_name, event, body, created, give_up, next_try, sealed)
		SELECT component, name, event, body, $6::timestamptz, $7, CASE WHEN due THEN $6 END, due
		FROM unnest($1::text[], $2::text[], $3::text[], $4::bytea[], $5::boolean[]) w (component, name, event, body, first),
			LATERAL (SELECT first AND NOT EXISTS (SELECT FROM deliveries
				WHERE batch_name BETWEEN w.name AND w.name AND NOT abandoned) OFFSET 0) d (due)`,
		components, names, events, bodies, firsts, t.now, t.now.Add(batch.WebhookPatience))
	t.wake |= TopicDeliveries
}

// scheduleFirst makes each batch's first delivery due, unless it has a time already.
func scheduleFirst(t *tx, batchNames []string) {
	t.queue(`UPDATE deliveries SET next_try = $2, sealed = true WHERE next_try IS NULL AND key = ANY (ARRAY(
		SELECT (SELECT key FROM deliveries WHERE batch_name BETWEEN b.name AND b.name AND NOT abandoned ORDER BY batch_name, key LIMIT 1)
		FROM (SELECT DISTINCT unnest($1::text[])) b (name)))`, batchNames, t.now)
	t.wake |= TopicDeliveries
}

// A Delivery is a webhook body that is due.
type Delivery struct {
	ID, BatchName string
	Body          []byte
	Tries         int
	// Failure is why the latest try failed, or empty if it arrived.
	Failure string

	key int64
}

// dueBytes bounds the bodies that one read brings into memory.
const dueBytes = 16 * batch.MaxWebhookBytes

// DueDeliveries reads up to limit of a component's deliveries, no two of one batch.
// If none is due, next is when one will be, or zero.
func (l *Leader) DueDeliveries(ctx context.Context, component string, limit int) (due []Delivery, next time.Time, err error) {
	err = l.read(ctx, func(t *tx) error {
		var d Delivery
		var at time.Time
		return t.each(`SELECT key, id::text, batch_name, CASE WHEN next_try <= $3 THEN body END, tries, next_try FROM (
				SELECT *, sum(length(body)) OVER (ORDER BY next_try ROWS UNBOUNDED PRECEDING) AS total FROM deliveries
				WHERE component = $1 AND next_try IS NOT NULL ORDER BY next_try LIMIT $2
			) d WHERE total - length(body) < $4`, []any{component, limit, t.now, dueBytes},
			[]any{&d.key, &d.ID, &d.BatchName, &d.Body, &d.Tries, &at}, func() {
				if d.Body != nil {
					due = append(due, d)
				} else if next.IsZero() {
					next = at
				}
			})
	})
	return due, next, err
}

// RecordTries deletes the deliveries that arrived, and puts off or abandons the others.
func (l *Leader) RecordTries(ctx context.Context, tried []Delivery) error {
	return l.write(ctx, func(t *tx) error {
		var arrived, failed []int64
		var names, failures []string
		var retries []time.Time
		for _, d := range tried {
			if names = append(names, d.BatchName); d.Failure == "" {
				arrived = append(arrived, d.key)
			} else {
				failed, failures, retries = append(failed, d.key), append(failures, d.Failure), append(retries, t.now.Add(batch.WebhookBackoff(d.Tries+1)))
			}
		}
		t.queue(lockDeliveries)
		t.queue(`DELETE FROM deliveries WHERE key = ANY ($1)`, arrived)
		if len(failed) > 0 {
			// One whose next_try has gone meanwhile now waits behind a delivery that is sent again.
			t.queue(`UPDATE deliveries d SET tries = tries + 1, last_error = f.error, abandoned = give_up <= $4,
					next_try = CASE WHEN give_up > $4 AND next_try IS NOT NULL THEN f.retry END
				FROM unnest($1::bigint[], $2::text[], $3::timestamptz[]) f (key, error, retry) WHERE d.key = f.key`, failed, failures, retries, t.now)
		}
		scheduleFirst(t, names)
		return nil
	})
}

// TrimDeliveries deletes some deliveries that nobody sent again in time, or whose
// component lost its webhook, and reports whether there may be more.
func (l *Leader) TrimDeliveries(ctx context.Context) (more bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		limit := t.now.Add(-abandonedFor)
		keys, err := column[int64](t, `SELECT key FROM deliveries WHERE give_up < $1 LIMIT $2`, limit, reapStep)
		if more = len(keys) == reapStep; err != nil || len(keys) == 0 {
			return err
		}
		t.queue(lockDeliveries)
		names, err := column[string](t, `DELETE FROM deliveries WHERE key = ANY ($1) AND give_up < $2 RETURNING batch_name`, keys, limit)
		scheduleFirst(t, names)
		return err
	})
	return more, err
}

// FailedDeliveries reads a page of those whose last try failed, oldest first. next is empty on the last page.
func (s *Store) FailedDeliveries(ctx context.Context, component, cursor string, limit int) (page []api.Delivery, next string, err error) {
	var after int64
	if cursor != "" {
		if after, err = strconv.ParseInt(cursor, 10, 64); err != nil {
			return nil, "", refuse(Invalid, "cursor %.100q is not the X-Next-Cursor of this list", cursor)
		}
	}
	err = s.read(ctx, func(t *tx) error {
		var d api.Delivery
		var key, last int64
		page = []api.Delivery{}
		return t.each(`SELECT key, id::text, batch_name, event, created, tries, last_error,
				CASE WHEN NOT abandoned THEN coalesce(next_try, now()) END FROM deliveries
			WHERE component = $1 AND tries > 0 AND key > $2 ORDER BY key LIMIT $3`, []any{component, after, limit + 1},
			[]any{&key, &d.ID, &d.BatchName, &d.Event, (*timeTarget)(&d.Created), &d.Tries, &d.LastError, (*timeTarget)(&d.NextTry)}, func() {
				if len(page) == limit {
					next = strconv.FormatInt(last, 10)
				} else {
					page, last = append(page, d), key
				}
			})
	})
	return page, next, err
}

// RetryDeliveries gives failed deliveries another day, starting now, and counts them. batchName may be empty.
func (s *Store) RetryDeliveries(ctx context.Context, component, batchName string) (count int, err error) {
	for after, more := int64(0), true; more && err == nil; {
		var keys []int64
		err = s.write(ctx, func(t *tx) (err error) {
			t.queue(lockDeliveries)
			keys, err = column[int64](t, `SELECT key FROM deliveries WHERE component = $1 AND tries > 0 AND key > $2 AND $3 IN ('', batch_name)
				ORDER BY key LIMIT $4`, component, after, strings.ToLower(batchName), reapStep)
			if err != nil {
				return err
			}
			names, err := column[string](t, `SELECT DISTINCT batch_name FROM deliveries WHERE key = ANY ($1)`, keys)
			t.queue(`UPDATE deliveries SET next_try = NULL WHERE batch_name = ANY ($1) AND NOT abandoned AND next_try IS NOT NULL`, names)
			t.queue(`UPDATE deliveries SET abandoned = false, give_up = $2 WHERE key = ANY ($1)`, keys, t.now.Add(batch.WebhookPatience))
			scheduleFirst(t, names)
			return err
		})
		if count, more = count+len(keys), len(keys) == reapStep; more {
			after = keys[len(keys)-1]
		}
	}
	return count, err
}
