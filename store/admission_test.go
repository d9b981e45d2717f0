package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

const (
	// floodSize is how many requests a flood has. It is twice the pool.
	floodSize = 20
	// modestJobs is the size of a batch that needs a slot.
	modestJobs = maxLightWork + 50
)

var quietCall = Call{Component: "quiet"}

// A crowdedStore has a session beside it, whose locks keep the admitted requests inside Postgres.
type crowdedStore struct {
	*Store
	t     *testing.T
	admin *pgx.Conn
}

func newCrowdedStore(t *testing.T, urlParameters string) crowdedStore {
	t.Helper()
	options, admin := emptyDatabase(t)
	options.URL += urlParameters
	return crowdedStore{Store: openStore(t, options), t: t, admin: admin}
}

func (s crowdedStore) draft(call Call, jobs int32, after ...string) *Draft {
	draft := draftOf(s.t, api.BatchScheduleDescription{
		JobScheduleDescriptions: make([]api.JobScheduleDescription, 1),
		Count:                   &jobs,
		After:                   after,
	})
	draft.Batch.Component = call.Component
	return draft
}

func (s crowdedStore) submit(call Call, jobs int32) string {
	s.t.Helper()
	draft := s.draft(call, jobs)
	noError(s.t, s.Submit(s.t.Context(), call, draft, 0))
	return draft.Batch.Name
}

// blockNewJobs makes the first insert of a job wait, in any component but the quiet one.
func (s crowdedStore) blockNewJobs() {
	execute(s.t, s.admin, `
		CREATE FUNCTION block() RETURNS trigger LANGUAGE plpgsql
		AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END';
		CREATE TRIGGER block BEFORE INSERT ON jobs FOR EACH ROW WHEN (NEW.component <> 'quiet') EXECUTE FUNCTION block()`)
	execute(s.t, s.admin, `BEGIN; SELECT pg_advisory_xact_lock(1)`)
}

// A flood is many requests at once.
type flood struct {
	requests sync.WaitGroup
	results  chan error
}

// flood starts the requests, and returns once each waits either in the process or for a lock.
// It fails the test unless the given number of them hold a connection.
func (s crowdedStore) flood(connections int, request func(ctx context.Context, i int) error) *flood {
	s.t.Helper()
	f := &flood{results: make(chan error, floodSize)}
	for i := range floodSize {
		f.requests.Go(func() { f.results <- request(s.t.Context(), i) })
	}
	s.t.Cleanup(f.requests.Wait)

	var blocked int
	eventually(s.t, "the flood to settle", func() error {
		execute(s.t, s.admin, `SELECT pg_stat_clear_snapshot()`)
		row := s.admin.QueryRow(s.t.Context(), `
			SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`)
		noError(s.t, row.Scan(&blocked))
		waiting := int(s.admission.waiting.Load())
		if blocked > connections || (blocked == connections && waiting == floodSize-connections) {
			return nil
		}
		return fmt.Errorf("%d requests wait in Postgres, and %d in the process", blocked, waiting)
	})
	if blocked != connections {
		s.t.Fatalf("the flood holds %d connections, want %d", blocked, connections)
	}
	return f
}

// finish lets the flood through, and expects all of it to succeed.
func (s crowdedStore) finish(f *flood) {
	s.t.Helper()
	execute(s.t, s.admin, `ROLLBACK`)
	for range floodSize {
		noError(s.t, <-f.results)
	}
}

func TestLargeSubmitsTakeTurnsAndLetOtherRequestsPass(t *testing.T) {
	t.Parallel()
	s := newCrowdedStore(t, "")
	ctx := t.Context()
	earlier := s.submit(testCall, 1)
	keyed := func(key string, render func() ([]byte, error)) Call {
		call := testCall
		call.Key = &IdempotencyKey{Key: key, Digest: []byte("digest"), Render: render}
		return call
	}
	s.submit(keyed("used", nil), 1)
	s.blockNewJobs()

	var rendered atomic.Int32
	busy := []string{testCall.Component, "also-busy"}
	s.flood(len(busy), func(ctx context.Context, i int) error {
		call := keyed(fmt.Sprint(i), func() ([]byte, error) {
			rendered.Add(1)
			return []byte("reply"), nil
		})
		call.Component = busy[i%len(busy)]
		return s.Submit(ctx, call, s.draft(call, batch.MaxJobs), 0)
	})

	if got := rendered.Load(); int(got) != len(busy) {
		t.Errorf("%d replies were rendered, want only those of the admitted submits", got)
	}
	err := s.Submit(ctx, keyed("used", nil), s.draft(testCall, batch.MaxJobs), 0)
	if _, replayed := errors.AsType[*Replay](err); !replayed {
		t.Errorf("a repeated submit gave %v", err)
	}
	s.submit(quietCall, modestJobs)
	noError(t, s.StopBatch(ctx, testCall, earlier))
	noError(t, s.StopAll(ctx, testCall, api.BatchTypeBatch))
}

func TestHeavyRequestsOfManyComponentsLeaveHalfOfASmallPool(t *testing.T) {
	t.Parallel()
	s := newCrowdedStore(t, "&pool_max_conns=2")
	name := s.submit(quietCall, 1)
	s.blockNewJobs()
	s.flood(1, func(ctx context.Context, i int) error {
		call := Call{Component: fmt.Sprint("component", i)}
		sizes := []int32{modestJobs, batch.MaxJobs}
		return s.Submit(ctx, call, s.draft(call, sizes[i%2]), 0)
	})
	noError(t, s.StopBatch(t.Context(), quietCall, name))
}

func TestWorkCountsMoreThanJobs(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("x", batch.MaxPayloadBytes)
	dense := make([]api.JobScheduleDescription, 30)
	for i := range dense {
		dense[i].JobID = fmt.Sprint("job", i)
		for _, earlier := range dense[:i] {
			dense[i].DependsOn = append(dense[i].DependsOn, earlier.JobID)
		}
	}
	for name, c := range map[string]struct {
		descriptions []api.JobScheduleDescription
		heavy        bool
	}{
		"the largest payload": {[]api.JobScheduleDescription{{Payload: large}}, false},
		"two of them":         {[]api.JobScheduleDescription{{Payload: large}, {Payload: large}}, true},
		"dense dependencies":  {dense, true},
	} {
		work := draftOf(t, api.BatchScheduleDescription{JobScheduleDescriptions: c.descriptions}).work()
		if (work > maxLightWork) != c.heavy {
			t.Errorf("%s: the work is %d", name, work)
		}
	}
}

func TestScaleUpsRestartsAndStopAllsTakeTurns(t *testing.T) {
	t.Parallel()
	s := newCrowdedStore(t, "")
	var names []string
	for range floodSize {
		names = append(names, s.submit(testCall, 1))
	}

	execute(t, s.admin, `BEGIN; LOCK TABLE jobs`)
	s.finish(s.flood(1, func(ctx context.Context, i int) error {
		return s.UpdateBatch(ctx, testCall, names[i], api.BatchUpdate{Count: new(int32(modestJobs))}, 0)
	}))

	execute(t, s.admin, `BEGIN; LOCK TABLE jobs`)
	call := Call{Component: testCall.Component, Revision: testRevision}
	s.finish(s.flood(1, func(ctx context.Context, i int) error {
		return s.RestartBatch(ctx, call, names[i], []api.Phase{api.PhaseFailed}, &batch.Settings{ImageTagName: "2"})
	}))

	execute(t, s.admin, `BEGIN; LOCK TABLE jobs`)
	s.finish(s.flood(1, func(ctx context.Context, _ int) error {
		return s.StopAll(ctx, testCall, api.BatchTypeBatch)
	}))
}

func TestALockedBatchCostsOneConnection(t *testing.T) {
	t.Parallel()
	s := newCrowdedStore(t, "")
	locked := s.submit(testCall, floodSize)
	other := s.submit(testCall, 1)
	const lock = `BEGIN; SELECT FROM batches WHERE name = '%s' FOR UPDATE`

	execute(t, s.admin, lock, locked)
	changes := s.flood(1, func(ctx context.Context, i int) error {
		if i%2 == 0 {
			return s.SuspendBatch(ctx, testCall, strings.ToUpper(locked), true)
		}
		return s.StopJob(ctx, testCall, batch.JobName(locked, int32(i)))
	})
	noError(t, s.StopBatch(t.Context(), testCall, other))
	s.finish(changes)

	execute(t, s.admin, lock, locked)
	s.finish(s.flood(1, func(ctx context.Context, _ int) error {
		return s.Submit(ctx, testCall, s.draft(testCall, 1, locked), 0)
	}))
}

func TestLongReadsLeaveConnectionsForOtherRequests(t *testing.T) {
	t.Parallel()
	s := newCrowdedStore(t, "")
	ctx := t.Context()
	view := View{Component: testCall.Component}
	large, err := s.Batch(ctx, view, s.submit(testCall, modestJobs))
	noError(t, err)
	discard := func(api.JobStatus) error { return nil }

	execute(t, s.admin, `BEGIN; LOCK TABLE jobs`)
	reads := s.flood(2, func(ctx context.Context, i int) error {
		switch i % 3 {
		case 0:
			return s.Members(ctx, view, large, discard)
		case 1:
			return s.RecentJobs(ctx, view, Filter{}, discard)
		default:
			_, _, err := s.Jobs(ctx, view, Filter{Search: "nothing"}, "", 10)
			return err
		}
	})
	_, _, err = s.Batches(ctx, view, Filter{}, "", 10)
	noError(t, err)
	noError(t, s.RecentBatches(ctx, View{Component: quietCall.Component}, Filter{}, func(api.BatchStatus) error { return nil }))
	s.finish(reads)
}

func TestPingPassesWhileEveryRequestConnectionIsBusy(t *testing.T) {
	t.Parallel()
	s := newCrowdedStore(t, "&pool_max_conns=1")
	noError(t, s.read(t.Context(), func(*tx) error { return s.Ping(t.Context()) }))
}

func TestPingPassesOnAnOpenConnectionWhenPostgresAllowsNoMore(t *testing.T) {
	t.Parallel()
	_, admin := emptyDatabase(t)
	user, address := newOwner(t, admin, "secret")
	s := openStore(t, Options{URL: address + "&password=secret&pool_max_conns=1"})
	execute(t, admin, `ALTER ROLE %s CONNECTION LIMIT 0`, user)
	noError(t, s.Ping(t.Context()))
}
