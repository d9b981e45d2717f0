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

// Loops sleep until there is work, and topics wake them. A transaction notes its topics in tx.wake. After the
// commit they go straight to this replica's subscribers, and by Postgres' NOTIFY to those of the other replicas.

// A Topic is a set of reasons to look at the database again. A signal carries no
// data and may be lost or repeated, so every subscriber also polls.
type Topic uint32

// The topics. Their values travel between replicas, so new ones go last.
const (
	TopicQueue      Topic = 1 << iota // a job was queued or a slot freed
	TopicStops                        // a live attempt must stop or be held
	TopicBacklog                      // a request, dependency or backoff has jobs to reach
	TopicRemoved                      // there may be rows to reap
	TopicOutbox                       // changes await a position
	TopicChanges                      // changes got positions
	TopicLease                        // the lease was given up
	TopicDeliveries                   // a webhook may be due
	TopicRunnerLogs                   // someone wants the log of a job in a shared pod
	TopicSchedules                    // a schedule's next tick has changed
)

// allTopics has every bit set.
const allTopics = ^Topic(0)

const (
	// notifyEvery spaces NOTIFYs, which take a database-wide lock.
	notifyEvery = 20 * time.Millisecond
	// listenCheckEvery is how soon a quiet listener finds that its server is gone or is not the primary.
	listenCheckEvery = 3 * time.Second
	// relistenAfter is the pause before a listener that failed connects again.
	relistenAfter = time.Second
)

// signals holds one replica's subscribers, and the topics that it has yet to pass on to the others.
type signals struct {
	sender string // a random id, by which this replica knows its own NOTIFYs

	mu          sync.Mutex // guards subscribers
	subscribers map[chan struct{}]Topic

	unsent    atomic.Uint32 // the topics raised since the last NOTIFY
	hasUnsent chan struct{} // wakes broadcast
}

func newSignals() *signals {
	return &signals{
		sender:      rand.Text(),
		subscribers: map[chan struct{}]Topic{},
		hasUnsent:   make(chan struct{}, 1),
	}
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

// raise signals the subscribers on all replicas.
func (s *signals) raise(topics Topic) {
	if topics == 0 {
		return
	}
	s.deliver(topics)
	s.unsent.Or(uint32(topics))
	nudge(s.hasUnsent)
}

// deliver signals the subscribers on this replica.
func (s *signals) deliver(topics Topic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for subscriber, wanted := range s.subscribers {
		if wanted&topics != 0 {
			nudge(subscriber)
		}
	}
}

// nudge signals a channel that has room for one signal. It never blocks, since one that is waiting says the same.
func nudge(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// channel is the name for LISTEN and NOTIFY. Channels are shared by all schemas of a database,
// so it includes the installation's id.
func (s *Store) channel() string { return "batchyard " + s.installation }

const notifySQL = `SELECT pg_notify($1, $2)`

// notifyArgs gives the arguments of notifySQL. signals.receive reads the payload.
func (s *Store) notifyArgs(topics Topic) []any {
	return []any{s.channel(), fmt.Sprint(s.signals.sender, " ", uint32(topics))}
}

// broadcast passes this replica's signals to the others, outside the transactions that raised them.
func (s *Store) broadcast(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.signals.hasUnsent:
		}
		topics := Topic(s.signals.unsent.Swap(0))
		sending, cancel := context.WithTimeout(ctx, connectTimeout)
		_, _ = s.workerPool.Exec(sending, notifySQL, s.notifyArgs(topics)...) // the subscribers' polls cover a lost one
		cancel()
		timing.Sleep(ctx, notifyEvery)
	}
}

// listen delivers the other replicas' signals until ctx ends.
func (s *Store) listen(ctx context.Context, options Options) {
	for {
		err := s.listenOnce(ctx, options)
		if !timing.Sleep(ctx, relistenAfter) {
			return
		}
		s.log.Debug("listening again for other replicas", "error", err)
	}
}

// listenOnce listens on one connection until that fails.
func (s *Store) listenOnce(ctx context.Context, options Options) error {
	conn, err := connect(ctx, options)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if err := s.sendListen(ctx, conn); err != nil {
		return err
	}
	s.signals.deliver(allTopics) // anything may have happened while nobody listened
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

// sendListen may be repeated, and fails on a session that would get no notifications.
func (s *Store) sendListen(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if _, err := conn.Exec(ctx, `LISTEN `+pgx.Identifier{s.channel()}.Sanitize()+listenMark); err != nil {
		return err
	}
	return checkStillSuitable(ctx, conn)
}

// receive delivers what another replica has broadcast.
func (s *signals) receive(payload string) {
	var sender string
	var topics Topic
	_, err := fmt.Sscan(payload, &sender, &topics)
	if err != nil || sender == s.sender {
		return
	}
	s.deliver(topics)
}
