package store

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// The table deliveries holds the webhook bodies that have not arrived. A batch's are sent in order, so only its
// first has a next_try. One that has ever had a next_try is sealed: it may have been sent, so no later change may
// join its body. One that still fails at its give_up time is abandoned, and no longer holds up the rest.
//
// Statements find a batch's deliveries with "batch_name BETWEEN x AND x". Given "=", Postgres
// may choose to walk the whole backlog in the order of its keys instead.

const (
	// abandonedLifetime is how long an operator has to send an abandoned delivery again.
	abandonedLifetime = 7 * 24 * time.Hour
	// dueBytes bounds the bodies that one read brings into memory.
	dueBytes = 16 * batch.MaxWebhookBytes
)

// lockDeliveries takes the lock that every transaction holds while it changes deliveries.
const lockDeliveries = `SELECT FROM notifier FOR UPDATE`

// A Delivery is a webhook body that is due.
type Delivery struct {
	ID        string
	BatchName string
	Batch     int64 // its key, or 0 if it is gone
	Body      []byte
	Tries     int // how many have failed before
	// Failure is set by the sender. It is why the latest try failed, or empty if the body arrived.
	Failure string

	key int64
}

// scheduleFirst makes each batch's first delivery due, unless it has a time already.
func scheduleFirst(t *tx, batchNames []string) {
	t.queue(`
		UPDATE deliveries
		SET next_try = $2, sealed = true
		WHERE next_try IS NULL AND key = ANY (ARRAY(
			SELECT (
				SELECT key FROM deliveries
				WHERE batch_name BETWEEN b.name AND b.name AND NOT abandoned
				ORDER BY batch_name, key
				LIMIT 1
			)
			FROM (SELECT DISTINCT unnest($1::text[])) b (name)
		))`,
		batchNames, t.now)
	t.wake |= TopicDeliveries
}

// DueDeliveries reads up to limit of a component's deliveries, no two of one batch.
// If none is due, next is when one will be, or zero.
func (l *Leader) DueDeliveries(
	ctx context.Context, component string, limit int,
) (due []Delivery, next time.Time, err error) {
	// A delivery that is not due comes without its body.
	const sql = `
		SELECT key, id::text, batch_name, coalesce((SELECT key FROM batches WHERE name = d.batch_name), 0),
			CASE WHEN next_try <= $3 THEN body END, tries, next_try
		FROM (
			SELECT *, sum(length(body)) OVER (ORDER BY next_try ROWS UNBOUNDED PRECEDING) AS total
			FROM deliveries
			WHERE component = $1 AND next_try IS NOT NULL
			ORDER BY next_try
			LIMIT $2
		) d
		WHERE total - length(body) < $4`
	err = l.read(ctx, func(t *tx) error {
		var d Delivery
		var nextTry time.Time
		targets := []any{&d.key, &d.ID, &d.BatchName, &d.Batch, &d.Body, &d.Tries, &nextTry}
		return t.each(sql, []any{component, limit, t.now, dueBytes}, targets, func() {
			if d.Body != nil {
				due = append(due, d)
			} else if next.IsZero() {
				next = nextTry
			}
		})
	})
	return due, next, err
}

// RecordTries deletes the deliveries that arrived, and puts off or abandons the others.
func (l *Leader) RecordTries(ctx context.Context, tried []Delivery) error {
	var batchNames []string
	var arrived []int64
	var failed []Delivery
	for _, d := range tried {
		batchNames = append(batchNames, d.BatchName)
		if d.Failure == "" {
			arrived = append(arrived, d.key)
		} else {
			failed = append(failed, d)
		}
	}
	return l.write(ctx, func(t *tx) error {
		t.queue(lockDeliveries)
		t.queue(`DELETE FROM deliveries WHERE key = ANY ($1)`, arrived)
		recordFailedTries(t, failed)
		scheduleFirst(t, batchNames)
		return nil
	})
}

// recordFailedTries sets each delivery's next try, or abandons it if its time is up. A delivery can lose
// its next_try while it is being sent, if RetryDeliveries puts an earlier one ahead of it. It then gets no new one.
func recordFailedTries(t *tx, failed []Delivery) {
	if len(failed) == 0 {
		return
	}
	keys := make([]int64, len(failed))
	failures := make([]string, len(failed))
	retries := make([]time.Time, len(failed))
	for i, d := range failed {
		keys[i] = d.key
		failures[i] = d.Failure
		retries[i] = t.now.Add(batch.WebhookBackoff(d.Tries + 1))
	}
	t.queue(`
		UPDATE deliveries d
		SET tries = tries + 1,
			last_error = f.error,
			abandoned = give_up <= $4,
			next_try = CASE WHEN give_up > $4 AND next_try IS NOT NULL THEN f.retry END
		FROM unnest($1::bigint[], $2::text[], $3::timestamptz[]) f (key, error, retry)
		WHERE d.key = f.key`,
		keys, failures, retries, t.now)
}

// TrimDeliveries deletes some deliveries that nobody sent again in time, or whose
// component lost its webhook, and reports whether there may be more.
func (l *Leader) TrimDeliveries(ctx context.Context) (more bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		cutoff := t.now.Add(-abandonedLifetime)
		keys, err := column[int64](t, `SELECT key FROM deliveries WHERE give_up < $1 LIMIT $2`, cutoff, reapStep)
		more = len(keys) == reapStep
		if err != nil || len(keys) == 0 {
			return err
		}
		// The time is checked again under the lock, since RetryDeliveries may have moved it.
		t.queue(lockDeliveries)
		batchNames, err := column[string](t, `
			DELETE FROM deliveries
			WHERE key = ANY ($1) AND give_up < $2
			RETURNING batch_name`,
			keys, cutoff)
		if err != nil {
			return err
		}
		scheduleFirst(t, batchNames)
		return nil
	})
	return more, err
}

// deliveryIsInScope is the condition that a delivery's batch is that of the owner $4, if that is not empty.
// A delivery does not name an owner, so once its batch has gone it is in no owner's scope.
const deliveryIsInScope = `($4 = '' OR EXISTS (SELECT FROM batches WHERE name = batch_name AND owner = $4 OFFSET 0))`

// FailedDeliveries reads a page of those whose last try failed, oldest first. next is empty on the last page.
func (s *Store) FailedDeliveries(
	ctx context.Context, component, cursor string, limit int,
) (page []api.Delivery, next string, err error) {
	var after int64
	if cursor != "" {
		after, err = strconv.ParseInt(cursor, 10, 64)
		if err != nil {
			return nil, "", refuse(Invalid, "cursor %.100q is not the X-Next-Cursor of this list", cursor)
		}
	}
	const sql = `
		SELECT key, id::text, batch_name, event, created, tries, last_error,
			CASE WHEN NOT abandoned THEN coalesce(next_try, now()) END
		FROM deliveries
		WHERE component = $1 AND tries > 0 AND key > $2 AND ` + deliveryIsInScope + `
		ORDER BY key
		LIMIT $3`
	err = s.read(ctx, func(t *tx) error {
		page = []api.Delivery{}
		var d api.Delivery
		var key, lastKey int64
		targets := []any{
			&key, &d.ID, &d.BatchName, &d.Event, (*timeTarget)(&d.Created), &d.Tries, &d.LastError,
			(*timeTarget)(&d.NextTry),
		}
		// One row more than the limit shows that there is a next page.
		return t.each(sql, []any{component, after, limit + 1, t.scope().Owner}, targets, func() {
			if len(page) == limit {
				next = strconv.FormatInt(lastKey, 10)
				return
			}
			page = append(page, d)
			lastKey = key
		})
	})
	return page, next, err
}

// RetryDeliveries gives failed deliveries another day, starting now, and counts them. batchName may be empty.
// It commits in steps, so some may have been retried even if it fails.
func (s *Store) RetryDeliveries(ctx context.Context, component, batchName string) (int, error) {
	var count int
	var after int64
	for {
		var keys []int64
		err := s.write(ctx, func(t *tx) (err error) {
			keys, err = retrySomeDeliveries(t, component, strings.ToLower(batchName), after)
			return err
		})
		count += len(keys)
		if err != nil || len(keys) < reapStep {
			return count, err
		}
		after = keys[len(keys)-1]
	}
}

// retrySomeDeliveries retries the next failed deliveries whose keys are above after, and returns their keys in order.
func retrySomeDeliveries(t *tx, component, batchName string, after int64) ([]int64, error) {
	t.queue(lockDeliveries)
	keys, err := column[int64](t, `
		SELECT key FROM deliveries
		WHERE component = $1 AND tries > 0 AND key > $2 AND $3 IN ('', batch_name) AND `+deliveryIsInScope+`
		ORDER BY key
		LIMIT $5`,
		component, after, batchName, t.scope().Owner, reapStep)
	if err != nil {
		return nil, err
	}
	batchNames, err := column[string](t, `SELECT DISTINCT batch_name FROM deliveries WHERE key = ANY ($1)`, keys)
	if err != nil {
		return nil, err
	}
	// An abandoned delivery goes back ahead of its batch's later ones, so the first of each batch is chosen afresh.
	t.queue(`
		UPDATE deliveries SET next_try = NULL
		WHERE batch_name = ANY ($1) AND NOT abandoned AND next_try IS NOT NULL`,
		batchNames)
	t.queue(`
		UPDATE deliveries SET abandoned = false, give_up = $2
		WHERE key = ANY ($1)`,
		keys, t.now.Add(batch.WebhookPatience))
	scheduleFirst(t, batchNames)
	return keys, nil
}
