// Package faults_test puts faults between a replica and Kubernetes or Postgres.
// Each test has proxies of its own, so all of them share one stack.
package faults_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// A rig is an installation whose first replica is behind both proxies.
type rig struct {
	*harness.Env
	share    harness.Share
	kube     *harness.KubeProxy
	postgres *harness.PostgresProxy
	// second is a replica with no proxies, not yet started.
	second *harness.Env
}

func prepare(t *testing.T, configLines ...string) rig {
	t.Helper()
	share := harness.NewShare(t)
	e := harness.Prepare(t, share.Config(configLines...))
	second := e.Replica()
	return rig{Env: e, share: share, second: second, kube: e.ProxyKube(), postgres: e.ProxyPostgres()}
}

// start returns once the replica's worker has its watches.
func start(t *testing.T, configLines ...string) rig {
	t.Helper()
	r := prepare(t, configLines...)
	r.Start()
	r.awaitLog("watching the cluster")
	return r
}

var noted = harness.Shell(harness.NoteRun)

func (r rig) awaitLog(words string) {
	r.T.Helper()
	harness.Await(r.T, "the log to say "+words,
		func() bool { return strings.Contains(r.Log(), words) },
		func(said bool) bool { return said },
	)
}

// wantOneRun waits for a job to succeed at its first attempt and first pod.
func wantOneRun(c harness.Client, name string) {
	c.T.Helper()
	if job := c.AwaitStatus(name, api.StateSucceeded); job.Attempt != 1 || job.Failed != 0 || len(job.PodStatuses) > 1 {
		c.T.Errorf("the fault cost the job something: %s", harness.JSON(job))
	}
}

// query reads one value straight from the installation's database.
func query[V any](e *harness.Env, sql string) (value V) {
	e.T.Helper()
	ctx := context.Background()
	conn := harness.Must(pgx.Connect(ctx, e.DatabaseURL))(e.T)
	defer conn.Close(ctx)
	if err := conn.QueryRow(ctx, sql).Scan(&value); err != nil {
		e.T.Fatal(err)
	}
	return value
}
