package maintenance

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
	"github.com/batchyard/batchyard/worker/workertest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

func TestALargeBatchIsDeletedWithNoCluster(t *testing.T) {
	rig := workertest.New(t, pgtest.NewDatabase(t), "")
	name := rig.Submit(1200) // more than a request reaches by itself
	options := Options{Store: rig.Leader, Config: rig.Config, Loops: rig.Loops, Clock: timing.RealClock(), Logger: rig.Logger}
	New(options).Start(rig.Context)

	workertest.NoError(t, rig.Store.DeleteBatch(t.Context(), store.Call{Component: workertest.Component}, name))
	workertest.Await(t, "the batch's rows to go", func() bool {
		inUse, err := rig.Store.ComponentsInUse(t.Context())
		workertest.NoError(t, err)
		return len(inUse) == 0
	})
}

// countingStore counts how often the real store is asked to run cron.
type countingStore struct {
	*store.Leader
	asked int
}

func (s *countingStore) RunCron(ctx context.Context, table store.CronTable) (store.CronResult, error) {
	s.asked++
	return s.Leader.RunCron(ctx, table)
}

func TestCronAsksTheStoreOnlyAtATickOrAfterAReload(t *testing.T) {
	rig := workertest.New(t, pgtest.NewDatabase(t), `    cron: {schedules: ["0 0 1 1 *"], concurrency: Allow}`)
	clock, fake := workertest.FakeClock()
	counting := &countingStore{Leader: rig.Leader}
	current := rig.Config()
	service := New(Options{Store: counting, Config: func() *config.Config { return current }, Clock: clock, Logger: rig.Logger})
	stepAndWant := func(when string, asked int) {
		t.Helper()
		_, err := service.startCronRuns(t.Context())
		workertest.NoError(t, err)
		if counting.asked != asked {
			t.Fatalf("%s the store has been asked %d times, want %d", when, counting.asked, asked)
		}
	}

	stepAndWant("at the start", 1)
	stepAndWant("with nothing due", 1)
	current = new(*current)
	stepAndWant("after a reload", 2)
	fake.Step(367 * 24 * time.Hour)
	stepAndWant("after the tick", 3)
}
