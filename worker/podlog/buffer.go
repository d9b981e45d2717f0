package podlog

import (
	"context"
	"time"
)

// Limits on the text that is read and not yet stored, over all captures.
const (
	// Above fullBytes, no more reads begin.
	fullBytes = 8 << 20
	// Above hurryBytes, the save loop stops waiting for work to gather.
	hurryBytes = fullBytes / 8
	// Above wakeBytes, the save loop is woken although no capture has ended.
	wakeBytes = fullBytes / 2
	// Above heldBytes, logs are shortened. Only a wide stop, which opens all its logs at once, gets there.
	heldBytes = 128 << 20
)

// roomPoll is how often a read that waits for room looks again.
const roomPoll = 20 * time.Millisecond

func (all *captures) unsavedBytes() int {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.bytes
}

// awaitRoom returns when the buffer is not full, or after longest.
func (p *Capturer) awaitRoom(ctx context.Context, longest time.Duration) {
	began := p.Clock.Now()
	for ctx.Err() == nil && p.Clock.Since(began) < longest {
		if p.captures.unsavedBytes() < fullBytes {
			return
		}
		p.Clock.Sleep(ctx, roomPoll)
	}
}

// Write adds text to the capture, and drops what is too far from the end to be stored.
// It never blocks: the log would pile up in the HTTP/2 transport instead, megabytes for each pod.
func (c *capture) Write(text []byte) (int, error) {
	all := c.of
	all.mu.Lock()
	defer all.mu.Unlock()
	c.Text = append(c.Text, text...)
	all.bytes += len(text)
	all.unsaved[c] = true

	// Dropping copies the rest, so it waits until there is as much to drop as to keep.
	if len(c.Text) > 2*c.limit {
		c.dropFront(len(c.Text) - c.limit)
	}
	// With a large limit the ceiling rises, so that the reads that take slots never reach it.
	ceiling := max(heldBytes, 4*concurrentReads*c.limit)
	if all.bytes > ceiling {
		all.shortenTo(ceiling / 2)
	}
	if all.bytes > wakeBytes {
		all.saveDue.Raise()
	}
	return len(text), nil
}

// shortenTo leaves each unsaved log at most an equal share of total, from its end. The caller holds the mutex.
func (all *captures) shortenTo(total int) {
	share := total / len(all.unsaved)
	for c := range all.unsaved {
		if len(c.Text) > share {
			c.dropFront(len(c.Text) - share)
		}
	}
}

// dropFront drops the first n bytes of the unsaved text. The caller holds the mutex.
func (c *capture) dropFront(n int) {
	// Slicing alone would keep the dropped bytes in memory.
	c.Text = append([]byte(nil), c.Text[n:]...)
	c.Offset += int64(n)
	c.of.bytes -= n
}
