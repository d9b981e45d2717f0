package store

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// feedPoll makes waiting independent of NOTIFY.
const feedPoll = time.Second

// A feed tells this replica's waiters of changes, with one query for all of them.
type feed struct {
	head     atomic.Int64
	mu       sync.Mutex
	watchers map[watchKey]map[chan struct{}]bool
}

type watchKey struct{ component, batchName string }

func newFeed() *feed { return &feed{watchers: map[watchKey]map[chan struct{}]bool{}} }

// Head is a position at or before the latest change. Taken before a read, it
// is one from which the changes miss nothing that the read did not show.
func (s *Store) Head() int64 { return s.feed.head.Load() }

// Watch signals after changes to a batch, or to any of the component's if batchName is empty.
func (s *Store) Watch(component, batchName string) (changed <-chan struct{}, stop func()) {
	f, key, signal := s.feed, watchKey{component, batchName}, make(chan struct{}, 1)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watchers[key] == nil {
		f.watchers[key] = map[chan struct{}]bool{}
	}
	f.watchers[key][signal] = true
	return signal, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if delete(f.watchers[key], signal); len(f.watchers[key]) == 0 {
			delete(f.watchers, key)
		}
	}
}

func (s *Store) followFeed(ctx context.Context) {
	sequenced, stop := s.Subscribe(TopicChanges)
	defer stop()
	poll := time.NewTicker(feedPoll)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-sequenced:
		case <-poll.C:
		}
		if err := s.read(ctx, s.feed.advance); err != nil && ctx.Err() == nil {
			s.log.Debug("could not read the change feed", "error", err)
		}
	}
}

func (f *feed) advance(t *tx) error {
	var head int64
	if err := t.each(`SELECT head FROM feed`, nil, []any{&head}, func() {}); err != nil {
		return err
	}
	f.mu.Lock()
	watched := len(f.watchers) > 0
	f.mu.Unlock()
	if watched && head > f.head.Load() {
		var key watchKey
		err := t.each(`SELECT DISTINCT component, batch_name FROM changes WHERE position > $1`, []any{f.head.Load()},
			[]any{&key.component, &key.batchName}, func() { f.signal(key) })
		if err != nil {
			return err
		}
	}
	f.head.Store(head)
	return nil
}

func (f *feed) signal(key watchKey) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, key := range []watchKey{key, {component: key.component}} {
		for watcher := range f.watchers[key] {
			nudge(watcher)
		}
	}
}
