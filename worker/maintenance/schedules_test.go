package maintenance

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/workertest"
)

// A scheduleRig has a real store, whose schedules are written straight into Postgres.
type scheduleRig struct {
	*workertest.Rig
	t   *testing.T
	url string
}

func newScheduleRig(t *testing.T, moreConfig string) scheduleRig {
	url := pgtest.NewDatabase(t)
	return scheduleRig{Rig: workertest.New(t, url, moreConfig), t: t, url: url}
}

func (r scheduleRig) connect() *pgx.Conn {
	conn, err := pgx.Connect(r.t.Context(), r.url)
	workertest.NoError(r.t, err)
	r.t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

func (r scheduleRig) exec(conn *pgx.Conn, sql string, args ...any) {
	r.t.Helper()
	_, err := conn.Exec(r.t.Context(), sql, args...)
	workertest.NoError(r.t, err)
}

// addDue adds a daily schedule that has missed a tick. Those that are added first are found first.
func (r scheduleRig) addDue(conn *pgx.Conn, name, request string, work int) {
	r.exec(conn, `
		INSERT INTO schedules (component, name, owner, cron, time_zone, concurrency, run_type, request, work, through, next_tick)
		VALUES ($1, $2, 'anonymous', '@every 24h', 'UTC', 'Allow', $3, $4, $5, now() - interval '25 hours', now())`,
		workertest.Component, name, string(api.BatchTypeJob), []byte(request), work)
}

func (r scheduleRig) read(name string) *batch.Schedule {
	id := store.ScheduleID{Component: workertest.Component, Owner: "anonymous", Name: name}
	schedule, err := r.Store.Schedule(r.t.Context(), r.Config().Component(workertest.Component), id)
	workertest.NoError(r.t, err)
	return schedule
}

func (r scheduleRig) awaitRun(name string) {
	r.t.Helper()
	workertest.Await(r.t, "a run of "+name, func() bool { return r.read(name).LastRun.Name != "" })
}

func (r scheduleRig) ticker(s Store) *ticker {
	return newTicker(Options{Store: s, Config: r.Config, Loops: r.Loops, Clock: timing.RealClock(), Logger: r.Logger})
}

// watchedStore counts the schedules that the real store is asked to read, and holds back the ticks of those named large.
type watchedStore struct {
	*store.Leader
	reads    atomic.Int32
	letLarge chan struct{}
}

func (s *watchedStore) ScheduleToTick(ctx context.Context, id store.ScheduleID) (*batch.Schedule, error) {
	s.reads.Add(1)
	if id.Name == "large" {
		select {
		case <-s.letLarge:
		case <-ctx.Done():
		}
	}
	return s.Leader.ScheduleToTick(ctx, id)
}

func TestAScheduleIsReadOnlyAtATickOrAfterAReload(t *testing.T) {
	rig := newScheduleRig(t, `    cron: {schedules: ["@every 24h"], concurrency: Allow}`)
	watched := &watchedStore{Leader: rig.Leader}
	current := rig.Config()
	ticker := rig.ticker(watched)
	ticker.Config = func() *config.Config { return current }
	stepAndWant := func(when string, reads int32) {
		t.Helper()
		_, err := ticker.followReloads(t.Context())
		workertest.NoError(t, err)
		_, err = ticker.startDueTicks(t.Context())
		workertest.NoError(t, err)
		rig.Loops.Wait()
		if got := watched.reads.Load(); got != reads {
			t.Fatalf("%s the store has read %d schedules, want %d", when, got, reads)
		}
	}

	stepAndWant("at the start", 1)
	stepAndWant("with nothing due", 1)
	current = new(*current)
	stepAndWant("after a reload", 2)
	clock, fake := workertest.FakeClock()
	ticker.Clock = clock
	fake.Step(25 * time.Hour)
	stepAndWant("at the tick", 3)
}

func TestALockedABrokenAndALargeScheduleDelayNoOtherAndLoseNoTick(t *testing.T) {
	rig := newScheduleRig(t, "")
	conn := rig.connect()
	rig.addDue(conn, "large", `{}`, batch.MaxJobs)
	rig.addDue(conn, "locked", `{}`, 1)
	rig.addDue(conn, "broken", `not JSON`, 1)
	rig.addDue(conn, "ordinary", `{}`, 1)
	holder := rig.connect()
	rig.exec(holder, `BEGIN; SELECT FROM schedules WHERE name = 'locked' FOR UPDATE`)
	watched := &watchedStore{Leader: rig.Leader, letLarge: make(chan struct{})}

	rig.ticker(watched).start(rig.Context)
	rig.awaitRun("ordinary")
	workertest.Await(t, "the broken schedule to say so", func() bool {
		return rig.read("broken").Status(nil).Reason == batch.ReasonTickPostponed
	})

	close(watched.letLarge)
	rig.exec(holder, `ROLLBACK`)
	rig.exec(conn, `UPDATE schedules SET request = '{}', next_tick = now() WHERE name = 'broken'`)
	for _, name := range []string{"large", "locked", "broken", "ordinary"} {
		rig.awaitRun(name)
		if runs := rig.read(name).StoredRuns; len(runs) != 1 {
			t.Errorf("%s has %d runs for one tick", name, len(runs))
		}
	}
}

// changingStore changes a schedule between the read that prepares its tick and the commit, once.
type changingStore struct {
	*store.Leader
	change func()
}

func (s *changingStore) Tick(ctx context.Context, run *store.Run) (bool, error) {
	s.change()
	s.change = func() {}
	return s.Leader.Tick(ctx, run)
}

func TestATickNeverSubmitsARequestThatHasBeenReplaced(t *testing.T) {
	rig := newScheduleRig(t, "")
	conn := rig.connect()
	rig.addDue(conn, "a", `{"jobId": "old"}`, 1)
	replace := func() { rig.exec(conn, `UPDATE schedules SET request = '{"jobId": "new"}', version = version + 1`) }

	rig.ticker(&changingStore{Leader: rig.Leader, change: replace}).start(rig.Context)
	rig.awaitRun("a")
	jobs, _, err := rig.Store.Jobs(t.Context(), store.View{Component: workertest.Component}, store.Filter{}, "", 10)
	workertest.NoError(t, err)
	if len(jobs) != 1 || jobs[0].JobID != "new" {
		t.Errorf("got %+v", jobs)
	}
}
