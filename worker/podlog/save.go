package podlog

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/store"
)

const (
	// saveEvery spaces the saves of a log that is still being written.
	saveEvery = time.Second
	// saveBytes bounds one transaction.
	saveBytes = 2 << 20
)

// A saveGroup is the pieces that share a transaction.
type saveGroup struct {
	captures []*capture
	pieces   []store.LogPiece // pieces[i] is from captures[i]
	limit    int              // the largest limit among the captures
	more     bool             // some did not fit
}

// save is the step that stores what the captures have read.
func (p *Capturer) save(ctx context.Context) (time.Duration, error) {
	group := p.captures.nextGroup()
	if len(group.pieces) == 0 {
		return saveEvery, nil
	}

	err := p.Store.SaveLogs(ctx, group.pieces, group.limit)
	if store.Unavailable(err) || ctx.Err() != nil {
		return 0, err
	}
	// After any other error the pieces count as saved too. Otherwise their pods would never be cleaned up.
	p.markSaved(group)
	if group.more {
		return 0, err
	}
	return saveEvery, err
}

// activity lets the save loop slow down with a busy cluster, but only while little is waiting.
func (p *Capturer) activity() float64 {
	if p.captures.unsavedBytes() >= hurryBytes {
		return 0
	}
	return p.Cluster.Cache.Activity()
}

// nextGroup picks unsaved pieces for one transaction. They stay in the buffer until markSaved.
func (all *captures) nextGroup() saveGroup {
	all.mu.Lock()
	defer all.mu.Unlock()
	var group saveGroup
	bytes := 0
	for c := range all.unsaved {
		if bytes >= saveBytes {
			group.more = true
			break
		}
		piece := c.LogPiece
		surplus := max(0, len(piece.Text)-c.limit)
		piece.Text = piece.Text[surplus:]
		piece.Offset += int64(surplus)

		group.captures = append(group.captures, c)
		group.pieces = append(group.pieces, piece)
		group.limit = max(group.limit, c.limit)
		bytes += len(piece.Text)
	}
	return group
}

// markSaved takes the group's pieces out of the buffer. Each capture may have
// read more, dropped text or ended while its piece was being stored.
func (p *Capturer) markSaved(group saveGroup) {
	all := p.captures
	all.mu.Lock()
	defer all.mu.Unlock()
	for i, c := range group.captures {
		piece := group.pieces[i]
		savedUpTo := piece.Offset + int64(len(piece.Text))
		c.dropFront(int(max(0, savedUpTo-c.Offset)))
		if len(c.Text) == 0 && c.Final == piece.Final {
			delete(all.unsaved, c)
		}
		c.saved = piece.Final
		if c.saved {
			p.OnCaptureOver(c.AttemptRef)
		}
	}
}
