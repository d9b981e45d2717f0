package faults_test

import (
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/test/harness"
)

func probe(c harness.Client, path string) int {
	c.T.Helper()
	c.Base = "/"
	return c.Do(http.MethodGet, path, nil).Code
}

func awaitReady(c harness.Client) {
	c.T.Helper()
	harness.Await(c.T, "/readyz", func() int { return probe(c, "/readyz") }, func(code int) bool { return code == http.StatusOK })
}

func TestWithKubernetesDownRequestsWorkAndJobsSayWhyTheyWait(t *testing.T) {
	t.Parallel()
	r := start(t, "cluster: {holdNameFor: 1s}")
	endless := harness.Shell(`trap 'exit 143' TERM; ` + harness.NoteRun + `sleep 3600 & wait`)
	finishes := r.SubmitJob(harness.Gated("")).Name
	stopped := r.SubmitJob(endless).Name
	r.AwaitStatus(finishes, api.StateRunning)
	r.AwaitStatus(stopped, api.StateRunning)
	r.share.AwaitRuns(2)

	r.kube.Down()

	waits := r.SubmitJob(noted).Name
	r.AwaitCause(waits, batch.ReasonClusterUnavailable, "Kubernetes cannot be used")
	r.Post("/jobs/"+stopped+"/stop", nil)
	r.AwaitCause(stopped, batch.ReasonStopRequested, "Kubernetes cannot be used")
	queued := r.SubmitJob(noted).Name
	r.Post("/jobs/"+queued+"/stop", nil)
	r.AwaitStatus(queued, api.StateStopped)
	awaitReady(r.Client)
	r.share.Finish()
	r.AwaitKubeComplete(finishes)

	r.kube.Up()

	wantOneRun(r.Client, finishes)
	wantOneRun(r.Client, waits)
	r.AwaitStatus(stopped, api.StateStopped)
	r.AwaitClean()
	r.share.WantRuns(3)
}

func TestReplicaStartsWithKubernetesDown(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	r.kube.Down()
	r.Start()
	name := r.SubmitJob(noted).Name
	r.AwaitCause(name, batch.ReasonClusterUnavailable)

	r.kube.Up()

	wantOneRun(r.Client, name)
}

func TestPostgresOutageGives503AndLosesNoVerdict(t *testing.T) {
	t.Parallel()
	for kind, begin := range map[string]func(*harness.PostgresProxy){
		"down":   (*harness.PostgresProxy).Down,
		"silent": (*harness.PostgresProxy).BlackHole,
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := start(t)
			name := r.AwaitStatus(r.SubmitJob(harness.Gated("")).Name, api.StateRunning).Name
			r.ExpireAtOnce(name)

			begin(r.postgres)

			r.share.Finish()
			for _, method := range []string{http.MethodGet, http.MethodPost} {
				if reply := r.Expect(http.StatusServiceUnavailable, method, "/jobs", nil); reply.Header.Get("Retry-After") == "" {
					t.Errorf("%s has no Retry-After", method)
				}
			}
			ready := probe(r.Client, "/readyz")
			alive := probe(r.Client, "/healthz")
			if ready != http.StatusServiceUnavailable || alive != http.StatusOK {
				t.Errorf("/readyz gave %d and /healthz %d", ready, alive)
			}
			r.AwaitGone(name) // only the delete event held the verdict

			r.postgres.Up()

			awaitReady(r.Client)
			wantOneRun(r.Client, name)
			wantOneRun(r.Client, r.SubmitJob(noted).Name)
			if jobs := harness.Decode[[]api.JobStatus](t, r.Get("/jobs")); len(jobs) != 2 {
				t.Errorf("the refused submit was stored: %s", harness.JSON(jobs))
			}
			r.AwaitClean()
			r.share.WantRuns(2)
		})
	}
}

func TestSubmitDoesNotWaitBehindOneThatASilentDatabaseHolds(t *testing.T) {
	t.Parallel()
	r := prepare(t)
	r.UseDefaultConnectTimeout()
	r.Start()
	r.awaitLog("watching the cluster")
	ctx := t.Context()
	conn := harness.Must(pgx.Connect(ctx, r.DatabaseURL))(t)
	defer conn.Close(ctx)
	harness.Must(conn.Exec(ctx, "BEGIN; LOCK specs IN EXCLUSIVE MODE"))(t)
	// The first submit times out after ten seconds, so none of them is spent on opening a connection.
	observer := harness.Must(pgx.Connect(ctx, r.DatabaseURL))(t)
	defer observer.Close(ctx)
	answered := make(chan error, 1)
	go func() {
		reply, err := http.Post(r.URL+"/api/v1/jobs", "application/json", nil)
		if err == nil {
			err = reply.Body.Close()
		}
		answered <- err
	}()
	harness.Await(t, "the first submit to be inside its transaction", func() bool {
		const waiters = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`
		return harness.Must(observer.Exec(ctx, waiters))(t).RowsAffected() > 0
	}, func(waiting bool) bool { return waiting })

	r.postgres.BlackHole()

	r.Expect(http.StatusServiceUnavailable, http.MethodPost, "/jobs", nil)
	if len(answered) > 0 {
		t.Error("the second submit was answered only after the first")
	}
	r.postgres.Down()
	if err := <-answered; err != nil {
		t.Error(err)
	}
}

func TestFinishedJobStaysInTheClusterUntilItsResultIsStored(t *testing.T) {
	t.Parallel()
	r := start(t, "cluster: {resync: 200ms}")
	name := r.AwaitStatus(r.SubmitJob(harness.Gated("")).Name, api.StateRunning).Name
	r.postgres.Down()
	r.share.Finish()
	r.AwaitKubeComplete(name)

	r.Stop()

	r.AwaitKubeComplete(name)
	r.second.Start()
	wantOneRun(r.second.Client, name)
}
