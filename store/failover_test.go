package store

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
)

func connectToPrimary(t *testing.T, servers *localstack.ReplicatedPostgres) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), servers.URL+"&target_session_attrs=primary")
	noError(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

// awaitSignal waits until one replica receives what another raises.
func awaitSignal(t *testing.T, from, to *Store) {
	t.Helper()
	raised, stop := to.Subscribe(TopicStops)
	defer stop()
	// A new listener raises every topic by itself, so it takes a second signal to prove that one came through.
	for range 2 {
		eventually(t, "a signal from the other replica", func() error {
			from.signals.raise(TopicStops)
			select {
			case <-raised:
				return nil
			default:
				return errors.New("none came")
			}
		})
	}
}

func TestFailoverToASynchronousStandbyKeepsBatchesTheLeaseAndSignals(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	servers := pgtest.NewReplicated(t, localstack.Synchronous)
	s := openStore(t, Options{URL: servers.URL})
	leader, err := s.Acquire(ctx, "replica")
	noError(t, err)
	follower := s.Follow(testCall.Component, "", 0)
	defer follower.Close()

	// After the first failover the URL names a standby first, and after the second the primary again.
	for range 2 {
		acknowledged := submitOne(t, s)
		servers.StopPrimary(localstack.Crash)
		if err := s.Ping(ctx); !Unavailable(err) {
			t.Errorf("with only a standby, Ping gave %v", err)
		}

		noError(t, servers.Promote(ctx))

		eventually(t, "readiness", func() error { return s.Ping(ctx) })
		eventually(t, "a renewal", func() error { return leader.Renew(ctx, "") })
		_, err := s.Batch(ctx, View{Component: testCall.Component}, acknowledged)
		noError(t, err)
		_, err = leader.Sequence(ctx)
		noError(t, err)
		awaitChange(t, follower, acknowledged)
		other := openStore(t, Options{URL: servers.URL})
		awaitSignal(t, other, s)
		other.Close()
	}
}

// awaitChange reads up to a change of the named batch.
func awaitChange(t *testing.T, follower *Follower, batchName string) {
	t.Helper()
	eventually(t, "a change of "+batchName, func() error {
		changes, err := follower.Next(t.Context())
		noError(t, err)
		for _, change := range changes {
			if change.batchName == batchName {
				return nil
			}
		}
		return errors.New("none came")
	})
}

func TestOpenSessionsThatTurnReadOnlyAreLeft(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	// The setting reaches open sessions only if it is the whole server's, so this test needs a server of its own.
	server, err := localstack.StartPostgres(ctx, localstack.PostgresOptions{Dir: t.TempDir(), NoFsync: true})
	noError(t, err)
	t.Cleanup(server.Stop)
	admin, err := pgx.Connect(ctx, server.URL)
	noError(t, err)
	defer admin.Close(ctx)
	s := openStore(t, Options{URL: server.URL})
	leader, err := s.Acquire(ctx, "replica")
	noError(t, err)
	eventually(t, "the listener", func() error { return checkListeners(t, admin, 1) })

	execute(t, admin, `ALTER SYSTEM SET default_transaction_read_only = on`)
	execute(t, admin, `SELECT pg_reload_conf()`)

	// A former primary may stay up like this, and would serve stale reads and no signals for ever.
	eventually(t, "reads, the lease and readiness to fail", func() error {
		read := s.read(ctx, func(*tx) error { return nil })
		renewal := leader.Renew(ctx, "")
		readiness := s.Ping(ctx)
		if !Unavailable(read) || !Unavailable(renewal) || !Unavailable(readiness) {
			return fmt.Errorf("got %q", []error{read, renewal, readiness})
		}
		return nil
	})
	eventually(t, "the listener to leave", func() error { return checkListeners(t, admin, 0) })

	execute(t, admin, `ALTER SYSTEM RESET default_transaction_read_only`)
	execute(t, admin, `SELECT pg_reload_conf()`)

	eventually(t, "a renewal", func() error { return leader.Renew(ctx, "") })
	eventually(t, "a submit", func() error { return trySubmit(t, s) })
	eventually(t, "the listener", func() error { return checkListeners(t, admin, 1) })
}

// awaitEnd reads until the follower fails, which must be for good.
func awaitEnd(t *testing.T, follower *Follower) {
	t.Helper()
	eventually(t, "the stream to end", func() error {
		select {
		case <-follower.Changed:
		default:
			return errors.New("it was not woken")
		}
		if _, err := follower.Next(t.Context()); !isRefusal(err, Expired) {
			return fmt.Errorf("got %q", []error{err})
		}
		return nil
	})
}

func TestFailoverThatLosesCommitsEndsStreamsAndWebhooksGoOn(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	servers := pgtest.NewReplicated(t, localstack.Asynchronous)
	s := openStore(t, Options{URL: servers.URL})
	leader, err := s.Acquire(ctx, "replica")
	noError(t, err)
	noError(t, leader.SetNotified(ctx, []string{testCall.Component}))
	announce := func() string {
		name := submitOne(t, s)
		_, err := leader.Sequence(ctx)
		noError(t, err)
		_, err = leader.Notify(ctx, func(string) []batch.StatusRule { return nil })
		noError(t, err)
		return name
	}
	admin := connectToPrimary(t, servers)
	eventually(t, "the standby to catch up", func() error {
		return admin.QueryRow(ctx, `SELECT FROM pg_stat_replication WHERE flush_lsn >= pg_current_wal_lsn()`).Scan()
	})
	servers.StopStandby()
	follower := s.Follow(testCall.Component, "", 0)
	defer follower.Close()
	announce()
	awaitChange(t, follower, announce())

	servers.StopPrimary(localstack.Crash)
	noError(t, servers.Promote(ctx))

	awaitEnd(t, follower)
	resumed := s.Follow(testCall.Component, "", follower.Position)
	defer resumed.Close()
	if _, err := resumed.Next(ctx); !isRefusal(err, Expired) {
		t.Errorf("resuming at a lost position gave %v", err)
	}
	afresh := s.Follow(testCall.Component, "", s.Head())
	defer afresh.Close()
	name := announce()
	awaitChange(t, afresh, name)
	due, _, err := leader.DueDeliveries(ctx, testCall.Component, 10)
	noError(t, err)
	if len(due) != 1 || due[0].BatchName != name {
		t.Errorf("want one webhook, for %s, got %+v", name, due)
	}
}

func TestStreamsEndWhenLostPositionsAreReusedBeforeTheReplicaLooks(t *testing.T) {
	t.Parallel()
	options, admin := emptyDatabase(t)
	s := openStore(t, options)
	leader, err := s.Acquire(t.Context(), "replica")
	noError(t, err)
	follower := s.Follow(testCall.Component, "", 0)
	defer follower.Close()
	lost := submitOne(t, s)
	_, err = leader.Sequence(t.Context())
	noError(t, err)
	awaitChange(t, follower, lost)

	// In one step, the head has gone back and another change has taken the position.
	execute(t, admin, `UPDATE changes SET batch_name = 'other', sequenced = now()`)

	awaitEnd(t, follower)
	earlier := s.Follow(testCall.Component, "", 0)
	defer earlier.Close()
	awaitChange(t, earlier, "other")
}

func TestLeaderIsDeposedWhenItsLostEpochIsGivenOutAgain(t *testing.T) {
	t.Parallel()
	options, admin := emptyDatabase(t)
	s := openStore(t, options)
	first, err := s.Acquire(t.Context(), "first")
	noError(t, err)
	// That takeover never reached the standby.
	execute(t, admin, `UPDATE lease SET epoch = epoch - 1, holder = '', expires = '-infinity'`)
	second, err := s.Acquire(t.Context(), "second")
	noError(t, err)

	noError(t, second.Renew(t.Context(), ""))
	if err := first.Renew(t.Context(), ""); !errors.Is(err, ErrDeposed) {
		t.Errorf("the first leader's renewal gave %v", err)
	}
	if _, err := first.Sequence(t.Context()); !errors.Is(err, ErrDeposed) {
		t.Errorf("the first leader's write gave %v", err)
	}
}
