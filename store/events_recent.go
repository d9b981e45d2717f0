package store

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// recentBytes holds about a second of the fastest submits. Their rendered messages take as much again.
const recentBytes = 2 << 20

// recentChanges holds the latest changes in memory while anyone follows them, so that one read serves all followers.
type recentChanges struct {
	followers atomic.Int64 // the Followers that are open

	mu       sync.RWMutex
	from, to int64 // it has every change whose position is above from and at most to
	changes  []*StoredChange
	bytes    int // the length of their texts
}

// extend adds the changes between two positions. If they do not follow on from
// those that it has, it starts afresh, so that it never has a gap.
func (r *recentChanges) extend(after int64, changes []*StoredChange, reached int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if after != r.to {
		r.resetLocked(after)
	}
	// Dropping comes first, so that the followers find the new changes however large they are.
	r.dropOldestLocked()
	for _, change := range changes {
		r.bytes += len(change.text)
	}
	r.changes = append(r.changes, changes...)
	r.to = reached
}

// dropOldestLocked drops changes until the rest fit in recentBytes.
func (r *recentChanges) dropOldestLocked() {
	dropped := 0
	for r.bytes > recentBytes {
		oldest := r.changes[dropped]
		r.from = oldest.Position
		r.bytes -= len(oldest.text)
		dropped++
	}
	r.changes = slices.Delete(r.changes, 0, dropped)
}

// reset forgets all changes, and goes on from a position.
func (r *recentChanges) reset(position int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.resetLocked(position)
}

func (r *recentChanges) resetLocked(position int64) {
	r.from = position
	r.to = position
	r.changes = nil
	r.bytes = 0
}

// read gives the changes after a position that match the key, and the position to go on from.
// ok is false if the next change is not in memory.
func (r *recentChanges) read(after int64, key watchKey) (changes []*StoredChange, reached int64, ok bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if after < r.from || after >= r.to {
		return nil, 0, false
	}
	first := sort.Search(len(r.changes), func(i int) bool { return r.changes[i].Position > after })
	for _, change := range r.changes[first:] {
		batchMatches := key.batchName == "" || change.batchName == key.batchName
		if change.component == key.component && batchMatches {
			changes = append(changes, change)
		}
	}
	return changes, r.to, true
}
