//go:build unix

package runner

import (
	"sync"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// A tail keeps the end of a job's output, and knows how much of it the server has.
type tail struct {
	limit int64
	// filling receives after a write that leaves the tail half full.
	filling chan struct{}

	mu sync.Mutex
	// ring grows up to limit. Byte n of the output is at n % limit, until a later one takes its place.
	ring      []byte
	written   int64
	confirmed int64
}

func newTail(limit int) *tail {
	return &tail{limit: int64(min(max(limit, 0), protocol.MaxLogBytes)), filling: make(chan struct{}, 1)}
}

func (t *tail) write(text []byte) {
	t.store(text)
	if t.isHalfFull() {
		select {
		case t.filling <- struct{}{}:
		default:
		}
	}
}

func (t *tail) store(text []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.limit == 0 {
		t.written += int64(len(text))
		return
	}
	for len(text) > 0 {
		at := t.written % t.limit
		n := min(int64(len(text)), t.limit-at)
		if t.written < t.limit {
			t.ring = append(t.ring, text[:n]...)
		} else {
			copy(t.ring[at:], text[:n])
		}
		t.written += n
		text = text[n:]
	}
}

// isHalfFull reports whether output that the server lacks takes up more than half of the room.
func (t *tail) isHalfFull() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.limit > 0 && t.written-t.confirmed > t.limit/2
}

// unconfirmed returns a copy of what is kept and the server does not have.
func (t *tail) unconfirmed() protocol.LogPiece {
	t.mu.Lock()
	defer t.mu.Unlock()
	piece := protocol.LogPiece{Offset: max(t.confirmed, t.written-t.limit)}
	if piece.Offset == t.written {
		return piece
	}
	piece.Text = make([]byte, t.written-piece.Offset)
	n := copy(piece.Text, t.ring[piece.Offset%t.limit:])
	copy(piece.Text[n:], t.ring)
	return piece
}

// confirm notes that the server has the output up to the end of the piece.
func (t *tail) confirm(piece protocol.LogPiece) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.confirmed = piece.Offset + int64(len(piece.Text))
}
