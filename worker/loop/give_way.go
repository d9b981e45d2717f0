package loop

import (
	"maps"
	"sync"
	"time"
)

// A long backlog would keep its batch locked nearly all the time, and a loop that skips locked batches would seldom
// find it free. A stop would then reach the queued jobs before the running ones. So Turns gives way to such a loop.

// giveWayFor is how long Turns leaves a batch alone, which is a little longer than the other loop takes
// to come back. After that Turns has its next try, however often the batch has been wanted meanwhile.
const giveWayFor = 4 * LockedWait

// wantedBatches holds the batches that a write-back or a claim has lately found locked.
type wantedBatches struct {
	mu    sync.Mutex
	byKey map[int64]wantedBatch
}

type wantedBatch struct {
	until     time.Time
	givingWay bool // Turns has begun to leave it alone, so until is fixed
}

// WantBatch says that a write-back or a claim has found the batch locked, and will be back for it.
func (s *Supervisor) WantBatch(key int64) {
	s.wanted.mu.Lock()
	defer s.wanted.mu.Unlock()
	if s.wanted.byKey == nil {
		s.wanted.byKey = map[int64]wantedBatch{}
	}
	if !s.wanted.byKey[key].givingWay {
		s.wanted.byKey[key] = wantedBatch{until: s.Clock.Now().Add(giveWayFor)}
	}
}

// giveWay divides batches into those that another loop is coming back for, and the rest.
func (s *Supervisor) giveWay(batches []int64) (wanted, free []int64) {
	s.wanted.mu.Lock()
	defer s.wanted.mu.Unlock()
	now := s.Clock.Now()
	maps.DeleteFunc(s.wanted.byKey, func(_ int64, b wantedBatch) bool { return !now.Before(b.until) })
	for _, key := range batches {
		b, isWanted := s.wanted.byKey[key]
		if !isWanted {
			free = append(free, key)
			continue
		}
		b.givingWay = true
		s.wanted.byKey[key] = b
		wanted = append(wanted, key)
	}
	return wanted, free
}
