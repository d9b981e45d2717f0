package store

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/test/history"
)

var attemptsView = View{Component: "compute"}

// Attempts collects a job's whole history. Only tests may, since a history can be of any length.
func (s *Store) Attempts(ctx context.Context, view View, name string) (attempts []api.Attempt, err error) {
	err = s.EachAttempt(ctx, view, name, func(attempt api.Attempt) error {
		attempts = append(attempts, attempt)
		return nil
	})
	return attempts, err
}

func (s ledStore) advanceJob(name string, current int32, kept ...history.Range) {
	s.t.Helper()
	noError(s.t, history.Advance(s.t.Context(), s.requestPool.Config().ConnString(), name, current, kept...))
}

func wantAttemptNumbers(t *testing.T, attempts []api.Attempt, want []int32) {
	t.Helper()
	var got []int32
	for _, attempt := range attempts {
		got = append(got, attempt.Attempt)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the attempts' numbers (-want +got):\n%.1000s", diff)
	}
}

func TestAttemptStreamFollowsAJobThatMovesOn(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	ctx := t.Context()
	name := batch.JobName(s.name, 0)
	s.advanceJob(name, 1200, history.Range{First: 1, Last: 1199})

	var attempts []api.Attempt
	noError(t, s.EachAttempt(ctx, attemptsView, name, func(attempt api.Attempt) error {
		attempts = append(attempts, attempt)
		if len(attempts) > 1 {
			return nil
		}
		var open int
		noError(t, s.requestPool.QueryRow(ctx, `
			SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND state = 'idle in transaction' AND query LIKE '%attempts%'`).Scan(&open))
		if open > 0 {
			t.Errorf("%d transactions are open during a send", open)
		}
		noError(t, s.StopJob(ctx, testCall, name))
		noError(t, s.RestartJob(ctx, testCall, name, nil))
		return s.run(`DELETE FROM attempts WHERE number <= 700`)
	}))

	// Only the first chunk was read before the change.
	wantAttemptNumbers(t, attempts, history.Numbers(history.Range{First: 1, Last: chunk}, history.Range{First: 701, Last: 1201}))
}

func TestAPageOfAttemptsReadsOnlyItsOwnRows(t *testing.T) {
	t.Parallel()
	s := newLedStore(t, api.JobScheduleDescription{})
	name := batch.JobName(s.name, 0)
	s.advanceJob(name, 2, history.Range{First: 1, Last: 1})
	// The statistics are taken while many jobs have a few scattered attempts each. Then one job's history grows.
	for range 20 {
		other := draftOf(t, api.BatchScheduleDescription{JobScheduleDescriptions: make([]api.JobScheduleDescription, 1)})
		noError(t, s.Submit(t.Context(), testCall, other, 0))
	}
	noError(t, s.run(`
		INSERT INTO attempts
		SELECT copy.*
		FROM attempts a, jobs j, generate_series(2, 100) n,
			json_populate_record(a, json_build_object('batch', j.batch, 'number', n)) copy
		ORDER BY n;
		ANALYZE attempts`))
	s.advanceJob(name, 2000, history.Range{First: 101, Last: 1999})

	var rows int
	noError(t, s.read(t.Context(), func(read *tx) error {
		_, j, err := findJob(read, "compute", name)
		noError(t, err)
		const fetched = `SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'attempts'`
		var before, after int
		noError(t, read.scanRow(fetched, nil, &before))
		_, err = loadAttemptsAfter(read, j.Key, 0, chunk)
		noError(t, err)
		noError(t, read.scanRow(fetched, nil, &after))
		rows = after - before
		return nil
	}))
	if rows != chunk {
		t.Errorf("Postgres fetched %d rows for a page of %d", rows, chunk)
	}
}

func TestAPendingRestartIsNotTakenForADeletedAttempt(t *testing.T) {
	t.Parallel()
	// A batch-wide request reaches one chunk of jobs at once, and no worker carries it to these two.
	s := newLedStore(t, make([]api.JobScheduleDescription, chunk+2)...)
	ctx := t.Context()
	withoutRow := batch.JobName(s.name, chunk)
	withRow := batch.JobName(s.name, chunk+1)
	s.advanceJob(withoutRow, 9, history.Range{First: 2, Last: 3}, history.Range{First: 8, Last: 8})
	s.advanceJob(withRow, 9, history.Range{First: 2, Last: 3}, history.Range{First: 8, Last: 9})
	noError(t, s.StopJob(ctx, testCall, withoutRow))
	noError(t, s.StopJob(ctx, testCall, withRow))
	noError(t, s.RestartBatch(ctx, testCall, s.name, nil, nil))

	want := []int32{2, 3, 8, 9, 10}
	for _, name := range []string{withoutRow, withRow} {
		whole, err := s.Attempts(ctx, attemptsView, name)
		noError(t, err)
		wantAttemptNumbers(t, whole, want)

		for limit := 1; limit <= len(want); limit++ {
			var paged []api.Attempt
			cursor := ""
			for range (len(want) + limit - 1) / limit {
				page, next, err := s.AttemptPage(ctx, attemptsView, name, cursor, limit)
				noError(t, err)
				paged = append(paged, page...)
				cursor = next
			}
			wantAttemptNumbers(t, paged, want)
			if cursor != "" {
				t.Errorf("the last page of %d has the cursor %q", limit, cursor)
			}
		}

		for number, deleted := range map[int]bool{1: true, 3: false, 7: true, 9: false, 10: false} {
			sources, err := s.LogSources(ctx, "compute", name, number, false)
			noError(t, err)
			if sources.Deleted != deleted {
				t.Errorf("attempt %d: got deleted %t, want %t", number, sources.Deleted, deleted)
			}
		}
	}
}
