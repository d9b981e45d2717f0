package store

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
)

// submitWithKey gives the reply that the owner gets: its own, or that of an earlier use of the key.
func submitWithKey(t *testing.T, s *Store, owner, key, reply string) string {
	t.Helper()
	idempotencyKey := &IdempotencyKey{Route: "/batches", Key: key, Digest: []byte{1}, Reply: []byte(reply)}
	call := Call{Component: "compute", Owner: owner, Key: idempotencyKey}
	draft := draftOf(t, api.BatchScheduleDescription{JobScheduleDescriptions: make([]api.JobScheduleDescription, 1)})
	err := s.Submit(t.Context(), call, draft, 0)
	if replay, ok := errors.AsType[*Replay](err); ok {
		return string(replay.Reply)
	}
	noError(t, err)
	return reply
}

// useKeyAsReleased is submitWithKey with the statements of 1.0.0.
func useKeyAsReleased(t *testing.T, s *Store, key, reply string) (got string) {
	t.Helper()
	expiry := Now().Add(-keyLifetime)
	_, err := s.requestPool.Exec(t.Context(), `INSERT INTO idempotency_keys AS k VALUES ($1, $2, $3, $4, coalesce($5::bytea, ''), $6)
		ON CONFLICT (component, route, key) DO UPDATE SET digest = excluded.digest, reply = excluded.reply, created = $6 WHERE k.created <= $7`,
		"compute", "/batches", key, []byte{1}, []byte(reply), Now(), expiry)
	noError(t, err)
	var stored []byte
	noError(t, s.requestPool.QueryRow(t.Context(), `SELECT reply FROM idempotency_keys WHERE (component, route, key) = ($1, $2, $3) AND created > $4`,
		"compute", "/batches", key, expiry).Scan(&stored))
	return string(stored)
}

func TestAKeyIsUsedOnceByEachOwnerAcrossVersions(t *testing.T) {
	t.Parallel()
	s := openStore(t, Options{URL: pgtest.NewDatabase(t)})
	want := func(what, got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("%s: got the reply %q, want %q", what, got, want)
		}
	}
	expireSharedRow := func(key string) {
		t.Helper()
		_, err := s.requestPool.Exec(t.Context(), `UPDATE idempotency_keys SET created = created - interval '25 hours', owned = owned - interval '25 hours'
			WHERE route = '/batches' AND key = $1`, key)
		noError(t, err)
	}

	useKeyAsReleased(t, s, "a", "old")
	want("old and then new", submitWithKey(t, s, "alice", "a", "new"), "old")

	submitWithKey(t, s, "alice", "b", "alice's")
	want("new and then old", useKeyAsReleased(t, s, "b", "old"), "alice's")
	want("another owner", submitWithKey(t, s, "bob", "b", "bob's"), "bob's")
	expireSharedRow("b")
	want("the second owner once the first's key has expired", submitWithKey(t, s, "bob", "b", "again"), "bob's")
	want("the first owner then", submitWithKey(t, s, "alice", "b", "afresh"), "afresh")

	submitWithKey(t, s, "alice", "c", "alice's")
	expireSharedRow("c")
	useKeyAsReleased(t, s, "c", "bob's, on old")
	want("a key that 1.0.0 took over", submitWithKey(t, s, "bob", "c", "new"), "bob's, on old")
}

func TestAChildJobsTokenCarriesItsOwner(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	noError(t, s.run(`UPDATE batches SET owner = 'token alice'`))
	attempt := s.claim()[0]
	holder, err := s.CheckJobToken(t.Context(), s.JobToken(attempt.JobName, attempt.Number))
	noError(t, err)
	if holder == nil || holder.Owner != "token alice" {
		t.Errorf("got %+v", holder)
	}
}

func TestDeletedIDsAreRememberedForADay(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{JobID: "twin"}, api.JobScheduleDescription{JobID: "twin"})
	ctx := t.Context()
	want := func(when string, count int) {
		t.Helper()
		found, err := s.Deleted(ctx, "compute", "twin")
		noError(t, err)
		if len(found) != count {
			t.Errorf("%s: got %v, want %d", when, found, count)
		}
	}
	want("before the delete", 0)
	noError(t, s.DeleteBatch(ctx, testCall, s.name))
	want("before its rows go", 1)
	for more := true; more; {
		var err error
		more, err = s.leader.ReapRound(ctx)
		noError(t, err)
	}
	_, err := s.leader.Trim(ctx, 0)
	noError(t, err)
	want("after its rows have gone", 1)

	noError(t, s.run(`UPDATE deleted_ids SET deleted = deleted - interval '25 hours'`))
	want("after a day", 0)
	_, err = s.leader.Trim(ctx, 0)
	noError(t, err)
	var left int
	noError(t, s.requestPool.QueryRow(ctx, `SELECT count(*) FROM deleted_ids`).Scan(&left))
	if left != 0 {
		t.Errorf("%d expired ids were left", left)
	}
}

func TestTheOwnersMigrationLetsWritersPassWhileItWaits(t *testing.T) {
	t.Parallel()
	options, backup := emptyDatabase(t)
	ctx := t.Context()
	migrator, err := newMigrator(backup.Config())
	noError(t, err)
	defer migrator.Close()
	noError(t, migrator.Migrate(1))
	writer, err := pgx.Connect(ctx, options.URL)
	noError(t, err)
	defer writer.Close(ctx)

	_, err = backup.Exec(ctx, `BEGIN; SELECT FROM batches`)
	noError(t, err)
	migrated := make(chan error, 1)
	go func() { migrated <- migrator.Migrate(2) }()
	for waiting := false; !waiting; {
		noError(t, writer.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND relation = 'batches'::regclass
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`).Scan(&waiting))
	}
	_, err = writer.Exec(ctx, `SET lock_timeout = '1min'; UPDATE batches SET priority = 1; DELETE FROM jobs`)
	noError(t, err)

	_, err = backup.Exec(ctx, `COMMIT`)
	noError(t, err)
	noError(t, <-migrated)
}
