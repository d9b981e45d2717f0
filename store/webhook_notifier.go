package store

import (
	"cmp"
	"context"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// The notifier turns changes into webhook deliveries. The table notifier has one row, with the components that have
// a webhook and the position up to which their changes have become deliveries. The deliveries commit together with
// the new position, so each change is turned into a webhook once, whichever replica leads.
//
// All components share that position, so nothing may hold it up. A change that is slow or fails is
// deferred instead, and so are the later changes of its batch. See webhook_deferred.go.

// notifierDoneWithBatch is the condition that no webhook remains to be made from the rows of the batch b.
const notifierDoneWithBatch = `NOT EXISTS (SELECT FROM deferred_changes WHERE batch = b.key OFFSET 0) AND NOT EXISTS (
	SELECT FROM notifier n
	WHERE b.component = ANY (n.components) AND (
		EXISTS (SELECT FROM outbox o WHERE o.batch_name = b.name COLLATE "default") OR
		EXISTS (SELECT FROM changes c WHERE c.batch_name = b.name AND c.position > n.position)
	)
)`

// lastNotified is the position up to which the notifier needs no changes. While no component
// has a webhook, nothing updates the stored position, and the head counts in its place.
const lastNotified = `(SELECT CASE WHEN components = '{}' THEN head ELSE position END FROM notifier, feed)`

// SetNotified names the components whose changes become webhooks. If there were none before, it starts at the head.
func (l *Leader) SetNotified(ctx context.Context, components []string) error {
	return l.write(ctx, func(t *tx) error {
		t.queue(`
			UPDATE notifier
			SET position = `+lastNotified+`,
				components = coalesce($1::text[], '{}'),
				next_seq = CASE WHEN components = '{}' THEN 0 ELSE next_seq END`,
			components)
		return nil
	})
}

// A notifier is one transaction that turns changes into webhooks.
type notifier struct {
	*tx
	rules    func(component string) []batch.StatusRule
	webhooks batch.Webhooks

	// A removed batch's jobs are listed over as many transactions as it takes.
	nextSeq   int32 // the first job that has yet to be listed
	jobBudget int32 // how many more jobs of removed batches this transaction may list
}

// Notify turns the next changes into deliveries, and reports whether there may be more.
func (l *Leader) Notify(ctx context.Context, rules func(component string) []batch.StatusRule) (more bool, err error) {
	return l.passChanges(ctx, func(t *tx, changes []*StoredChange, nextSeq int32) error {
		n := notifier{tx: t, rules: rules, jobBudget: chunk}
		return n.addOrDefer(changes, nextSeq)
	})
}

// passChanges has the next changes handled, and moves the notifier's position past them.
// nextSeq is where a leader that ran 1.0.0 left off in the first, if that is a removal.
func (l *Leader) passChanges(
	ctx context.Context, handle func(t *tx, changes []*StoredChange, nextSeq int32) error,
) (more bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		var components []string
		var position, head int64
		var nextSeq int32
		err := t.scanRow(`
			SELECT components, position, next_seq, head
			FROM notifier, feed
			WHERE position < head AND components <> '{}'
			FOR UPDATE OF notifier`,
			nil, &components, &position, &nextSeq, &head)
		if err != nil || len(components) == 0 {
			return err
		}
		changes, reached, err := changeQuery{after: position, components: components, limit: changesPage}.load(t)
		if err != nil {
			return err
		}
		more = reached < head
		t.queue(`UPDATE notifier SET position = $1, next_seq = 0`, reached)
		return handle(t, changes, nextSeq)
	})
	return more, err
}

// addOrDefer makes deliveries of the changes, apart from the removals that are too long
// to list in this transaction, and the changes that must wait behind deferred ones.
func (n *notifier) addOrDefer(changes []*StoredChange, nextSeq int32) error {
	behind, err := batchesWithDeferredChanges(n.tx, changes)
	if err != nil {
		return err
	}
	if err := n.resumeDeliveries(changes); err != nil {
		return err
	}
	var deferred []deferredChange
	n.nextSeq = nextSeq
	for _, change := range changes {
		var done bool
		if !behind[change.batchName] {
			done, err = n.add(change)
			if err != nil {
				return err
			}
		}
		if !done {
			deferred = append(deferred, deferredChange{StoredChange: change, nextSeq: n.nextSeq})
			behind[change.batchName] = true
		}
		n.nextSeq = 0
	}
	deferChanges(n.tx, deferred)
	n.saveDeliveries()
	return nil
}

// add puts a change into the webhook bodies. done is false if only a part of it fitted in this transaction.
func (n *notifier) add(stored *StoredChange) (done bool, err error) {
	change, err := stored.decode()
	if err != nil {
		return false, err
	}
	change.Batch.Status = batch.StateOf(change.Batch, n.rules(change.Component))

	kind := api.WebhookEventUpdate
	var jobs []api.JobStatus
	for _, event := range change.Events {
		switch {
		case event.Type == api.EventTypeBatchRemoved:
			return n.addRemoval(change)
		case event.Type == api.EventTypeBatchCreated:
			kind = api.WebhookEventCreate
		case event.Job != nil:
			jobs = append(jobs, *event.Job)
		}
	}
	n.nextSeq = 0
	n.webhooks.Add(change.Component, kind, change.Time, change.Batch, jobs)
	return true, nil
}

// addRemoval adds the next part of a batch's Delete webhook, which lists all its jobs.
func (n *notifier) addRemoval(change *Change) (done bool, err error) {
	if n.jobBudget == 0 {
		return false, nil
	}
	jobs, done, err := n.takeRemovedJobs(change.Batch.Name)
	if err != nil {
		return false, err
	}
	if done {
		n.nextSeq = 0
		n.wake |= TopicRemoved // the batch's rows may go
	}
	if done || len(jobs) > 0 {
		n.webhooks.Add(change.Component, api.WebhookEventDelete, change.Time, change.Batch, jobs)
	}
	return done, nil
}

// takeRemovedJobs reads the next jobs of a removed batch, as far as the budget goes, and reports whether they
// are the last. The change does not hold them, so ReapBatches leaves their rows until the notifier is done with them.
func (n *notifier) takeRemovedJobs(batchName string) (statuses []api.JobStatus, last bool, err error) {
	found, err := batchTable.load(n.tx, `FROM batches b WHERE name = $1`, batchName)
	if err != nil {
		return nil, false, err
	}
	if len(found) == 0 {
		return nil, true, nil // it was reaped before its component had a webhook
	}
	b := found[0]
	end := min(b.NextSeq, n.nextSeq+n.jobBudget)
	jobs, err := loadJobs(n.tx, `
		FROM jobs j
		WHERE batch = $1 AND seq >= $2 AND seq < $3 AND NOT removed
		ORDER BY seq`,
		b.Key, n.nextSeq, end)
	if err != nil {
		return nil, false, err
	}
	for _, j := range jobs {
		statuses = append(statuses, b.JobStatus(j, nil))
	}
	n.jobBudget -= max(0, end-n.nextSeq)
	n.nextSeq = end
	return statuses, end == b.NextSeq, nil
}

// resumeDeliveries loads each changed batch's last delivery, so that the changes can join it.
// That is possible only for an Update that is not sealed.
func (n *notifier) resumeDeliveries(changes []*StoredChange) error {
	const sql = `
		SELECT d.key, d.body
		FROM (SELECT DISTINCT unnest($1::text[])) b (name),
			LATERAL (
				SELECT * FROM deliveries
				WHERE batch_name BETWEEN b.name AND b.name AND NOT abandoned
				ORDER BY batch_name DESC, key DESC
				LIMIT 1
			) d
		WHERE d.event = 'Update' AND NOT d.sealed`
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.batchName
	}
	var key int64
	var body []byte
	var firstDecodeErr error
	err := n.each(sql, []any{names}, []any{&key, &body}, func() {
		decodeErr := n.webhooks.Resume(key, body)
		firstDecodeErr = cmp.Or(firstDecodeErr, decodeErr)
	})
	return cmp.Or(err, firstDecodeErr)
}

// saveDeliveries updates the bodies that were resumed, and inserts the new ones.
// A new one is due at once if none of its batch is ahead of it.
func (n *notifier) saveDeliveries() {
	giveUp := n.now.Add(batch.WebhookPatience)
	var components, names, events []string
	var bodies [][]byte
	var firstOfBatch []bool // among the new ones
	seen := map[string]bool{}
	for _, w := range n.webhooks.Bodies {
		if w.Stored != 0 {
			n.queue(`UPDATE deliveries SET body = $2, give_up = $3 WHERE key = $1`, w.Stored, w.Encode(), giveUp)
			continue
		}
		components = append(components, w.Component)
		names = append(names, w.Name)
		events = append(events, string(w.Event))
		bodies = append(bodies, w.Encode())
		firstOfBatch = append(firstOfBatch, !seen[w.Name])
		seen[w.Name] = true
	}
	if len(names) == 0 {
		return
	}
	n.queue(`
		INSERT INTO deliveries (component, batch_name, event, body, created, give_up, next_try, sealed)
		SELECT component, name, event, body, $6::timestamptz, $7, CASE WHEN due THEN $6 END, due
		FROM unnest($1::text[], $2::text[], $3::text[], $4::bytea[], $5::boolean[])
				w (component, name, event, body, first),
			LATERAL (
				SELECT first AND NOT EXISTS (
					SELECT FROM deliveries WHERE batch_name BETWEEN w.name AND w.name AND NOT abandoned
				)
				OFFSET 0
			) d (due)`,
		components, names, events, bodies, firstOfBatch, n.now, giveUp)
	n.wake |= TopicDeliveries
}
