package faults_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/localstack"
	"github.com/batchyard/batchyard/internal/localstack/pgtest"
	"github.com/batchyard/batchyard/test/harness"
)

// wantOutage checks that the replica is alive, not ready, and refuses a submit.
func wantOutage(c harness.Client) {
	c.T.Helper()
	if code := probe(c, "/readyz"); code != http.StatusServiceUnavailable {
		c.T.Errorf("/readyz gave %d", code)
	}
	if code := probe(c, "/healthz"); code != http.StatusOK {
		c.T.Errorf("/healthz gave %d", code)
	}
	c.Expect(http.StatusServiceUnavailable, http.MethodPost, "/jobs", nil)
}

func TestJobsRunOnceThroughAFailoverToASynchronousStandby(t *testing.T) {
	t.Parallel()
	servers := pgtest.NewReplicated(t, localstack.Synchronous)
	share := harness.NewShare(t)
	e := harness.Prepare(t, share.Config())
	e.Options.DatabaseURL = servers.URL
	e.Start()
	defer e.Stop()
	name := e.AwaitStatus(e.SubmitJob(harness.Gated("")).Name, api.StateRunning).Name
	e.ExpireAtOnce(name)

	servers.StopPrimary(localstack.Crash)

	wantOutage(e.Client)
	share.Finish()
	e.AwaitGone(name) // only the leader's memory holds the verdict

	if err := servers.Promote(t.Context()); err != nil {
		t.Fatal(err)
	}

	awaitReady(e.Client)
	wantOneRun(e.Client, name)
	wantOneRun(e.Client, e.SubmitJob(noted).Name)
	e.AwaitClean()
	share.WantRuns(2)
}

func TestReplicaIsNotReadyWhileSessionsAreReadOnly(t *testing.T) {
	t.Parallel()
	r := start(t)
	admin := harness.Must(pgx.Connect(t.Context(), r.DatabaseURL))(t)
	defer admin.Close(t.Context())
	setReadOnly := func(on bool) {
		statement := fmt.Sprintf("ALTER DATABASE %s SET default_transaction_read_only = %t", admin.Config().Database, on)
		harness.Must(admin.Exec(t.Context(), statement))(t)
	}

	setReadOnly(true)
	r.postgres.Down()
	harness.Await(t, "the replica's sessions to end", func() int {
		return query[int](r.Env, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'batchyard'")
	}, func(sessions int) bool { return sessions == 0 })
	r.postgres.Up()

	r.Expect(http.StatusServiceUnavailable, http.MethodPost, "/jobs", nil)
	wantOutage(r.Client)

	setReadOnly(false)

	awaitReady(r.Client)
	wantOneRun(r.Client, r.SubmitJob(noted).Name)
}

func TestReplicaMovesToTheNextHostWhenTheFirstFallsSilent(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	r.UseDefaultConnectTimeout()
	address := harness.Must(url.Parse(r.Options.DatabaseURL))(t)
	address.Host += "," + harness.Must(url.Parse(r.DatabaseURL))(t).Host
	r.Options.DatabaseURL = address.String()
	r.Start()
	wantOneRun(r.Client, r.SubmitJob(noted).Name)

	// A machine that dies closes none of its connections.
	r.postgres.BlackHole()

	reply := harness.Await(t, "a submit", func() harness.Reply { return r.Do(http.MethodPost, "/jobs", noted) },
		func(reply harness.Reply) bool { return reply.Code == http.StatusOK })
	path := "/jobs/" + harness.Decode[api.JobStatus](t, reply).Name
	// Any one read may still meet a silent connection.
	get := func() harness.Reply { return r.Do(http.MethodGet, path, nil) }
	harness.Await(t, "the job to succeed", get, func(reply harness.Reply) bool {
		return reply.Code == http.StatusOK && harness.Decode[api.JobStatus](t, reply).Status == api.StateSucceeded
	})
	awaitReady(r.Client)
}

func TestEventStreamEndsWhenTheFeedGoesBack(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.SubmitJob(api.JobScheduleDescription{Suspend: true})
	cursor := harness.Await(t, "the first event", func() string { return r.Get("/jobs").Header.Get("X-Event-Cursor") },
		func(cursor string) bool { return cursor != "0" })
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	request := harness.Must(http.NewRequestWithContext(ctx, http.MethodGet, r.URL+"/api/v1/events?after=0", nil))(t)
	stream := harness.Must(http.DefaultClient.Do(request))(t)
	defer stream.Body.Close()

	query[int](r.Env, "WITH lost AS (DELETE FROM changes) UPDATE feed SET head = 0 RETURNING head")

	if _, err := io.Copy(io.Discard, stream.Body); err != nil || stream.StatusCode != http.StatusOK {
		t.Fatalf("the stream gave %d, and then %v", stream.StatusCode, err)
	}
	r.Expect(http.StatusGone, http.MethodGet, "/events?after="+cursor, nil)
	r.awaitLog("the database has lost committed changes")
}
