package faults_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/test/harness"
)

// In these tests something is wrong with a batch of the component compute, and the component quiet must not notice.

const quietComponent = `  - {name: quiet, image: ` + localstack.BusyboxImage + `, command: ["true"]}`

const twoSteps = `jobScheduleDescriptions: [{jobId: first}, {dependsOn: [first]}]`

func wantSuccess(c harness.Client, batchName string) {
	c.T.Helper()
	if status := c.AwaitCompleted(batchName); status.Outcome != api.OutcomeSucceeded {
		c.T.Errorf("got %s", harness.JSON(status))
	}
}

// connect opens a session on the installation's database, which lasts until the test ends.
func (r rig) connect() (run func(sql string)) {
	conn := harness.Must(pgx.Connect(r.T.Context(), r.DatabaseURL))(r.T)
	r.T.Cleanup(func() { _ = conn.Close(context.Background()) })
	return func(sql string) {
		r.T.Helper()
		harness.Must(conn.Exec(r.T.Context(), sql))(r.T)
	}
}

// refuse makes Postgres refuse a statement on the rows that meet a condition, as it might a damaged row.
func refuse(statement, table, condition string) string {
	return fmt.Sprintf(`
		CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''a damaged row''; END';
		CREATE TRIGGER refuse BEFORE %s ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION refuse()`,
		statement, table, condition)
}

func TestALockedBatchDelaysNoOtherAndGoesOnAfterwards(t *testing.T) {
	t.Parallel()
	r := start(t, quietComponent, "maxParallel: 2")
	run := r.connect()
	request := harness.Jobs(harness.Gated("exit 143"), api.JobScheduleDescription{}, api.JobScheduleDescription{})
	request.MaxParallel = 1
	locked := r.SubmitBatch(request)
	r.AwaitStatus(locked.JobStatuses[0].Name, api.StateRunning)

	// The batch gets room for another job, and its running one ends, so each loop has work in it.
	run(`BEGIN; SELECT FROM batches FOR NO KEY UPDATE`)
	r.connect()(`UPDATE lanes SET room = 1`)
	r.share.Finish()
	r.AwaitKubeComplete(locked.JobStatuses[0].Name)

	quiet := r.Component("quiet")
	wantSuccess(quiet, quiet.SubmitBatch(twoSteps).Name)
	const waitingForLocks = `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`
	if waiting := query[int](r.Env, waitingForLocks); waiting > 0 {
		t.Errorf("%d of the worker's transactions wait for the batch", waiting)
	}

	run(`COMMIT`)
	wantSuccess(r.Client, locked.Name)
}

func TestABatchThatKeepsFailingIsSetAsideAndSaysSo(t *testing.T) {
	t.Parallel()
	for action, damage := range map[string]string{
		"launch jobs":             refuse("INSERT", "attempts", "NEW.component = 'compute'"),
		"write back a status":     refuse("UPDATE", "attempts", "NEW.component = 'compute'"),
		"follow job dependencies": refuse("UPDATE", "job_dependencies", "NEW.batch = 1"),
	} {
		t.Run(action, func(t *testing.T) {
			t.Parallel()
			r := start(t, quietComponent, "maxParallel: 3")
			run := r.connect()
			run(damage)
			damaged := r.SubmitBatch(twoSteps).Name

			quiet := r.Component("quiet")
			wantSuccess(quiet, quiet.SubmitBatch(twoSteps).Name)
			harness.Await(t, "the batch to be set aside", func() api.BatchStatus { return r.Batch(damaged) }, func(b api.BatchStatus) bool {
				return b.Reason == "SetAside" && strings.Contains(b.Message, "could not "+action)
			})
			r.awaitLog("set aside: could not " + action)
			if listed := harness.Decode[[]api.BatchStatus](t, r.Get("/batches?reason=SetAside")); len(listed) != 1 {
				t.Errorf("the list of that reason has %d batches", len(listed))
			}

			// A new leader tries at once, which spares the test the rest between tries.
			run(`DROP FUNCTION refuse CASCADE`)
			r.Stop()
			r.Start()
			wantSuccess(r.Client, damaged)
			if message := r.Batch(damaged).Message; strings.Contains(message, "could not") {
				t.Errorf("afterwards the batch says %q", message)
			}
		})
	}
}

func TestAChangeThatCannotBecomeAWebhookDelaysNoOtherBatchs(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var received strings.Builder
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		_, _ = io.Copy(&received, r.Body)
	}))
	t.Cleanup(receiver.Close)
	awaitWebhook := func(batchName string) {
		t.Helper()
		read := func() string {
			mu.Lock()
			defer mu.Unlock()
			return received.String()
		}
		harness.Await(t, "a webhook of "+batchName, read, func(text string) bool { return strings.Contains(text, batchName) })
	}
	r := start(t, "    notifications: {webhook: "+receiver.URL+"}")
	run := r.connect()
	run(refuse("INSERT", "deliveries", `NEW.body LIKE '%damaged%'`))

	damaged := r.SubmitBatch("batchId: damaged\nsuspend: true\njobScheduleDescriptions: [{}]").Name
	awaitWebhook(r.SubmitBatch("suspend: true\njobScheduleDescriptions: [{}]").Name)
	run(`DROP FUNCTION refuse CASCADE`)
	awaitWebhook(damaged)
}
