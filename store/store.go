// Package store holds all of Batchyard's SQL, with one method for each change
// of state. It is part of the program and not a library.
package store

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/batchyard/batchyard/internal/metrics"
)

// Options say where the data is.
type Options struct {
	URL string
	// PasswordFile, if set, is read for each new connection, and wins over a password in URL.
	PasswordFile string
	Schema       string // the connection's own if empty
	Logger       *slog.Logger
	Metrics      *metrics.Metrics // optional
}

// A Store is one replica's access to the database.
type Store struct {
	requestPool, workerPool *pgxpool.Pool
	log                     *slog.Logger
	metrics                 *metrics.Metrics

	installation string
	tokenKey     []byte

	signals     *signals
	feed        *feed
	submissions chan *submission
	submitters  atomic.Int32 // in a group, or waiting for the next
	queueCache  queueCache
	revisions   sync.Map // by name; they never change
	conditions  conditionCache

	// A broad selector is slow, and so is a stream that is far behind, so each has a turn of its own.
	namedWaitSlot, selectorWaitSlot, catchUpSlot readSlot

	stop       context.CancelFunc
	stopped    <-chan struct{}
	background sync.WaitGroup
}

// Open migrates the database and connects to it.
func Open(ctx context.Context, options Options) (*Store, error) {
	config, err := poolConfig(options)
	if err != nil {
		return nil, err
	}
	if err := migrateWhenWritable(ctx, options); err != nil {
		return nil, err
	}
	s := &Store{
		log: options.Logger, metrics: cmp.Or(options.Metrics, metrics.New()), signals: newSignals(), feed: newFeed(),
		submissions: make(chan *submission), namedWaitSlot: make(readSlot, 1), selectorWaitSlot: make(readSlot, 1), catchUpSlot: make(readSlot, 1),
	}
	if s.log == nil {
		s.log = slog.Default()
	}
	workConfig := config.Copy()
	workConfig.MaxConns, workConfig.MinConns = workerConnections, 0
	if s.requestPool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	if s.workerPool, err = pgxpool.NewWithConfig(ctx, workConfig); err != nil {
		s.requestPool.Close()
		return nil, err
	}

	life, stop := context.WithCancel(context.Background())
	s.stop, s.stopped = stop, life.Done()
	var head int64
	if err := s.requestPool.QueryRow(ctx, `SELECT id, token_key, head FROM installation, feed`).Scan(&s.installation, &s.tokenKey, &head); err != nil {
		s.Close()
		return nil, fmt.Errorf("read the installation: %w", err)
	}
	s.feed.head.Store(head)
	s.background.Go(func() { s.listen(life, options) })
	s.background.Go(func() { s.broadcast(life) })
	s.background.Go(func() { s.followFeed(life) })
	s.background.Go(func() { s.commitSubmissions(life) })
	return s, nil
}

// Close ends the store's goroutines and connections.
func (s *Store) Close() {
	s.stop()
	s.background.Wait()
	s.requestPool.Close()
	s.workerPool.Close()
}

// Installation is the id that marks this database's objects in the cluster.
func (s *Store) Installation() string { return s.installation }

// Now is the time as Postgres stores it, so that a stored time compares equal.
func Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
