package faults_test

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestLeaderKeepsTheLeaseAndItsVerdictsThroughALongPostgresOutage(t *testing.T) {
	t.Parallel()
	r := start(t)
	follower := rig{Env: r.second, postgres: r.second.ProxyPostgres()}
	follower.Start()
	name := r.AwaitStatus(r.SubmitJob(harness.Gated("")).Name, api.StateRunning).Name
	r.ExpireAtOnce(name)
	r.postgres.Down()
	follower.postgres.Down()
	r.awaitLog("could not ask for the lease")
	r.share.Finish()
	r.AwaitGone(name)
	query[int](r.Env, "UPDATE lease SET expires = now() RETURNING epoch")

	follower.postgres.Up()
	awaitReady(follower.Client)
	r.postgres.Up()

	awaitReady(r.Client)
	wantOneRun(r.Client, name)
	if epoch := query[int](r.Env, "SELECT epoch FROM lease"); epoch != 1 {
		t.Errorf("the lease is in epoch %d", epoch)
	}
}
