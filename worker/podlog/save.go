package podlog

import (
	"context"
	"time"

	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/loop"
)

const (
	// saveEvery spaces the saves of a log that is still being written.
	saveEvery = time.Second
	// saveBytes bounds one transaction.
	saveBytes = 2 << 20
)

// An unsavedPiece is what a capture had read when it was picked for a save.
type unsavedPiece struct {
	store.LogPiece
	from *capture
}

func pieceRow(piece unsavedPiece) loop.Row {
	return loop.Row{Batch: piece.Job.Batch, Part: piece.Pod}
}

// save is the step that stores what the captures have read.
func (p *Capturer) save(ctx context.Context) (time.Duration, error) {
	saving := loop.Task[unsavedPiece]{Action: "store a log", RowOf: pieceRow, Do: p.savePieces}
	var waiting, givenUp []unsavedPiece
	for _, piece := range p.captures.unsavedPieces() {
		switch {
		case saving.IsSetAside(p.Loops, piece):
			saving.GiveUp(p.Loops, piece)
			givenUp = append(givenUp, piece)
		case !saving.Resting(p.Loops, piece):
			waiting = append(waiting, piece)
		}
	}
	// A log that Postgres keeps refusing is dropped. Otherwise its pod would never be cleaned up.
	p.markSaved(givenUp)

	group := firstGroup(waiting)
	_, err := saving.Run(ctx, p.Loops, group)
	if len(group) < len(waiting) {
		return 0, err
	}
	return saveEvery, err
}

// savePieces takes no batch's lock, so it reports none as locked.
func (p *Capturer) savePieces(ctx context.Context, group []unsavedPiece) (locked []int64, err error) {
	pieces := make([]store.LogPiece, len(group))
	limit := 0
	for i, piece := range group {
		pieces[i] = piece.LogPiece
		limit = max(limit, piece.from.limit)
	}
	if err := p.Store.SaveLogs(ctx, pieces, limit); err != nil {
		return nil, err
	}
	p.markSaved(group)
	return nil, nil
}

// activity lets the save loop slow down with a busy cluster, but only while little is waiting.
func (p *Capturer) activity() float64 {
	if p.captures.unsavedBytes() >= hurryBytes {
		return 0
	}
	return p.Cluster.Cache.Activity()
}

// unsavedPieces gives what each capture has to save. The text stays in the buffer until markSaved.
func (all *captures) unsavedPieces() []unsavedPiece {
	all.mu.Lock()
	defer all.mu.Unlock()
	var pieces []unsavedPiece
	for c := range all.unsaved {
		piece := c.LogPiece
		surplus := max(0, len(piece.Text)-c.limit)
		piece.Text = piece.Text[surplus:]
		piece.Offset += int64(surplus)
		pieces = append(pieces, unsavedPiece{LogPiece: piece, from: c})
	}
	return pieces
}

// firstGroup picks the pieces for one transaction.
func firstGroup(pieces []unsavedPiece) []unsavedPiece {
	pieces = loop.InTurn(pieces, func(piece unsavedPiece) store.AttemptRef { return piece.AttemptRef })
	bytes := 0
	for i, piece := range pieces {
		if bytes >= saveBytes {
			return pieces[:i]
		}
		bytes += len(piece.Text)
	}
	return pieces
}

// markSaved takes the pieces out of the buffer. Each capture may have
// read more, dropped text or ended while its piece was being stored.
func (p *Capturer) markSaved(pieces []unsavedPiece) {
	all := p.captures
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, piece := range pieces {
		c := piece.from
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
