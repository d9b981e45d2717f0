package store

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
)

// A ledStore has a leader, and one batch.
type ledStore struct {
	*Store
	t      *testing.T
	leader *Leader
	name   string
}

func newLedStore(t *testing.T, descriptions ...api.JobScheduleDescription) ledStore {
	t.Helper()
	s := openStore(t, Options{URL: pgtest.NewDatabase(t)})
	draft := draftOf(t, api.BatchScheduleDescription{JobScheduleDescriptions: descriptions})
	noError(t, s.Submit(t.Context(), testCall, draft, 0))
	leader, err := s.Acquire(t.Context(), "first")
	noError(t, err)
	led := ledStore{Store: s, t: t, leader: leader, name: draft.Batch.Name}
	// Nothing renews this lease. If it ran out during a slow test, queued jobs would begin to say NoWorker.
	noError(t, led.run(`UPDATE lease SET expires = now() + '1 hour'`))
	return led
}

func (s ledStore) claim() []AttemptRef {
	s.t.Helper()
	limits := allocate.Limits{Components: map[string]allocate.ComponentLimits{"compute": {}}}
	usage, lanes, err := s.leader.Contenders(s.t.Context(), QueueRead{Limits: limits, PerPool: 10})
	noError(s.t, err)
	claimed, _, err := s.leader.Claim(s.t.Context(), new(allocate.Allocator).Allocate(limits, &usage, lanes, 10, true))
	noError(s.t, err)
	return claimed
}

func (s ledStore) run(sql string) error {
	_, err := s.requestPool.Exec(s.t.Context(), sql)
	return err
}

func TestPostgresItselfRefusesToBreakTheInvariants(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, make([]api.JobScheduleDescription, 4)...)
	s.claim()
	// Job 0 is active, 1 has succeeded, 2 is released too, and 3 was stopped with a placeholder under its name.
	noError(t, s.run(`UPDATE attempts SET phase = 'Active', uid = 'uid' WHERE seq < 3;
		UPDATE attempts SET phase = 'Succeeded', ended = now(), exit_code = 0 WHERE seq IN (1, 2);
		UPDATE attempts SET phase = 'Stopped', ended = now() WHERE seq = 3;
		UPDATE attempts SET released = true WHERE seq = 2;
		UPDATE jobs j SET phase = a.phase, ended = a.ended FROM attempts a WHERE a.seq = j.seq`))

	for name, c := range map[string]struct{ sql, guard string }{
		"a job's phase moving back":      {`UPDATE jobs SET phase = 'Waiting' WHERE seq = 0`, "job_only_moves_forward"},
		"a job's result changing":        {`UPDATE jobs SET phase = 'Failed' WHERE seq = 1`, "job_only_moves_forward"},
		"a job's attempt moving back":    {`UPDATE jobs SET attempt = 0 WHERE seq = 0`, "job_only_moves_forward"},
		"an attempt's phase moving back": {`UPDATE attempts SET phase = 'Waiting' WHERE seq = 0`, "attempt_only_moves_forward"},
		"another Job for an attempt":     {`UPDATE attempts SET uid = 'other' WHERE seq = 0`, "attempt_only_moves_forward"},
		"an ended attempt changing":      {`UPDATE attempts SET exit_code = 1 WHERE seq = 1`, "attempt_only_moves_forward"},
		"a release changing the result": {
			`UPDATE attempts SET released = true, phase = 'Failed' WHERE seq = 1`,
			"attempt_only_moves_forward",
		},
		"a release changing the report":  {`UPDATE attempts SET released = true, report = '{}' WHERE seq = 1`, "attempt_only_moves_forward"},
		"a release being undone":         {`UPDATE attempts SET released = false WHERE seq = 2`, "attempt_only_moves_forward"},
		"a release before the result":    {`UPDATE attempts SET released = true WHERE seq = 0`, "result_before_release"},
		"a result with no time":          {`UPDATE attempts SET phase = 'Failed' WHERE seq = 0`, "final_has_ended"},
		"deleting a live attempt":        {`DELETE FROM attempts WHERE seq = 0`, "attempt_stays_until_released"},
		"deleting an unreleased attempt": {`DELETE FROM attempts WHERE seq = 1`, "attempt_stays_until_released"},
		"deleting its job":               {`DELETE FROM jobs WHERE seq = 1`, "attempt_stays_until_released"},
		"deleting a placeholder's row":   {`DELETE FROM attempts WHERE seq = 3`, "attempt_stays_until_released"},
		"two live attempts": {`INSERT INTO attempts SELECT (json_populate_record(a, '{"number": 2}')).* FROM attempts a WHERE seq = 0`,
			"one_live_attempt"},
	} {
		// If Postgres lets it through, the division fails instead and undoes it.
		pgErr, ok := errors.AsType[*pgconn.PgError](s.run(c.sql + `; SELECT 1 / 0`))
		if !ok || !strings.Contains(pgErr.Message, c.guard) {
			t.Errorf("%s: got %v, want a refusal by %s", name, pgErr, c.guard)
		}
	}
	noError(t, s.run(`UPDATE attempts SET released = true WHERE seq = 1; DELETE FROM jobs WHERE seq IN (1, 2)`))
}

func TestDeposedLeaderCannotWrite(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	claimed := s.claim()
	if rival, err := s.Acquire(ctx, "second"); rival != nil || err != nil {
		t.Fatalf("a held lease gave %v, %v", rival, err)
	}
	noError(t, s.run(`UPDATE lease SET expires = now() - interval '1 second'`))
	successor, err := s.Acquire(ctx, "second")
	noError(t, err)

	old := s.leader
	keys := []int64{claimed[0].Job.Batch}
	_, _, claimErr := old.Claim(ctx, []allocate.Grant{{Cluster: batch.DefaultCluster, Batch: keys[0], Jobs: 1}})
	for name, err := range map[string]error{
		"Observe":        errOf(old.Observe(ctx, []batch.JobKey{claimed[0].Job}, func(_ *batch.Batch, j *batch.Job) { j.Held = true })),
		"Claim":          claimErr,
		"Release":        old.Release(ctx, claimed, 1),
		"RetireSecrets":  errOf(old.RetireSecrets(ctx, nil)),
		"ForgetSecrets":  old.ForgetSecrets(ctx, nil),
		"RecordSetAside": old.RecordSetAside(ctx, nil),
		"Sequence":       errOf(old.Sequence(ctx)),
		"EndJobWaits":    errOf(old.EndJobWaits(ctx, keys)),
		"ApplyRequests":  errOf(old.ApplyRequests(ctx, keys)),
		"ReapJobs":       errOf(old.ReapJobs(ctx, keys)),
		"ReapBatches":    errOf(old.ReapBatches(ctx, keys)),
		"Expire":         errOf(old.Expire(ctx, keys, Now())),
		"Trim":           errOf(old.Trim(ctx, 0)),
		"Renew":          old.Renew(ctx, ""),
		"Resign":         old.Resign(ctx),
	} {
		if !errors.Is(err, ErrDeposed) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	var untouched bool
	row := s.requestPool.QueryRow(ctx, `SELECT NOT held AND head = 0 AND expires > '-infinity' FROM jobs, feed, lease`)
	noError(t, row.Scan(&untouched))
	if !untouched {
		t.Error("a deposed leader's write was committed")
	}
	noError(t, successor.Renew(ctx, ""))
}

func TestTakeoverWaitsForAFencedWriteInFlight(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	claimed := s.claim()
	_, err := s.leader.Observe(ctx, []batch.JobKey{claimed[0].Job}, func(*batch.Batch, *batch.Job) {
		noError(t, s.leader.Renew(ctx, ""))
		pgErr, ok := errors.AsType[*pgconn.PgError](s.run(`SET LOCAL lock_timeout = 1; UPDATE lease SET epoch = epoch + 1`))
		if !ok || pgErr.Code != "55P03" {
			t.Errorf("a new epoch during a write gave %v, want it to wait for the lock", pgErr)
		}
	})
	noError(t, err)
}
