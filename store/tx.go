package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Every statement here is written for an index. A plan cached while a table was
// small would otherwise go on scanning it after a large submit. The idle limit
// frees the locks of a replica that has frozen.
const localSettings = `SET LOCAL enable_seqscan = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off;
	SET LOCAL jit = off; SET LOCAL statement_timeout = '30s'; SET LOCAL idle_in_transaction_session_timeout = '10s'`

const (
	beginWrite = `BEGIN ISOLATION LEVEL READ COMMITTED; ` + localSettings
	beginRead  = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ` + localSettings

	// beginTimeout is how long a silent database, or a full pool, keeps a caller from its 503.
	beginTimeout       = 4 * time.Second
	transactionTimeout = time.Minute
	maxTries           = 4
)

// errRetry asks for the transaction to be run again.
var errRetry = errors.New("the transaction lost a race")

// A tx is a transaction whose writes are queued and sent together.
type tx struct {
	ctx    context.Context
	conn   pgx.Tx
	now    time.Time
	queued pgx.Batch
	wake   Topic
}

func (t *tx) queue(sql string, args ...any) *pgx.QueuedQuery { return t.queued.Queue(sql, args...) }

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
		_, err := pgx.ForEachRow(rows, targets, func() error { visit(); return nil })
		return err
	})
	return t.flush()
}

// column runs a query of one column.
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

func (s *Store) read(ctx context.Context, body func(*tx) error) error {
	return s.transact(ctx, s.requestPool, beginRead, body)
}

func (s *Store) write(ctx context.Context, body func(*tx) error) error {
	return s.transact(ctx, s.requestPool, beginWrite, body)
}

// transact may run body more than once.
func (s *Store) transact(ctx context.Context, pool *pgxpool.Pool, begin string, body func(*tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	for try := 1; ; try++ {
		err := s.transactOnce(ctx, pool, begin, body)
		// A session that refused a write has been closed, and the next may be on the new primary.
		mayPass := deadlocked(err) || errors.Is(err, errRetry) || hasCode(err, codeReadOnlyTransaction)
		if try == maxTries || !mayPass {
			s.countFailure(err)
			return err
		}
	}
}

// countFailure leaves out refusals and callers that gave up.
func (s *Store) countFailure(err error) {
	if _, answered := errors.AsType[*pgconn.PgError](err); (answered || Unavailable(err)) && !errors.Is(err, context.Canceled) {
		s.metrics.PostgresFailed(Unavailable(err))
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

func (s *Store) transactOnce(ctx context.Context, pool *pgxpool.Pool, begin string, body func(*tx) error) error {
	pooled, conn, err := beginOnLiveConnection(ctx, pool, begin)
	if err != nil {
		return err
	}
	defer pooled.Release()
	defer func() { _ = conn.Rollback(ctx) }() // a failed rollback closes the connection, to the same effect

	t := &tx{ctx: ctx, conn: conn, now: Now()}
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
