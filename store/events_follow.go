package store

import "context"

// A Follower reads a component's or a batch's changes in order. It holds no database connection:
// it reads from the replica's memory, and from Postgres only when it has fallen behind that.
type Follower struct {
	// Changed signals when Next may have more.
	Changed <-chan struct{}
	// Position is how far Next has come.
	Position int64

	store   *Store
	key     watchKey
	unwatch func()
	checked bool  // Position is known to exist
	rewinds int64 // the feed's count when the follower began
}

// Follow starts after a position. batchName may be empty. The caller must close the follower.
func (s *Store) Follow(component, batchName string, after int64) *Follower {
	s.feed.recent.followers.Add(1)
	changed, unwatch := s.Watch(component, batchName)
	return &Follower{
		Changed:  changed,
		Position: after,
		store:    s,
		key:      watchKey{component: component, batchName: batchName},
		unwatch:  unwatch,
		rewinds:  s.feed.rewinds.Load(),
	}
}

// Close stops the follower.
func (f *Follower) Close() {
	f.unwatch()
	f.store.feed.recent.followers.Add(-1)
}

// Behind reports whether to call Next again without waiting for Changed.
func (f *Follower) Behind() bool { return f.Position < f.store.Head() }

// Next gives some of the changes after Position, perhaps none. It refuses as Expired a position
// that is outside the stored changes, and every call once the database has lost changes.
func (f *Follower) Next(ctx context.Context) ([]*StoredChange, error) {
	if err := f.store.feed.checkNotRewound(f.rewinds); err != nil {
		return nil, err
	}
	// A position from another replica may be ahead of this one's head. So may one that never
	// existed, so the database is asked once, and after that the follower waits for the head.
	head := f.store.Head()
	validlyAhead := f.Position > head && f.checked
	if f.Position == head || validlyAhead {
		return nil, nil
	}

	changes, reached, inMemory := f.store.feed.recent.read(f.Position, f.key)
	if !inMemory {
		var err error
		changes, reached, err = f.catchUp(ctx)
		if err != nil {
			return nil, err
		}
	}
	f.Position = reached
	f.checked = true
	return changes, nil
}

// catchUp reads the next page from Postgres.
func (f *Follower) catchUp(ctx context.Context) (changes []*StoredChange, reached int64, err error) {
	next := changeQuery{
		after:      f.Position,
		components: []string{f.key.component},
		batchName:  f.key.batchName,
		limit:      changesPage,
	}
	err = f.store.readInSlot(ctx, f.store.catchUpSlot, func(t *tx) (err error) {
		changes, reached, err = next.load(t)
		return err
	})
	return changes, reached, err
}
