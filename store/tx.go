package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// localSettings apply to every transaction.
//
// Every statement in the store is written for an index, so the other kinds of plan are turned off. A plan that was
// cached while a table was small would otherwise go on scanning it after a large submit. The idle limit frees
// the locks of a replica that has frozen.
const localSettings = `
	SET LOCAL enable_seqscan = off;
	SET LOCAL enable_hashjoin = off;
	SET LOCAL enable_mergejoin = off;
	SET LOCAL jit = off;
	SET LOCAL statement_timeout = '30s';
	SET LOCAL idle_in_transaction_session_timeout = '10s'`

// The two ways to begin a transaction. A write relies on row locks, and a read sees one snapshot.
const (
	beginWrite = `BEGIN ISOLATION LEVEL READ COMMITTED; ` + localSettings
	beginRead  = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ` + localSettings
)

const (
	// beginTimeout is how long a silent database, or a full pool, keeps a caller from its 503.
	beginTimeout = 4 * time.Second
	// transactionTimeout bounds a transaction, with all its tries.
	transactionTimeout = time.Minute
	// maxTries bounds how often a transaction is run.
	maxTries = 4
)

// errRetry asks for the transaction to be run again.
var errRetry = errors.New("the transaction lost a race")

// A tx is a transaction that saves round trips: statements are queued, and sent
// together when a result is needed or at the commit.
type tx struct {
	ctx    context.Context
	conn   pgx.Tx
	now    time.Time // one time for the whole transaction
	queued pgx.Batch
	wake   Topic // the topics to raise after the commit

	changeCache *changeCache // the replica's
}

// queue adds a statement to those that the next flush sends. Its error comes from that flush.
func (t *tx) queue(sql string, args ...any) *pgx.QueuedQuery { return t.queued.Queue(sql, args...) }

// flush sends the queued statements in one round trip.
func (t *tx) flush() error {
	if t.queued.Len() == 0 {
		return nil
	}
	queued := t.queued
	t.queued = pgx.Batch{}
	return t.conn.SendBatch(t.ctx, &queued).Close()
}

// each runs a query after the queued writes, and calls visit once targets hold each row.
func (t *tx) each(sql string, args []any, targets []any, visit func()) error {
	t.queue(sql, args...).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, targets, func() error {
			visit()
			return nil
		})
		return err
	})
	return t.flush()
}

// scanRow runs a query of at most one row after the queued writes. With no row, it leaves the targets as they are.
func (t *tx) scanRow(sql string, args []any, targets ...any) error {
	return t.each(sql, args, targets, func() {})
}

// column runs a query of one column after the queued writes, and gives its values.
func column[V any](t *tx, sql string, args ...any) (values []V, err error) {
	var value V
	err = t.each(sql, args, []any{&value}, func() { values = append(values, value) })
	return values, err
}

// exec runs a statement after the queued writes, and counts the rows that it touched.
func (t *tx) exec(sql string, args ...any) (int, error) {
	if err := t.flush(); err != nil {
		return 0, err
	}
	tag, err := t.conn.Exec(t.ctx, sql, args...)
	return int(tag.RowsAffected()), err
}

// read runs a request's read-only transaction. A step of a long read first waits for a slot: see AsLongRead.
func (s *Store) read(ctx context.Context, body func(*tx) error) error {
	release, err := s.admission.admitRead(ctx)
	if err != nil {
		return err
	}
	defer release()
	return s.transact(ctx, s.requestPool, beginRead, body)
}

// write runs a request's transaction. The worker's go through Leader.write.
func (s *Store) write(ctx context.Context, body func(*tx) error) error {
	return s.transact(ctx, s.requestPool, beginWrite, body)
}

// transact runs body in a transaction, and commits unless it fails. It may run body
// more than once, so body must not build on what an earlier run left in memory.
func (s *Store) transact(ctx context.Context, pool *pgxpool.Pool, begin string, body func(*tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	for try := 1; ; try++ {
		err := s.transactOnce(ctx, pool, begin, body)
		if try == maxTries || !worthRetrying(err) {
			s.countFailure(err)
			return err
		}
	}
}

// worthRetrying reports whether a transaction that failed may succeed if it is run again at once.
// A session that rejected a write has been closed, and the next may be on the new primary.
func worthRetrying(err error) bool {
	return hasCode(err, codeDeadlock) || errors.Is(err, errRetry) || hasCode(err, codeReadOnlyTransaction)
}

// countFailure counts a failure of Postgres in the metrics. It leaves out refusals and callers that gave up.
func (s *Store) countFailure(err error) {
	if errors.Is(err, context.Canceled) {
		return
	}
	_, fromPostgres := errors.AsType[*pgconn.PgError](err)
	unavailable := Unavailable(err)
	if fromPostgres || unavailable {
		s.metrics.PostgresFailed(unavailable)
	}
}

// beginOnLiveConnection passes over connections that turn out to be broken, as all
// are after a restart of Postgres. It closes no others: near max_connections, they
// could not be replaced. The caller releases the connection.
func beginOnLiveConnection(ctx context.Context, pool *pgxpool.Pool, begin string) (*pgxpool.Conn, pgx.Tx, error) {
	ctx, cancel := context.WithTimeout(ctx, beginTimeout)
	defer cancel()
	for tried := int32(0); ; tried++ {
		pooled, err := pool.Acquire(ctx)
		if err != nil {
			return nil, nil, err
		}
		conn, err := pooled.BeginTx(ctx, pgx.TxOptions{BeginQuery: begin})
		if err == nil {
			return pooled, conn, nil
		}
		broken := pooled.Conn().IsClosed()
		pooled.Release()
		if !broken || ctx.Err() != nil || tried == pool.Stat().MaxConns() {
			return nil, nil, err
		}
	}
}

// transactOnce is one try of transact. It raises the topics only after the commit, so that whoever wakes sees the change.
func (s *Store) transactOnce(ctx context.Context, pool *pgxpool.Pool, begin string, body func(*tx) error) error {
	pooled, conn, err := beginOnLiveConnection(ctx, pool, begin)
	if err != nil {
		return err
	}
	defer pooled.Release()
	defer func() { _ = conn.Rollback(ctx) }() // a failed rollback closes the connection, to the same effect

	t := &tx{ctx: ctx, conn: conn, now: Now(), changeCache: &s.feed.cache}
	if err := body(t); err != nil {
		return err
	}
	if err := t.flush(); err != nil {
		return err
	}
	if err := conn.Commit(ctx); err != nil {
		return err
	}
	s.signals.raise(t.wake)
	return nil
}
