package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/batchyard/batchyard/internal/timing"
)

// A Topic is a set of reasons to look again. Signals may be lost or repeated:
// every subscriber also polls.
type Topic uint32

// The topics. Their values travel between replicas, so new ones go last.
const (
	TopicQueue      Topic = 1 << iota // a job was queued or a slot freed
	TopicWishes                       // a live attempt must stop or be held
	TopicBacklog                      // a request, dependency or backoff has jobs to reach
	TopicRemoved                      // there may be rows to reap
	TopicOutbox                       // changes await a position
	TopicChanges                      // changes got positions
	TopicLease                        // the lease was given up
	TopicDeliveries                   // a webhook may be due
)

// notifyEvery spaces NOTIFYs, which take a database-wide lock.
const notifyEvery = 20 * time.Millisecond

// listenCheckEvery is how soon a quiet listener finds that its server is gone or is not the primary.
const listenCheckEvery = 3 * time.Second

type signals struct {
	sender      string
	mu          sync.Mutex
	subscribers map[chan struct{}]Topic
	unsent      atomic.Uint32
	due         chan struct{}
}

func newSignals() *signals {
	return &signals{sender: rand.Text(), subscribers: map[chan struct{}]Topic{}, due: make(chan struct{}, 1)}
}

// Subscribe signals after any replica commits something in one of the topics.
func (s *Store) Subscribe(topics Topic) (raised <-chan struct{}, stop func()) {
	signal := make(chan struct{}, 1)
	s.signals.mu.Lock()
	defer s.signals.mu.Unlock()
	s.signals.subscribers[signal] = topics
	return signal, func() {
		s.signals.mu.Lock()
		defer s.signals.mu.Unlock()
		delete(s.signals.subscribers, signal)
	}
}

func (s *signals) raise(topics Topic) {
	if topics != 0 {
		s.deliver(topics)
		s.unsent.Or(uint32(topics))
		nudge(s.due)
	}
}

func (s *signals) deliver(topics Topic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for subscriber, wanted := range s.subscribers {
		if wanted&topics != 0 {
			nudge(subscriber)
		}
	}
}

func nudge(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

func (s *Store) channel() string { return "batchyard " + s.installation }

const notifySQL = `SELECT pg_notify($1, $2)`

func (s *Store) notice(topics Topic) []any {
	return []any{s.channel(), fmt.Sprint(s.signals.sender, " ", uint32(topics))}
}

// broadcast passes this replica's signals to the others, outside the transactions that raised them.
func (s *Store) broadcast(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.signals.due:
		}
		sending, cancel := context.WithTimeout(ctx, connectTimeout)
		_, _ = s.workerPool.Exec(sending, notifySQL, s.notice(Topic(s.signals.unsent.Swap(0)))...) // polls cover a lost one
		cancel()
		timing.Sleep(ctx, notifyEvery)
	}
}

func (s *Store) listen(ctx context.Context, options Options) {
	for {
		err := s.listenOnce(ctx, options)
		if !timing.Sleep(ctx, time.Second) {
			return
		}
		s.log.Debug("listening again for other replicas", "error", err)
	}
}

func (s *Store) listenOnce(ctx context.Context, options Options) error {
	conn, err := connect(ctx, options)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := s.sendListen(ctx, conn); err != nil {
		return err
	}
	s.signals.deliver(^Topic(0)) // anything may have happened while nobody listened
	for {
		waiting, cancel := context.WithTimeout(ctx, listenCheckEvery)
		notification, err := conn.WaitForNotification(waiting)
		cancel()
		if err == nil {
			s.signals.receive(notification.Payload)
			continue
		}
		if !pgconn.Timeout(err) || ctx.Err() != nil {
			return err
		}
		// Silence may mean that the others have moved to a new primary.
		if err := s.sendListen(ctx, conn); err != nil {
			return err
		}
	}
}

// sendListen may be repeated, and fails on a session that would hear nothing.
func (s *Store) sendListen(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if _, err := conn.Exec(ctx, `LISTEN `+pgx.Identifier{s.channel()}.Sanitize()); err != nil {
		return err
	}
	return checkStillSuitable(ctx, conn)
}

// receive delivers what another replica has broadcast.
func (s *signals) receive(payload string) {
	var sender string
	var topics Topic
	if _, err := fmt.Sscan(payload, &sender, &topics); err == nil && sender != s.sender {
		s.deliver(topics)
	}
}
