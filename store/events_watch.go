package store

import (
	"context"
	"log/slog"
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

	last mark // the database's head at the last look
	// rewinds counts the times that the database was found to have lost changes,
	// as it can in a failover to an asynchronous standby.
	rewinds atomic.Int64
}

// A mark tells a change from any other that later takes its position.
type mark struct {
	position  int64
	sequenced *time.Time // nil if the change is not kept
}

// lost reports whether the marked change has been undone, given the head and what is at its position now.
func (m mark) lost(head int64, sequenced *time.Time) bool {
	if head < m.position {
		return true
	}
	return m.sequenced != nil && sequenced != nil && !m.sequenced.Equal(*sequenced)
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
	s.feed.last = mark{position: s.Head()}
	for {
		select {
		case <-ctx.Done():
			return
		case <-sequenced:
		case <-poll.C:
		}
		for more := true; more; {
			err := s.read(ctx, func(t *tx) (err error) {
				more, err = s.feed.advance(t, s.log)
				return err
			})
			if more = more && err == nil; err != nil && ctx.Err() == nil {
				s.log.Debug("could not read the change feed", "error", err)
			}
		}
	}
}

// advance moves the head before it signals, so that a watcher finds what woke it.
func (f *feed) advance(t *tx, log *slog.Logger) (more bool, err error) {
	var head, trimmed int64
	var headSequenced, lastSequenced *time.Time
	err = t.each(`SELECT head, trimmed, (SELECT sequenced FROM changes WHERE position = head), (SELECT sequenced FROM changes WHERE position = $1) FROM feed`,
		[]any{f.last.position}, []any{&head, &trimmed, &headSequenced, &lastSequenced}, func() {})
	if err != nil {
		return false, err
	}
	if f.last.lost(head, lastSequenced) {
		log.Error("the database has lost committed changes, as after a restore or a failover to an asynchronous standby; event streams end",
			"headBefore", f.last.position, "head", head)
		f.rewind(head)
	}
	f.last = mark{position: head, sequenced: headSequenced}
	if head == f.told {
		return false, nil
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

// rewind forgets the changes in memory, ends every follower and has every waiter look again.
func (f *feed) rewind(head int64) {
	f.tail.mu.Lock()
	f.tail.from, f.tail.to = head, head
	f.tail.changes = nil
	f.tail.bytes = 0
	f.tail.mu.Unlock()
	f.told = head
	f.head.Store(head)
	// After the above, so that a follower that is not ended finds nothing stale.
	f.rewinds.Add(1)

	f.mu.Lock()
	defer f.mu.Unlock()
	for _, watchers := range f.watchers {
		for watcher := range watchers {
			nudge(watcher)
		}
	}
}

// checkNotRewound refuses a follower that began before a rewind, given the count at its start.
func (f *feed) checkNotRewound(rewinds int64) error {
	if f.rewinds.Load() != rewinds {
		return refuse(Expired, "the database has lost changes: read the current state again, and go on from its X-Event-Cursor")
	}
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
