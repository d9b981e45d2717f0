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
	tail     tail
	told     int64 // watchers have been signalled up to here
}

type watchKey struct{ component, batchName string }

func newFeed() *feed {
	return &feed{watchers: map[watchKey]map[chan struct{}]bool{}}
}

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
	s.feed.told = s.Head()
	for {
		select {
		case <-ctx.Done():
			return
		case <-sequenced:
		case <-poll.C:
		}
		for more := true; more; {
			err := s.read(ctx, func(t *tx) (err error) {
				more, err = s.feed.advance(t)
				return err
			})
			if more = more && err == nil; err != nil && ctx.Err() == nil {
				s.log.Debug("could not read the change feed", "error", err)
			}
		}
	}
}

// advance moves the head before it signals, so that a watcher finds what woke it.
func (f *feed) advance(t *tx) (more bool, err error) {
	var head, trimmed int64
	if err := t.each(`SELECT head, trimmed FROM feed`, nil, []any{&head, &trimmed}, func() {}); err != nil || head == f.told {
		return false, err
	}
	if f.tail.followers.Load() > 0 && trimmed <= f.told && f.told < head {
		changes, reached, err := changeQuery{after: f.told, limit: changesPage}.load(t)
		if err != nil {
			return false, err
		}
		f.tail.extend(f.told, changes, reached)
		f.head.Store(reached)
		for _, change := range changes {
			f.signal(watchKey{change.component, change.batchName})
		}
		f.told = reached
		return reached < head, nil
	}

	f.tail.extend(head, nil, head)
	f.head.Store(head)
	f.mu.Lock()
	watched := len(f.watchers) > 0
	f.mu.Unlock()
	if watched {
		var key watchKey
		err = t.each(`SELECT DISTINCT component, batch_name FROM changes WHERE position > $1`, []any{f.told},
			[]any{&key.component, &key.batchName}, func() { f.signal(key) })
	}
	if err == nil {
		f.told = head
	}
	return false, err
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
