package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// LeaseDuration leaves a successor five seconds to be at work within fifteen of a crash.
const LeaseDuration = 10 * time.Second

// A Leader is the holder of one epoch of the lease. Its writes fail with
// ErrDeposed once another replica has taken over.
type Leader struct {
	store *Store
	Epoch int64
	// holder is checked with the epoch, which a failover that loses commits can give out twice.
	holder string
}

// Acquire takes the lease if it is free, and returns nil if it is not.
func (s *Store) Acquire(ctx context.Context, holder string) (leader *Leader, err error) {
	// Where Postgres refuses this, the takeover is only slower.
	if err := s.endAbandonedWrites(ctx); Unavailable(err) {
		return nil, err
	}
	err = s.transact(ctx, s.workerPool, beginWrite, func(t *tx) error {
		var epoch int64
		return t.each(`UPDATE lease SET epoch = epoch + 1, holder = $1, expires = clock_timestamp() + $2, cluster_outage = ''
			WHERE expires < now() RETURNING epoch`, []any{holder, LeaseDuration}, []any{&epoch}, func() { leader = &Leader{store: s, Epoch: epoch, holder: holder} })
	})
	if err != nil {
		return nil, err
	}
	return leader, nil
}

// endAbandonedWrites closes the sessions in which a frozen or cut-off leader has left fenced writes open.
// A takeover waits for them all, and if they queue for one row, the idle limit ends only one at a time.
// A recent write is spared, since it comes from a leader that is still at work.
func (s *Store) endAbandonedWrites(ctx context.Context) error {
	return s.transact(ctx, s.workerPool, beginWrite, func(t *tx) error {
		t.queue(`SELECT pg_terminate_backend(pid)
			FROM pg_stat_activity JOIN pg_locks USING (pid)
			WHERE (SELECT expires < now() FROM lease)
				AND datname = current_database() AND usename = current_user
				AND relation = 'lease'::regclass AND mode = 'RowShareLock'
				AND now() - xact_start > $1`, LeaseDuration/2)
		return nil
	})
}

// Renew extends the lease, and tells the other replicas what is wrong with the cluster, if anything.
func (l *Leader) Renew(ctx context.Context, clusterOutage string) error {
	tag, err := l.store.workerPool.Exec(ctx, `UPDATE lease SET expires = now() + $2, cluster_outage = $3 WHERE epoch = $1 AND holder = $4`,
		l.Epoch, LeaseDuration, clusterOutage, l.holder)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrDeposed
	}
	return err
}

// Resign frees the lease for another replica at once.
func (l *Leader) Resign(ctx context.Context) error {
	return l.write(ctx, func(t *tx) error {
		t.queue(`UPDATE lease SET expires = '-infinity'`)
		t.queue(notifySQL, l.store.notice(TopicLease)...)
		return nil
	})
}

func (l *Leader) read(ctx context.Context, body func(*tx) error) error {
	return l.store.transact(ctx, l.store.workerPool, beginRead, body)
}

// write fences a transaction: its first statement pins the epoch until it ends.
func (l *Leader) write(ctx context.Context, body func(*tx) error) error {
	return l.store.transact(ctx, l.store.workerPool, beginWrite, func(t *tx) error {
		t.queue(`SELECT FROM lease WHERE epoch = $1 AND holder = $2 FOR KEY SHARE`, l.Epoch, l.holder).Query(func(rows pgx.Rows) error {
			if !rows.Next() && rows.Err() == nil {
				return ErrDeposed
			}
			return rows.Err()
		})
		return body(t)
	})
}

func (l *Leader) edit(ctx context.Context, body func(*edit) error) error {
	return l.write(ctx, l.store.editing("", body))
}

// A WrongCluster error means that the database belongs to another cluster or namespace.
type WrongCluster struct{ Recorded, Found string }

func (e *WrongCluster) Error() string {
	return fmt.Sprintf("this database belongs to namespace %s, but this replica is pointed at %s. "+
		"Fix --kubeconfig or --namespace; or, to move the database there on purpose, stop every replica and run `batchyard migrate --move-cluster`",
		e.Recorded, e.Found)
}

// BindCluster records the namespace that the database belongs to on first use,
// and returns a *WrongCluster for any other. uid is the namespace's, which tells clusters apart.
func (s *Store) BindCluster(ctx context.Context, namespace, uid string) error {
	return s.transact(ctx, s.workerPool, beginWrite, func(t *tx) error {
		t.queue(`UPDATE installation SET cluster = $1, namespace = $2 WHERE cluster = ''`, uid, namespace)
		var boundUID, bound string
		err := t.each(`SELECT cluster, namespace FROM installation`, nil, []any{&boundUID, &bound}, func() {})
		if err == nil && (boundUID != uid || bound != namespace) {
			return &WrongCluster{Recorded: fmt.Sprintf("%s (uid %s)", bound, boundUID), Found: fmt.Sprintf("%s (uid %s)", namespace, uid)}
		}
		return err
	})
}

// UnbindCluster lets the next replica bind the database to its own cluster.
func (s *Store) UnbindCluster(ctx context.Context) error {
	return s.write(ctx, func(t *tx) error {
		moved, err := t.exec(`UPDATE installation SET cluster = '', namespace = '' WHERE (SELECT expires < now() FROM lease)`)
		if err == nil && moved == 0 {
			return refuse(Conflict, "a replica is still working: stop every replica, wait %s, and try again", LeaseDuration)
		}
		return err
	})
}
