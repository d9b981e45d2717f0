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
	requestPool *pgxpool.Pool
	workerPool  *pgxpool.Pool
	log         *slog.Logger
	metrics     *metrics.Metrics

	installation string // see Installation
	tokenKey     []byte // signs the tokens of jobs

	signals *signals
	feed    *feed

	submissions chan *submission // small submits on their way to a shared transaction
	submitters  atomic.Int32     // callers whose submit is in a group, or waiting for the next

	queueCache queueCache
	revisions  sync.Map // by name; they never change
	conditions conditionCache

	// A wait on a broad selector is slow, and so is a stream that is far behind.
	// Each kind of read has its own slot, so that it delays only its own kind.
	namedWaitSlot    readSlot
	selectorWaitSlot readSlot
	catchUpSlot      readSlot

	// Close ends the background goroutines with these.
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
	requestPool, workerPool, err := openPools(ctx, config)
	if err != nil {
		return nil, err
	}

	// The background goroutines outlive ctx, and run until Close.
	untilClosed, stop := context.WithCancel(context.Background())
	s := &Store{
		requestPool:      requestPool,
		workerPool:       workerPool,
		log:              cmp.Or(options.Logger, slog.Default()),
		metrics:          cmp.Or(options.Metrics, metrics.New()),
		signals:          newSignals(),
		feed:             newFeed(),
		submissions:      make(chan *submission),
		namedWaitSlot:    newReadSlot(),
		selectorWaitSlot: newReadSlot(),
		catchUpSlot:      newReadSlot(),
		stop:             stop,
		stopped:          untilClosed.Done(),
	}
	if err := s.loadInstallation(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("read the installation: %w", err)
	}
	s.background.Go(func() { s.listen(untilClosed, options) })
	s.background.Go(func() { s.broadcast(untilClosed) })
	s.background.Go(func() { s.followFeed(untilClosed) })
	s.background.Go(func() { s.commitSubmissions(untilClosed) })
	return s, nil
}

// loadInstallation reads the installation's id and key, and the position at which the feed starts.
func (s *Store) loadInstallation(ctx context.Context) error {
	var head int64
	row := s.requestPool.QueryRow(ctx, `SELECT id, token_key, head FROM installation, feed`)
	if err := row.Scan(&s.installation, &s.tokenKey, &head); err != nil {
		return err
	}
	s.feed.head.Store(head)
	return nil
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
