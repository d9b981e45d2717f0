package worker

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
)

const (
	// saveEvery spaces the saves of a log that is still being written.
	saveEvery = time.Second
	// saveBytes bounds one transaction. Above unsavedBytes, no more reads begin.
	saveBytes    = 2 << 20
	unsavedBytes = 8 << 20
	// heldBytes bounds what is unsaved when a wide stop opens all its logs at once.
	heldBytes = 128 << 20
)

func (cs *captures) unhurried() bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.bytes < unsavedBytes/8
}

func (cs *captures) awaitRoom(ctx context.Context, longest time.Duration) {
	for began := time.Now(); ctx.Err() == nil && time.Since(began) < longest; timing.Sleep(ctx, 20*time.Millisecond) {
		cs.mu.Lock()
		room := cs.bytes < unsavedBytes
		cs.mu.Unlock()
		if room {
			return
		}
	}
}

// Write keeps the last limit bytes, and at times as many again, to save copying.
// It never blocks: the log would pile up in the HTTP/2 transport instead, megabytes for each pod.
func (c *capture) Write(text []byte) (int, error) {
	cs := c.of
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c.Text, cs.bytes, cs.unsaved[c] = append(c.Text, text...), cs.bytes+len(text), true
	if len(c.Text) > 2*c.limit {
		c.drop(len(c.Text) - c.limit)
	}
	if most := max(heldBytes, 4*concurrentReads*c.limit); cs.bytes > most { // reads that take turns stay under it
		cs.shorten(most / 2)
	}
	if cs.bytes > unsavedBytes/2 {
		cs.saveDue.raise()
	}
	return len(text), nil
}

// shorten leaves each unsaved log at most an equal share of total, from its end.
func (cs *captures) shorten(total int) {
	share := total / len(cs.unsaved)
	for c := range cs.unsaved {
		if len(c.Text) > share {
			c.drop(len(c.Text) - share)
		}
	}
}

func (c *capture) drop(n int) {
	c.Text, c.Offset, c.of.bytes = append([]byte(nil), c.Text[n:]...), c.Offset+int64(n), c.of.bytes-n
}

// saveLogs stores what the captures have read.
func (t *term) saveLogs(ctx context.Context) (time.Duration, error) {
	cs := t.captures
	var taken []*capture
	var pieces []store.LogPiece
	var bytes, limit int
	wait := saveEvery
	cs.mu.Lock()
	for c := range cs.unsaved {
		if bytes >= saveBytes {
			wait = 0
			break
		}
		piece, surplus := c.LogPiece, max(0, len(c.Text)-c.limit)
		piece.Text, piece.Offset = piece.Text[surplus:], piece.Offset+int64(surplus)
		taken, pieces, bytes, limit = append(taken, c), append(pieces, piece), bytes+len(piece.Text), max(limit, c.limit)
	}
	cs.mu.Unlock()
	if len(pieces) == 0 {
		return wait, nil
	}

	err := t.leader.SaveLogs(ctx, pieces, limit)
	if store.Unavailable(err) || ctx.Err() != nil {
		return 0, err
	}
	// After any other error the pieces are dropped: clean-up must not wait for them for good.
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for i, c := range taken {
		c.drop(int(max(0, pieces[i].Offset+int64(len(pieces[i].Text))-c.Offset)))
		if len(c.Text) == 0 && c.Final == pieces[i].Final {
			delete(cs.unsaved, c)
		}
		if c.saved = pieces[i].Final; c.saved {
			t.releasing.Add(c.AttemptRef)
		}
	}
	return wait, err
}
