package store

import (
	"context"
	"reflect"
	"time"

	"github.com/batchyard/batchyard/api"
)

// Events are written in two steps. An edit inserts a Change into the table outbox, in the transaction that makes
// the change. Outbox ids are not in commit order, so a reader that went by them would skip a transaction that
// commits late. The leader therefore moves committed rows to the table changes, and gives each a position there.
// Positions have no gaps, and the latest is the head in the table feed. All readers go by positions.

// A Change is what one transaction did to one batch. It is a stored format.
type Change struct {
	Position  int64           `json:"-"`
	Time      time.Time       `json:"time"`
	Component string          `json:"component"`
	Actor     string          `json:"actor,omitempty"`
	Owner     string          `json:"owner,omitempty"` // the batch's, for streams to filter by; it is never sent
	Batch     api.BatchStatus `json:"batch"`           // afterwards, with no status rules applied
	Events    []Event         `json:"events"`
}

// An Event is one part of a change.
type Event struct {
	Type   api.EventType  `json:"type"`
	Action string         `json:"action,omitempty"`
	Job    *api.JobStatus `json:"job,omitempty"`
}

// describe gives the edit's events for one batch, or nil if a reader would see no difference.
func (e *edit) describe(b *editedBatch, jobs []editedJob) *Change {
	if b.was.Removed {
		return nil
	}
	var events []Event
	if b.action != "" {
		events = append(events, Event{Type: api.EventTypeRequested, Action: b.action})
	}
	for _, j := range jobs {
		if j.was.Removed {
			continue
		}
		before := b.JobStatus(j.was, nil)
		after := b.JobStatus(j.Job, nil)
		switch {
		case j.Removed:
			events = append(events, Event{Type: api.EventTypeJobRemoved, Job: &after})
		case jobStatusChanged(&before, &after), j.was.Cause != j.Cause, j.Job == b.restarted:
			events = append(events, Event{Type: api.EventTypeJobChanged, Job: &after})
		}
	}
	switch {
	case b.Removed:
		events = append(events, Event{Type: api.EventTypeBatchRemoved})
	case batchStatusChanged(b):
		events = append(events, Event{Type: api.EventTypeBatchChanged})
	}
	if len(events) == 0 {
		return nil
	}
	return &Change{
		Time:      e.now,
		Component: b.Component,
		Actor:     e.actor,
		Owner:     b.Owner,
		Batch:     b.Status(nil),
		Events:    events,
	}
}

// jobStatusChanged compares the fields of a job that are worth an event.
func jobStatusChanged(before, after *api.JobStatus) bool {
	return before.Status != after.Status ||
		before.Phase != after.Phase ||
		before.Reason != after.Reason ||
		before.Attempt != after.Attempt ||
		before.Suspended != after.Suspended ||
		before.ReportError != after.ReportError ||
		!reflect.DeepEqual(before.Report, after.Report)
}

// batchStatusChanged compares the fields of a batch that are worth an event.
func batchStatusChanged(b *editedBatch) bool {
	was := b.was
	return b.Condition != was.Condition ||
		b.Outcome != was.Outcome ||
		b.Reason() != was.Reason() ||
		b.Open != was.Open ||
		b.Counts.Total != was.Counts.Total
}

// writeChanges queues the changes for the outbox.
func writeChanges(t *tx, changes []*Change) {
	if len(changes) == 0 {
		return
	}
	components := make([]string, len(changes))
	names := make([]string, len(changes))
	texts := make([][]byte, len(changes))
	for i, change := range changes {
		components[i] = change.Component
		names[i] = change.Batch.Name
		texts[i] = marshal(change)
		t.changeCache.add(texts[i], change)
	}
	t.queue(`
		INSERT INTO outbox (component, batch_name, change)
		SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::json[])`,
		components, names, texts)
	t.wake |= TopicOutbox
}

// sequenceStep bounds the changes that one call of Sequence moves.
const sequenceStep = 2000

// Sequence gives committed changes their positions, and reports whether more
// are waiting. A batch's changes keep their order, as each took its id under
// the batch's lock.
func (l *Leader) Sequence(ctx context.Context) (more bool, err error) {
	const sql = `
		WITH moved AS (
			DELETE FROM outbox
			WHERE id = ANY (ARRAY(SELECT id FROM outbox ORDER BY id LIMIT $1))
			RETURNING *
		), placed AS (
			INSERT INTO changes (position, component, batch_name, change)
			SELECT (SELECT head FROM feed) + row_number() OVER (ORDER BY id), component, batch_name, change
			FROM moved
			RETURNING 1
		)
		UPDATE feed SET head = head + n
		FROM (SELECT count(*) FROM placed) c (n)
		WHERE n > 0
		RETURNING n`
	err = l.write(ctx, func(t *tx) error {
		var moved int
		if err := t.scanRow(sql, []any{sequenceStep}, &moved); err != nil {
			return err
		}
		if moved > 0 {
			t.wake |= TopicChanges
		}
		more = moved == sequenceStep
		return nil
	})
	return more, err
}
