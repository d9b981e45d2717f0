package store

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

// feedPoll is how often the feed looks for changes without being told, since a NOTIFY can be lost.
const feedPoll = time.Second

// A feed is this replica's view of the table changes. One goroutine, followFeed, looks for new
// changes and signals the watchers that they concern, so that any number of waits and event
// streams cost one query.
type feed struct {
	head   atomic.Int64 // see Store.Head
	recent recentChanges
	cache  changeCache
	// rewinds counts the times that the database was found to have lost changes,
	// as it can in a failover to an asynchronous standby.
	rewinds atomic.Int64

	mu       sync.Mutex // guards watchers
	watchers map[watchKey]map[chan struct{}]bool

	// Only followFeed uses these.
	signalled int64    // watchers have been signalled of all changes up to this position
	lastHead  headMark // the database's head at the last look
}

// A watchKey says which changes a watcher wants.
type watchKey struct {
	component string
	batchName string // empty means all of the component's batches
}

// A headMark identifies the change at the head. A position alone does not: a database
// that has lost commits gives the same positions out again, to other changes.
type headMark struct {
	position  int64
	sequenced *time.Time // when the change got its position; nil if that is not known
}

// lost reports whether the marked change has been undone, given the current head
// and the time of the change that is now at the mark's position.
func (m headMark) lost(head int64, sequenced *time.Time) bool {
	if head < m.position {
		return true
	}
	return m.sequenced != nil && sequenced != nil && !m.sequenced.Equal(*sequenced)
}

func newFeed() *feed {
	return &feed{watchers: map[watchKey]map[chan struct{}]bool{}}
}

// Head is a position at or before the latest change. A caller that takes it before
// a read, and then follows the changes from it, misses nothing that the read did not show.
func (s *Store) Head() int64 { return s.feed.head.Load() }

// Watch signals after changes to a batch, or to any of the component's if batchName is empty.
func (s *Store) Watch(component, batchName string) (changed <-chan struct{}, stop func()) {
	key := watchKey{component: component, batchName: batchName}
	watcher := make(chan struct{}, 1)
	s.feed.addWatcher(key, watcher)
	return watcher, func() { s.feed.removeWatcher(key, watcher) }
}

func (f *feed) addWatcher(key watchKey, watcher chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watchers[key] == nil {
		f.watchers[key] = map[chan struct{}]bool{}
	}
	f.watchers[key][watcher] = true
}

func (f *feed) removeWatcher(key watchKey, watcher chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.watchers[key], watcher)
	if len(f.watchers[key]) == 0 {
		delete(f.watchers, key)
	}
}

func (f *feed) hasWatchers() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.watchers) > 0
}

// signalBatch wakes the watchers of a batch, and those of its whole component.
func (f *feed) signalBatch(component, batchName string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for watcher := range f.watchers[watchKey{component: component, batchName: batchName}] {
		nudge(watcher)
	}
	for watcher := range f.watchers[watchKey{component: component}] {
		nudge(watcher)
	}
}

func (f *feed) signalAll() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, watchers := range f.watchers {
		for watcher := range watchers {
			nudge(watcher)
		}
	}
}

// followFeed keeps the feed up to date until ctx ends.
func (s *Store) followFeed(ctx context.Context) {
	sequenced, stop := s.Subscribe(TopicChanges)
	defer stop()
	poll := time.NewTicker(feedPoll)
	defer poll.Stop()
	s.feed.signalled = s.Head()
	s.feed.lastHead = headMark{position: s.Head()}
	for {
		select {
		case <-ctx.Done():
			return
		case <-sequenced:
		case <-poll.C:
		}
		err := s.advanceFeed(ctx)
		if err != nil && ctx.Err() == nil {
			s.log.Debug("could not read the change feed", "error", err)
		}
	}
}

// advanceFeed takes the feed to the database's head, with a transaction for each page.
func (s *Store) advanceFeed(ctx context.Context) error {
	for {
		var more bool
		err := s.read(ctx, func(t *tx) (err error) {
			more, err = s.feed.advance(t, s.log)
			return err
		})
		if err != nil || !more {
			return err
		}
	}
}

// advance takes one step towards the database's head, and reports whether it needs another.
// Both kinds of step move the feed's head before they signal, so that a watcher finds what woke it.
func (f *feed) advance(t *tx, log *slog.Logger) (more bool, err error) {
	var head, trimmed int64
	var headSequenced, lastSequenced *time.Time
	err = t.scanRow(`
		SELECT head, trimmed,
			(SELECT sequenced FROM changes WHERE position = head),
			(SELECT sequenced FROM changes WHERE position = $1)
		FROM feed`,
		[]any{f.lastHead.position}, &head, &trimmed, &headSequenced, &lastSequenced)
	if err != nil {
		return false, err
	}
	if f.lastHead.lost(head, lastSequenced) {
		log.Error("the database has lost committed changes, "+
			"as after a restore or a failover to an asynchronous standby; event streams end",
			"headBefore", f.lastHead.position, "head", head)
		f.rewind(head)
	}
	f.lastHead = headMark{position: head, sequenced: headSequenced}
	if head == f.signalled {
		return false, nil
	}

	hasFollowers := f.recent.followers.Load() > 0
	nextIsStored := trimmed <= f.signalled && f.signalled < head
	if hasFollowers && nextIsStored {
		return f.loadNextPage(t, head)
	}
	return false, f.skipTo(t, head)
}

// loadNextPage reads the next changes into memory for the followers, and signals their watchers.
func (f *feed) loadNextPage(t *tx, head int64) (more bool, err error) {
	changes, reached, err := changeQuery{after: f.signalled, limit: changesPage}.load(t)
	if err != nil {
		return false, err
	}
	f.recent.extend(f.signalled, changes, reached)
	f.head.Store(reached)
	for _, change := range changes {
		f.signalBatch(change.component, change.batchName)
	}
	f.signalled = reached
	return reached < head, nil
}

// skipTo moves to the head without reading the changes' text. Watchers only need to know which batches changed.
func (f *feed) skipTo(t *tx, head int64) error {
	f.recent.extend(head, nil, head)
	f.head.Store(head)
	if f.hasWatchers() {
		const sql = `SELECT DISTINCT component, batch_name FROM changes WHERE position > $1`
		var component, batchName string
		err := t.each(sql, []any{f.signalled}, []any{&component, &batchName}, func() {
			f.signalBatch(component, batchName)
		})
		if err != nil {
			return err
		}
	}
	f.signalled = head
	return nil
}

// rewind forgets the changes in memory, ends every follower and has every watcher look again.
func (f *feed) rewind(head int64) {
	f.recent.reset(head)
	f.signalled = head
	f.head.Store(head)
	// This comes after the reset. A follower that starts with the new count is not
	// ended, so it must not be able to find the lost changes in memory.
	f.rewinds.Add(1)
	f.signalAll()
}

// checkNotRewound refuses a follower that began before a rewind, given the count at its start.
func (f *feed) checkNotRewound(rewinds int64) error {
	if f.rewinds.Load() != rewinds {
		return refuse(Expired, "the database has lost changes: "+
			"read the current state again, and go on from its X-Event-Cursor")
	}
	return nil
}
