package store

import (
	"context"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// announced holds for a batch b once no webhook remains to be made from its rows.
const announced = `NOT EXISTS (SELECT FROM notifier n WHERE b.component = ANY (n.components) AND (
	EXISTS (SELECT FROM outbox o WHERE o.batch_name = b.name COLLATE "default") OR
	EXISTS (SELECT FROM changes c WHERE c.batch_name = b.name AND c.position > n.position)))`

// lastNotified is the position up to which the notifier needs no changes.
const lastNotified = `(SELECT CASE WHEN components = '{}' THEN head ELSE position END FROM notifier, feed)`

const lockDeliveries = `SELECT FROM notifier FOR UPDATE`

// SetNotified names the components whose changes become webhooks. While there are none, the cursor rests.
func (l *Leader) SetNotified(ctx context.Context, components []string) error {
	return l.write(ctx, func(t *tx) error {
		t.queue(`UPDATE notifier SET position = `+lastNotified+`, components = coalesce($1::text[], '{}'),
			next_seq = CASE WHEN components = '{}' THEN 0 ELSE next_seq END`, components)
		return nil
	})
}

// A notifier is one step of turning changes into webhooks.
type notifier struct {
	*tx
	position int64
	nextSeq  int32
	room     int32 // for jobs of removed batches
	webhooks batch.Webhooks
}

// Notify turns the next changes into deliveries, and reports whether there may be more.
func (l *Leader) Notify(ctx context.Context, rules func(component string) []batch.StatusRule) (more bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		n := notifier{tx: t, room: chunk}
		var components []string
		var head int64
		err := t.each(`SELECT components, position, next_seq, head FROM notifier, feed WHERE position < head AND components <> '{}' FOR UPDATE OF notifier`,
			nil, []any{&components, &n.position, &n.nextSeq, &head}, func() {})
		if more = false; err != nil || len(components) == 0 {
			return err
		}
		changes, reached, err := changeQuery{after: n.position, components: components, limit: changesPage}.load(t)
		if err != nil {
			return err
		}
		if n.webhooks, err = resumeDeliveries(t, changes); err != nil {
			return err
		}
		for _, stored := range changes {
			change, err := stored.decode()
			if err != nil {
				return err
			}
			change.Batch.Status = batch.StateOf(change.Batch, rules(change.Component))
			if done, err := n.add(change); err != nil {
				return err
			} else if !done {
				reached = change.Position - 1
				break
			}
		}
		t.queue(`UPDATE notifier SET position = $1, next_seq = $2`, reached, n.nextSeq)
		saveDeliveries(t, n.webhooks.Bodies)
		more = reached < head
		return nil
	})
	return more, err
}

func (n *notifier) add(change *Change) (done bool, err error) {
	event, jobs := api.WebhookEventUpdate, []api.JobStatus(nil)
	for _, part := range change.Events {
		switch {
		case part.Type == api.EventTypeBatchRemoved:
			return n.addRemoval(change)
		case part.Type == api.EventTypeBatchCreated:
			event = api.WebhookEventCreate
		case part.Job != nil:
			jobs = append(jobs, *part.Job)
		}
	}
	n.nextSeq = 0
	n.webhooks.Add(change.Component, event, change.Time, change.Batch, jobs)
	return true, nil
}

// addRemoval lists the batch's jobs from their rows, which the reaper has left, over as many steps as it takes.
func (n *notifier) addRemoval(change *Change) (done bool, err error) {
	if n.room == 0 {
		return false, nil
	}
	found, err := batchTable.load(n.tx, `FROM batches b WHERE name = $1`, change.Batch.Name)
	if err != nil {
		return false, err
	}
	var statuses []api.JobStatus
	done = true
	for _, b := range found { // none if it was reaped before its component had a webhook
		end := min(b.NextSeq, n.nextSeq+n.room)
		jobs, err := loadJobs(n.tx, `FROM jobs j WHERE batch = $1 AND seq >= $2 AND seq < $3 AND NOT removed ORDER BY seq`, b.Key, n.nextSeq, end)
		if err != nil {
			return false, err
		}
		for _, j := range jobs {
			statuses = append(statuses, b.JobStatus(j, nil))
		}
		n.room, n.nextSeq, done = n.room-max(0, end-n.nextSeq), end, end == b.NextSeq
	}
	if done {
		n.nextSeq = 0
		n.wake |= TopicRemoved
	}
	if done || len(statuses) > 0 {
		n.webhooks.Add(change.Component, api.WebhookEventDelete, change.Time, change.Batch, statuses)
	}
	return done, nil
}
