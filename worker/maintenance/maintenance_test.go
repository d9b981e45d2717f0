package maintenance

import (
	"os"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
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

func TestALargeFanInLeavesTurnsForOlderAndNewerBatches(t *testing.T) {
	url := pgtest.NewDatabase(t)
	rig := workertest.New(t, url, "")
	call := store.Call{Component: workertest.Component}
	// Each needed job of a stopped fan-in has a dependant to tell.
	stopFanIn := func(width int) string {
		jobs := make([]api.JobScheduleDescription, width+1)
		for i := range width {
			jobs[i].JobID = strconv.Itoa(i)
			jobs[width].DependsOn = append(jobs[width].DependsOn, jobs[i].JobID)
		}
		name := rig.SubmitJobs(jobs)
		workertest.NoError(t, rig.Store.StopBatch(t.Context(), call, name))
		for range width / 500 { // any request carries the stop to that many more jobs
			workertest.NoError(t, rig.Store.SuspendBatch(t.Context(), call, name, true))
		}
		return name
	}
	stopFanIn(1)
	large := stopFanIn(3000)
	stopFanIn(1)
	conn, err := pgx.Connect(t.Context(), url)
	workertest.NoError(t, err)
	defer conn.Close(t.Context())

	options := Options{Store: rig.Leader, Config: rig.Config, Loops: rig.Loops, Clock: timing.RealClock(), Logger: rig.Logger}
	New(options).Start(rig.Context)
	var completed []string
	workertest.Await(t, "all batches to complete", func() bool {
		const sql = `SELECT array_agg(batch_name ORDER BY id) FROM outbox WHERE change -> 'batch' ->> 'condition' = 'Completed'`
		workertest.NoError(t, conn.QueryRow(t.Context(), sql).Scan(&completed))
		return len(completed) == 3
	})
	if completed[2] != large {
		t.Errorf("a small batch waited for all of %s: %v", large, completed)
	}
}
