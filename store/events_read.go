package store

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/batchyard/batchyard/api"
)

const (
	// changesPage bounds the changes that a follower or the notifier reads at once.
	changesPage = 500
	// pageBytes bounds a page's size as stored. Large changes are compressed about tenfold.
	pageBytes = 256 << 10
	// scanSpan bounds the positions that one read passes over in search of a component's changes.
	scanSpan = 20_000
)

// A StoredChange is a change as JSON text, which is decoded only when someone needs it.
// It may be shared between readers.
type StoredChange struct {
	Position  int64
	component string
	batchName string
	text      []byte
	cache     *changeCache

	// The result of the first call of Messages.
	renderOnce sync.Once
	messages   []Message
	renderErr  error
}

// A Message is one event as streams send it, with what they filter it by.
type Message struct {
	Text      []byte
	Owner     string     // the batch's
	JobName   string     // empty for an event of the batch as a whole
	Labels    api.Labels // the job's, or else the batch's
	Generated bool       // it is of a cron run or a child job
}

// decode gives a shallow copy of the change. The caller may set its fields, but shares all that they point to.
func (c *StoredChange) decode() (*Change, error) {
	shared := c.cache.find(c.text)
	if shared == nil {
		shared = new(Change)
		if err := json.Unmarshal(c.text, shared); err != nil {
			return nil, fmt.Errorf("read change %d: %w", c.Position, err)
		}
		c.cache.add(c.text, shared)
	}
	change := *shared
	change.Position = c.Position
	return &change, nil
}

// Messages renders the change once, however many streams send it. Later callers
// get the first caller's result, so all must pass an equivalent function.
func (c *StoredChange) Messages(render func(*Change) []Message) ([]Message, error) {
	c.renderOnce.Do(func() {
		change, err := c.decode()
		if err != nil {
			c.renderErr = err
			return
		}
		c.messages = render(change)
	})
	return c.messages, c.renderErr
}

// A changeQuery picks changes after a position.
type changeQuery struct {
	after      int64
	components []string // nil means all
	batchName  string   // empty means all
	limit      int
}

// load reads one page of bounded size. reached is the position to go on from. It can
// be past the last change returned, since the filters may have skipped some.
func (q changeQuery) load(t *tx) (changes []*StoredChange, reached int64, err error) {
	var head, trimmed int64
	if err := t.scanRow(`SELECT head, trimmed FROM feed`, nil, &head, &trimmed); err != nil {
		return nil, 0, err
	}
	if q.after < trimmed || q.after > head {
		return nil, 0, refuse(Expired, "the cursor is outside the events that are kept: "+
			"read the current state again, and go on from its X-Event-Cursor")
	}
	if q.after == head {
		return nil, head, nil
	}
	// An index finds one batch's changes. A component's are found by reading everyone's.
	if q.batchName != "" {
		return q.loadUpTo(t, head)
	}
	return q.loadUpTo(t, min(head, q.after+scanSpan))
}

// loadUpTo reads a page that ends at the position last, or earlier if it fills up.
// The page includes the change that takes it over pageBytes, so even the largest is returned.
func (q changeQuery) loadUpTo(t *tx, last int64) (changes []*StoredChange, reached int64, err error) {
	args := []any{q.after, last, q.components, q.limit, pageBytes}
	ofBatch := ""
	if q.batchName != "" {
		ofBatch = `AND batch_name = $6`
		args = append(args, q.batchName)
	}
	sql := `
		SELECT position, component, batch_name, change, total >= $5
		FROM (
			SELECT *, sum(pg_column_size(change)) OVER (ORDER BY position ROWS UNBOUNDED PRECEDING) AS total
			FROM changes
			WHERE position > $1 AND position <= $2 AND ($3::text[] IS NULL OR component = ANY ($3)) ` + ofBatch + `
			ORDER BY position
			LIMIT $4
		) c
		WHERE total - pg_column_size(change) < $5
		ORDER BY position`

	var row StoredChange
	var full bool
	err = t.each(sql, args, []any{&row.Position, &row.component, &row.batchName, &row.text, &full}, func() {
		changes = append(changes, &StoredChange{
			Position:  row.Position,
			component: row.component,
			batchName: row.batchName,
			text:      row.text,
			cache:     t.changeCache,
		})
	})
	if full || len(changes) == q.limit {
		return changes, row.Position, err
	}
	return changes, last, err
}

// Changes reads up to limit changes after a position, in order: one batch's, or
// everyone's if batchName is empty. reached is the position to go on from.
func (s *Store) Changes(
	ctx context.Context, after int64, batchName string, limit int,
) (changes []*Change, reached int64, err error) {
	err = s.read(ctx, func(t *tx) (err error) {
		var stored []*StoredChange
		stored, reached, err = changeQuery{after: after, batchName: batchName, limit: limit}.load(t)
		if err != nil {
			return err
		}
		changes = make([]*Change, len(stored))
		for i, change := range stored {
			changes[i], err = change.decode()
			if err != nil {
				return err
			}
		}
		return nil
	})
	return changes, reached, err
}
