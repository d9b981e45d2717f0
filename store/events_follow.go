package store

import (
	"context"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// tailBytes holds about a second of the fastest submits. Their messages take as much again.
const tailBytes = 2 << 20

// A tail holds the latest changes while anyone follows them, so that one read serves all.
type tail struct {
	followers atomic.Int64

	mu       sync.RWMutex
	from, to int64 // it has every change above from, up to to
	changes  []*StoredChange
	bytes    int
}

// extend adds the changes between two positions, and starts afresh if they do not join on.
func (t *tail) extend(after int64, changes []*StoredChange, reached int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if after != t.to {
		t.from, t.changes, t.bytes = after, nil, 0
	}
	dropped := 0
	for ; t.bytes > tailBytes; dropped++ {
		t.from, t.bytes = t.changes[dropped].Position, t.bytes-len(t.changes[dropped].text)
	}
	for _, change := range changes {
		t.bytes += len(change.text)
	}
	t.changes, t.to = append(slices.Delete(t.changes, 0, dropped), changes...), reached
}

func (t *tail) read(after int64, key watchKey) (changes []*StoredChange, reached int64, held bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if after < t.from || after >= t.to {
		return nil, 0, false
	}
	for _, change := range t.changes[sort.Search(len(t.changes), func(i int) bool { return t.changes[i].Position > after }):] {
		if change.component == key.component && (key.batchName == "" || change.batchName == key.batchName) {
			changes = append(changes, change)
		}
	}
	return changes, t.to, true
}

// A Follower reads a component's or a batch's changes in order. It holds no database connection.
type Follower struct {
	// Changed signals when Next may have more.
	Changed <-chan struct{}
	// Position is how far Next has come.
	Position int64

	store   *Store
	key     watchKey
	unwatch func()
	checked bool  // Position is known to exist
	rewinds int64 // the feed's count when the following began
}

// Follow starts after a position. batchName may be empty. Close the follower.
func (s *Store) Follow(component, batchName string, after int64) *Follower {
	s.feed.tail.followers.Add(1)
	f := &Follower{Position: after, store: s, key: watchKey{component, batchName}}
	f.Changed, f.unwatch = s.Watch(component, batchName)
	f.rewinds = s.feed.rewinds.Load()
	return f
}

// Close ends the following.
func (f *Follower) Close() {
	f.unwatch()
	f.store.feed.tail.followers.Add(-1)
}

// Behind reports whether to call Next again without waiting for Changed.
func (f *Follower) Behind() bool { return f.Position < f.store.Head() }

// Next gives some of the changes after Position, perhaps none. It refuses as Expired a position that is not kept,
// and every call once the database has lost changes.
func (f *Follower) Next(ctx context.Context) (changes []*StoredChange, err error) {
	if err := f.store.feed.checkNotRewound(f.rewinds); err != nil {
		return nil, err
	}
	// A position from another replica may be ahead of this one's head.
	if head := f.store.Head(); f.Position == head || f.Position > head && f.checked {
		return nil, nil
	}
	changes, reached, held := f.store.feed.tail.read(f.Position, f.key)
	if !held {
		if changes, reached, err = f.catchUp(ctx); err != nil {
			return nil, err
		}
	}
	f.Position, f.checked = reached, true
	return changes, nil
}

func (f *Follower) catchUp(ctx context.Context) (changes []*StoredChange, reached int64, err error) {
	err = f.store.readInSlot(ctx, f.store.catchUpSlot, func(t *tx) (err error) {
		changes, reached, err = changeQuery{f.Position, []string{f.key.component}, f.key.batchName, changesPage}.load(t)
		return err
	})
	return changes, reached, err
}
