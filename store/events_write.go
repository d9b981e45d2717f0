package store

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"sync"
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
			was.Suspended != now.Suspended || j.was.Cause != j.Cause || !reflect.DeepEqual(was.Report, now.Report) ||
			was.ReportError != now.ReportError || j.Job == b.restarted:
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

// A StoredChange is a change that nobody has had to decode yet. It may be shared between readers.
type StoredChange struct {
	Position             int64
	component, batchName string
	text                 []byte

	render   sync.Once
	messages []Message
	err      error
}

// A Message is one event as streams send it, with what they filter it by.
type Message struct {
	Text      []byte
	JobName   string     // empty for an event of the batch as a whole
	Labels    api.Labels // the job's, or else the batch's
	Generated bool       // it is of a cron run or a child job
}

func (c *StoredChange) decode() (*Change, error) {
	change := &Change{Position: c.Position}
	if err := json.Unmarshal(c.text, change); err != nil {
		return nil, fmt.Errorf("read change %d: %w", c.Position, err)
	}
	return change, nil
}

// Messages gives what render made of the change for its first reader.
func (c *StoredChange) Messages(render func(*Change) []Message) ([]Message, error) {
	c.render.Do(func() {
		var change *Change
		if change, c.err = c.decode(); c.err == nil {
			c.messages = render(change)
		}
	})
	return c.messages, c.err
}

const (
	changesPage = 500
	// pageBytes counts bytes as stored. Large changes are compressed about tenfold.
	pageBytes = 256 << 10
	// scanSpan bounds the positions that one read passes over in search of a component's.
	scanSpan = 20_000
)

// A changeQuery picks changes after a position. Its filters are optional.
type changeQuery struct {
	after      int64
	components []string
	batchName  string
	limit      int
}

// load reads one page of bounded size. reached is the position to go on from.
func (q changeQuery) load(t *tx) (changes []*StoredChange, reached int64, err error) {
	var trimmed int64
	if err := t.each(`SELECT head, trimmed FROM feed`, nil, []any{&reached, &trimmed}, func() {}); err != nil {
		return nil, 0, err
	}
	if q.after < trimmed || q.after > reached {
		return nil, 0, refuse(Expired, "the cursor is outside the events that are kept: read the current state again, and go on from its X-Event-Cursor")
	}
	if q.after == reached {
		return nil, reached, nil
	}
	where, args := ``, []any{q.after, reached, q.components, q.limit, pageBytes}
	if q.batchName != "" {
		where, args = `AND batch_name = $6`, append(args, q.batchName)
	} else {
		reached = min(reached, q.after+scanSpan)
		args[1] = reached
	}
	var row StoredChange
	var full bool
	err = t.each(`SELECT position, component, batch_name, change, total >= $5 FROM (
			SELECT *, sum(pg_column_size(change)) OVER (ORDER BY position ROWS UNBOUNDED PRECEDING) AS total FROM changes
			WHERE position > $1 AND position <= $2 AND ($3::text[] IS NULL OR component = ANY ($3)) `+where+` ORDER BY position LIMIT $4
		) c WHERE total - pg_column_size(change) < $5 ORDER BY position`, args, []any{&row.Position, &row.component, &row.batchName, &row.text, &full}, func() {
		changes = append(changes, &StoredChange{Position: row.Position, component: row.component, batchName: row.batchName, text: row.text})
	})
	if full || len(changes) == q.limit {
		reached = row.Position
	}
	return changes, reached, err
}

// Changes reads up to limit changes after a position, in order: one batch's, or
// everyone's if batchName is empty. reached is the position to go on from.
func (s *Store) Changes(ctx context.Context, after int64, batchName string, limit int) (changes []*Change, reached int64, err error) {
	err = s.read(ctx, func(t *tx) error {
		var stored []*StoredChange
		stored, reached, err = changeQuery{after: after, batchName: batchName, limit: limit}.load(t)
		changes = make([]*Change, len(stored))
		for i := 0; i < len(stored) && err == nil; i++ {
			changes[i], err = stored[i].decode()
		}
		return err
	})
	return changes, reached, err
}
