package store

import (
	"context"
	"reflect"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A Change is what one transaction did to one batch. It is a stored format.
type Change struct {
	Position  int64           `json:"-"`
	Time      time.Time       `json:"time"`
	Component string          `json:"component"`
	Actor     string          `json:"actor,omitempty"`
	Batch     api.BatchStatus `json:"batch"` // afterwards, with no status rules applied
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
		was, now := b.JobStatus(j.was, nil), b.JobStatus(j.Job, nil)
		switch {
		case j.was.Removed:
		case j.Removed:
			events = append(events, Event{Type: api.EventTypeJobRemoved, Job: &now})
		case was.Status != now.Status || was.Phase != now.Phase || was.Reason != now.Reason || was.Attempt != now.Attempt ||
			was.Suspended != now.Suspended || j.was.Cause != j.Cause || !reflect.DeepEqual(was.Report, now.Report):
			events = append(events, Event{Type: api.EventTypeJobChanged, Job: &now})
		}
	}
	switch was := b.was; {
	case b.Removed:
		events = append(events, Event{Type: api.EventTypeBatchRemoved})
	case b.Condition != was.Condition || b.Outcome != was.Outcome || b.Reason() != was.Reason() || b.Counts.Total != was.Counts.Total:
		events = append(events, Event{Type: api.EventTypeBatchChanged})
	}
	if len(events) == 0 {
		return nil
	}
	return &Change{Time: e.now, Component: b.Component, Actor: e.actor, Batch: b.Status(nil), Events: events}
}

func writeChanges(t *tx, changes []*Change) {
	if len(changes) == 0 {
		return
	}
	n := len(changes)
	components, names, texts := make([]string, n), make([]string, n), make([][]byte, n)
	for i, change := range changes {
		components[i], names[i], texts[i] = change.Component, change.Batch.Name, marshal(change)
	}
	t.queue(`INSERT INTO outbox (component, batch_name, change) SELECT * FROM unnest($1::text[], $2::text[], $3::json[])`, components, names, texts)
	t.wake |= TopicOutbox
}

// sequenceStep bounds one transaction of the sequencer.
const sequenceStep = 2000

// Sequence gives committed changes their positions, and reports whether more
// are waiting. A batch's changes keep their order, as each took its id under
// the batch's lock.
func (l *Leader) Sequence(ctx context.Context) (more bool, err error) {
	err = l.write(ctx, func(t *tx) error {
		moved, err := column[int](t, `WITH moved AS (
				DELETE FROM outbox WHERE id = ANY (ARRAY(SELECT id FROM outbox ORDER BY id LIMIT $1)) RETURNING *
			), placed AS (
				INSERT INTO changes (position, component, batch_name, change)
				SELECT (SELECT head FROM feed) + row_number() OVER (ORDER BY id), component, batch_name, change FROM moved RETURNING 1
			)
			UPDATE feed SET head = head + n FROM (SELECT count(*) FROM placed) c (n) WHERE n > 0 RETURNING n`, sequenceStep)
		if len(moved) > 0 {
			more = moved[0] == sequenceStep
			t.wake |= TopicChanges
		}
		return err
	})
	return more, err
}

// Changes reads up to limit changes after a position, in order: one batch's, or
// everyone's if batchName is empty. reached is the position to go on from.
func (s *Store) Changes(ctx context.Context, after int64, batchName string, limit int) (changes []*Change, reached int64, err error) {
	err = s.read(ctx, func(t *tx) error {
		var trimmed int64
		if err := t.each(`SELECT head, trimmed FROM feed`, nil, []any{&reached, &trimmed}, func() {}); err != nil {
			return err
		}
		if after < trimmed || after > reached {
			return refuse(Expired, "the cursor is outside the events that are kept: read the current state again, and go on from its X-Event-Cursor")
		}
		sql, args := `SELECT position, change FROM changes WHERE position > $1 ORDER BY position LIMIT $2`, []any{after, limit}
		if batchName != "" {
			sql, args = `SELECT position, change FROM changes WHERE position > $1 AND batch_name = $3 ORDER BY position LIMIT $2`, append(args, batchName)
		}
		var change Change
		return t.each(sql, args, []any{&change.Position, jsonTarget{&change}}, func() { changes, change = append(changes, new(change)), Change{} })
	})
	if len(changes) == limit {
		reached = changes[limit-1].Position
	}
	return changes, reached, err
}
